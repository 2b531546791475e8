"""Says the same in fewer tokens. Transforms propose changes, and the invariants judge them."""

from contextcap.optimize.compress.engine import InvariantBroken, compress, verify
from contextcap.optimize.compress.levels import LEVELS

__all__ = ["LEVELS", "InvariantBroken", "compress", "verify"]
