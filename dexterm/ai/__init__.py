"""What `dexterm ai` sets: which engine answers on each surface, and how far a local model is trusted."""
