"""What all the agents load from one view of a repository, and how two views differ."""

from contextcap.survey.survey import ContextFile, Survey

__all__ = ["ContextFile", "Survey"]
