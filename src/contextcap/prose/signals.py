"""The names by which `Document` reaches `procedures` and `actions`."""

from contextcap.prose.actions import has_actions
from contextcap.prose.procedures import Procedure, procedures

__all__ = ["Procedure", "has_actions", "procedures"]
