"""Each command's work, as plain functions that print nothing and never exit.

A cached check imports only `check` and `surveying`, which import the rest where they use it.
"""
