"""What a test sees: the requests that came, and the replies it can give."""

import json
import math
import reprlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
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
    images: int = field(default=0, compare=False)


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
    template: str = ""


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
    status: int = 0
    error: str = ""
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
    text, or for which that function is true. With `may_be_lost`, the test passes though Ollama's habits
    swallow it. `odds` are the probabilities that logprobs report, at a token that is one of its keys."""

    text: str = ""
    _: KW_ONLY
    tool_calls: Sequence[ToolCall] = ()
    thinking: str = ""
    delay_s: float = 0
    fault: Fault | Kind | None = None
    when: str | Callable[[Request], bool] | None = None
    may_be_lost: bool = False
    odds: Mapping[str, float] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise TypeError(f"a reply's text is a str, not {self.text!r}; for JSON, pass json.dumps(value)")
        if not all(isinstance(call, ToolCall) for call in self.tool_calls):
            raise TypeError("tool_calls is a list of ToolCall(name, arguments)")
        if not (self.when is None or isinstance(self.when, str) or callable(self.when)):
            raise TypeError(f"when is a str or a function of the request, not {self.when!r}")
        if not all(0 <= probability <= 1 for probability in self.odds.values()):
            raise ValueError(f"odds are probabilities from 0 to 1, not {reprlib.repr(self.odds)}")
        _check_delivery(self.delay_s, self.fault)

    def answers(self, request: Request) -> bool:
        if isinstance(self.when, str):
            return self.when in request.text
        return self.when is None or self.when(request)


@dataclass(frozen=True)
class Embedding:
    """One text's vector, or the made-up one if it is None. With `when`, it is only for a text holding that.

    A fault strikes the whole request, whose later texts take nothing from the script.
    """

    vector: Sequence[float] | None = None
    _: KW_ONLY
    delay_s: float = 0
    fault: Fault | Kind | None = None
    when: str | None = None

    def __post_init__(self) -> None:
        if self.vector is not None:
            # float() also takes the numbers of a numpy array, which JSON does not.
            numbers = [float(each) for each in self.vector if isinstance(each, Real)]
            if len(numbers) != len(self.vector) or not all(map(math.isfinite, numbers)):
                raise ValueError(f"a vector is a list of finite numbers, not {reprlib.repr(self.vector)}")
            object.__setattr__(self, "vector", numbers)
        _check_delivery(self.delay_s, self.fault)


def _check_delivery(delay_s: float, fault: Fault | Kind | None) -> None:
    if not delay_s >= 0:
        raise ValueError(f"delay_s is 0 or more, not {delay_s}")
    if isinstance(fault, str):
        Fault(fault)


Embedder = Callable[[str], Sequence[float] | Embedding]
Responder = Callable[[Request], str | Reply | Awaitable[str | Reply]]


def as_reply(answer: str | Reply) -> Reply:
    return answer if isinstance(answer, Reply) else Reply(answer)


def as_embedding(answer: Sequence[float] | Embedding) -> Embedding:
    return answer if isinstance(answer, Embedding) else Embedding(answer)
