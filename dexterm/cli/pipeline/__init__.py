"""dexterm pipeline, dexterm harness and claude-ollama"""
