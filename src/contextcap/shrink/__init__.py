"""Ways to make context smaller."""
