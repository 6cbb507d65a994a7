"""claude-ollama: plain Claude Code on a local model, through an Ollama server of its own."""
