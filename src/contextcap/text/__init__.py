"""Bytes into text, and YAML, JSON and TOML into values."""
