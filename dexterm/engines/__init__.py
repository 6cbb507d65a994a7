"""The engines, the guard before them, and the programs that dexterm starts."""
