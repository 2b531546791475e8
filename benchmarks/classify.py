"""How often `classify` agrees with where the authors put a text."""

# Chosen by the number of files on each side, before any file was scored. Never tune on these.
HELD_OUT = ("gemini-cli", "growi", "python-sdk", "sentry-javascript", "trigger.dev")
