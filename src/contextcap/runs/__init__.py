"""What agents' runs did with their windows, from their transcripts. `check` never reads those."""
