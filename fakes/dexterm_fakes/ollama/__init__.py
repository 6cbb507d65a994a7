"""A fake Ollama server: real in everything but the model's words."""
