"""Says the same in fewer tokens."""
