"""What is kept between runs: facts derived from a file's content, and whole results."""
