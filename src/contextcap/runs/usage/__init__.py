"""What the repository's context cost over many runs, and what of it was used."""
