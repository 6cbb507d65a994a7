"""What a test tells a shim to do, and what the shim tells the test."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

Fault = Literal["rate_limit", "logged_out", "is_error", "reports_tool", "cut", "garbage", "hang", "crash"]


class ToolResult(NamedTuple):
    """A tool's answer as the model would receive it."""

    name: str
    text: str
    is_error: bool


@dataclass(frozen=True)
class Turn:
    """The model's part in one turn: wait, call the tools in order, then reply or fail."""

    text: str = ""
    tool_calls: Sequence[tuple[str, Mapping[str, Any]]] = ()
    """Each a name and its arguments. The name is an MCP tool's own, or `mcp__SERVER__NAME`."""
    cost_usd: float = 0.0
    delay_s: float = 0.0
    fault: Fault | None = None
    utilization: float | None = None
    """The share of Claude's five-hour plan window in use, from 0 to 1."""

    def __post_init__(self) -> None:
        if self.fault not in (None, *get_args(Fault)):
            raise ValueError(f"No fault is called {self.fault!r}. Use one of: {', '.join(get_args(Fault))}.")
        if not isinstance(self.text, str):
            raise TypeError(f"A turn's text is a str, not {self.text!r}. For JSON, pass json.dumps(value).")
        if not 0 <= self.delay_s < math.inf:
            raise ValueError(f'delay_s is 0 or more, not {self.delay_s}. For no end, use fault="hang".')


@dataclass(frozen=True)
class Request:
    """One turn, as the program received it and as it would have passed it to the model."""

    argv: list[str]
    env: dict[str, str] = field(repr=False)
    cwd: str
    pid: int
    stdin: bytes
    prompt: str
    system: str | None
    history: list[str]
    """The earlier prompts of this conversation, failed ones included."""
    attachments: list[str]
    """The text of each file that the program would have added by itself."""
    tools: list[str]
    tool_results: list[ToolResult] = field(default_factory=list)
