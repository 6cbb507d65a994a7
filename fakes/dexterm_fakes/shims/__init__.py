"""Executables that stand in for the `claude` and `codex` command-line programs."""

from .shim import ClaudeShim, CodexShim, Shim
from .turns import Fault, Request, ToolResult, Turn

__all__ = ["ClaudeShim", "CodexShim", "Fault", "Request", "Shim", "ToolResult", "Turn"]
