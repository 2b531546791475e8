"""The formats of `contextcap report`."""
