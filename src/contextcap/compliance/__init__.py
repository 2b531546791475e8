"""The six checks of the skill and passive-context validator, on top of the gate."""
