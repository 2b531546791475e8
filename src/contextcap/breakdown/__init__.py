"""Where the tokens go, and why a file loads."""
