"""Whether every engine is sent the same words, and gives the same clamps, refusals and fills."""
