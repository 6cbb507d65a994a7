"""The release. The package's metadata has it too, but reading that would slow every command's start."""

VERSION = "0.2.0"
