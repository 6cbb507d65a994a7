"""Telling a tool call that was written as text, and so never ran, from an answer."""

import re
from collections.abc import Collection

# Each family's markup, unless it is quoted as code; then the bare JSON that most of them fall back on.
_ANY_CALL = re.compile(
    r"(?<!`)(?:</?tool_call>|<function[= ]|<invoke name=|\[TOOL_(?:CALLS|REQUEST)\]|<\|python_tag\|>"
    r"|<\|tool_call|<.tool\u2581call|\bto=functions\.|```tool_(?:code|call))"
    r"""|\A\s*\[?\{\s*"name"\s*:"""
    r"""|"(?:name|tool|function)"\s*:\s*"[\w.-]{1,80}"\s*,\s*"(?:arguments|parameters|args|input)"\s*:"""
)


def has_written_call(text: str, tools: Collection[str] = ()) -> bool:
    """With the names of the `tools` that were offered, looser forms count too."""
    if _ANY_CALL.search(text):
        return True
    if not tools:
        return False
    name = f"(?:{'|'.join(map(re.escape, tools))})"
    as_json = rf'"(?:name|tool|function)"\s*:\s*"{name}"'
    as_python = rf"""^[ \t\[]{{0,8}}{name}\((?:\w+ ?=|[{{"']|(?=\)))[^\n]{{0,4000}}\)\]?[ \t\r]*$"""
    return bool(re.search(f"{as_json}|{as_python}", text, re.MULTILINE))


def ends_in_written_call(text: str) -> bool:
    """For an answer about code, which may well quote a call on its way."""
    return text.rstrip().endswith(("}", "]", ">", "```")) and has_written_call(text)
