"""The calls that `import dexterm` gives. The commands are built on them."""
