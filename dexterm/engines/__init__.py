"""One session interface, and the engines behind it."""
