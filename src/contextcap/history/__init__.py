"""Startup tokens, commit by commit."""
