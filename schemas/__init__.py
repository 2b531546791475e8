"""JSON Schemas for everything that contextcap reads or writes."""
