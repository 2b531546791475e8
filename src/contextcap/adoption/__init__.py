"""Sets the gate up in a repository."""
