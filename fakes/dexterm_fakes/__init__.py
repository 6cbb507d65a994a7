"""Test doubles for Ollama, Claude Code and Codex."""
