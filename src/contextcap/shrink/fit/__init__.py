"""Plans the edits that bring startup context under a budget."""
