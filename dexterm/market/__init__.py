"""Feeds and look-ups, turned into the core's events."""
