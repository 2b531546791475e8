"""What the api returns: one module for each command, typed after that command's JSON."""
