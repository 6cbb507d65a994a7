"""The analyst and the agent: one registry of tools, served to every engine through one firewall."""
