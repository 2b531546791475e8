"""The logic of the GitHub Action. action.yml runs `install.py`, then this package."""
