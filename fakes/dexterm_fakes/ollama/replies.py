"""What a test sees: the requests that came, and the replies it can give."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from dexterm_fakes.ollama.faults import Fault, Kind


@dataclass(frozen=True)
class ToolCall:
    """A call as the model writes it. `namespace` is for Codex's MCP tools, which real Ollama cannot call."""

    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    namespace: str | None = None


@dataclass(frozen=True)
class Message:
    role: str
    content: str = ""
    tool_calls: Sequence[ToolCall] = ()


@dataclass
class Chat:
    """A request to generate, in one form whichever API it came by."""

    model: str
    messages: list[Message] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)
    format: Any = None
    options: dict[str, Any] = field(default_factory=dict)
    think: bool | str | None = None
    stream: bool = True
    keep_alive: float | None = None
    truncate: bool = True
    shift: bool = True
    logprobs: bool = False
    top_logprobs: int = 0
    render_only: bool = False
    raw: bool = False
    suffix: str = ""


@dataclass
class Answer:
    """What the client was sent of a reply. `done_reason` is empty until the reply has ended."""

    text: str = ""
    thinking: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    done_reason: str = ""

    def add(self, text: str, thinking: str, tool_calls: Sequence[ToolCall]) -> None:
        self.text += text
        self.thinking += thinking
        self.tool_calls += tool_calls


@dataclass
class Request:
    """One HTTP request as it arrived, then what the server made of it."""

    method: str
    path: str
    headers: Mapping[str, str] = field(repr=False)
    body: bytes
    query: str = ""
    chat: Chat = field(default_factory=lambda: Chat(""), repr=False)
    prompt: str = field(default="", repr=False)
    cached_tokens: int = 0
    loaded_model: bool = False
    left_machine: bool = False
    cancelled: bool = False
    fault: Fault | None = None
    answer: Answer = field(default_factory=Answer, repr=False)

    @property
    def json(self) -> Any:
        """The body decoded, or None if it is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    @property
    def text(self) -> str:
        """The last user message."""
        return next((each.content for each in reversed(self.chat.messages) if each.role == "user"), "")


@dataclass(frozen=True)
class Reply:
    """What the model writes. With `when`, it answers only a request whose last user message holds that
    text, or for which that function is true."""

    text: str = ""
    _: KW_ONLY
    tool_calls: Sequence[ToolCall] = ()
    thinking: str = ""
    delay_s: float = 0
    fault: Fault | Kind | None = None
    when: str | Callable[[Request], bool] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise TypeError(f"a reply's text is a str, not {self.text!r}; for JSON, pass json.dumps(value)")
        if not all(isinstance(call, ToolCall) for call in self.tool_calls):
            raise TypeError("tool_calls is a list of ToolCall(name, arguments)")
        if not self.delay_s >= 0:
            raise ValueError(f"delay_s is 0 or more, not {self.delay_s}")
        if isinstance(self.fault, str):
            Fault(self.fault)

    def answers(self, request: Request) -> bool:
        if isinstance(self.when, str):
            return self.when in request.text
        return self.when is None or self.when(request)


Responder = Callable[[Request], str | Reply | Awaitable[str | Reply]]


def as_reply(answer: str | Reply) -> Reply:
    return answer if isinstance(answer, Reply) else Reply(answer)
