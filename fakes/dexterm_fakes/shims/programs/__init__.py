"""The code that runs inside a shim's process: standard library only, and few imports, to start quickly."""
