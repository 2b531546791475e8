"""A quality gate for the context that AI coding agents load from a repository."""

__version__ = "0.1.0"
