"""Tapes: the file that a run writes, and what can be done with one."""
