"""MVTT workspaces, measured and graded."""
