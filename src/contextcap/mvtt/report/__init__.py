"""The formats of `contextcap mvtt`."""
