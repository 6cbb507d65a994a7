"""Holding a step to its run: Python imports the worktree, and git pushes only a checked commit."""
