"""What a run earned, and whether a model helps."""
