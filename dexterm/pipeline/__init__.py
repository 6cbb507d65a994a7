"""Pipelines: a coding task taken through shell, agent and approval steps. See docs/pipelines.md."""
