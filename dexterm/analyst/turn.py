"""One question's tool calls, held to the same bounds on every engine."""

import asyncio
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from dexterm.analyst.lines import Call, ChatLine, ChatQuestion, Notice, Result, Text
from dexterm.analyst.prompt import Prompt, untagged
from dexterm.analyst.toolbox import Toolbox, not_offered, offered
from dexterm.clock import now_ms
from dexterm.core.firewall import Untrusted
from dexterm.engines.engine import MAX_REPLY_CHARS, Engine, EngineError
from dexterm.engines.guard import Bill
from dexterm.errors import DextermError
from dexterm.home.ai import Profile

MAX_REFUSALS = 3
MAX_CALLS = {"analyst": 10, "agent": 40}
MAX_ARGUMENT_CHARS = 4_000
ASK_AGAIN = "Ask again in other words, or choose a larger model."
_MAY_BE_A_TAG = re.compile(r"</?(u[^<>]{0,32})?\Z")

Tell = Callable[[ChatLine], None]


class TooManyRefusals(DextermError):
    pass


class Turn:
    def __init__(self, question: ChatQuestion, toolbox: Toolbox, tell: Tell, bill: Bill) -> None:
        self.question, self._toolbox, self._tell, self.bill = question, toolbox, tell, bill
        self.tools = offered(question.profile)
        self.calls: list[tuple[Call, Result]] = []
        self.refusals = 0
        self.said = self._held = ""
        self._one_at_a_time = asyncio.Lock()

    def say(self, piece: str) -> None:
        self.said += piece
        if len(self.said) > MAX_REPLY_CHARS:
            raise EngineError(f"The reply is over {MAX_REPLY_CHARS:,} characters.")
        text = untagged(self._held + piece)
        opening = _MAY_BE_A_TAG.search(text)
        self._held = opening[0] if opening else ""
        self._speak(text.removesuffix(self._held))

    def pause(self) -> None:
        """The model has stopped speaking, so what was held back is no tag."""
        self._speak(self._held)
        self._held = ""

    def _speak(self, text: str) -> None:
        if text:
            self._tell(Text(now_ms(), Untrusted(text)))

    def notice(self, text: str) -> None:
        self.pause()
        self._tell(Notice(now_ms(), text))

    async def profile(self) -> Profile | None:
        return self.question.profile

    async def call(self, name: str, arguments: object) -> Result:
        async with self._one_at_a_time:
            if self.refusals >= MAX_REFUSALS:
                return Result(now_ms(), "refused", "Refused: the turn has stopped.")
            call = self._note(name, arguments)
            return self._settle(call, self._refusal(call) or await self._toolbox.call(name, call.arguments))

    def refuse(self, name: str, arguments: object) -> None:
        """Count a call that the engine turned down by itself, since no such tool was offered."""
        if name in self.tools:  # the name of one of ours, but not called on our server
            name = f"other:{name}"
        self._settle(self._note(name, arguments), not_offered(self.question.profile))

    def check(self) -> None:
        if self.refusals >= MAX_REFUSALS:
            cause = f"The turn stopped: {MAX_REFUSALS} of the model's tool calls were refused."
            raise TooManyRefusals(cause, ASK_AGAIN)

    def _note(self, name: str, arguments: object) -> Call:
        # Through JSON and back, so that a tape can hold it: no lone surrogate, NaN or huge value.
        written = json.dumps(arguments, ensure_ascii=False)
        fits = len(written) <= MAX_ARGUMENT_CHARS and written.count("[") + written.count("{") < 100
        kept = json.loads(Untrusted(written).raw, parse_constant=str) if fits else "(too long)"
        call = Call(now_ms(), Untrusted(name[:64]), kept)
        self.pause()
        self._tell(call)
        return call

    def _refusal(self, call: Call) -> Result | None:
        if call.tool.raw not in self.tools:
            return not_offered(self.question.profile)
        asked = [(each.tool, each.arguments) for each, _ in self.calls if each.tool.raw in self.tools]
        if asked[-1:] == [(call.tool, call.arguments)]:
            why = "you just made that call, and have its result"
        elif len(asked) >= (most := MAX_CALLS[self.question.role]):
            why = f"a turn has {most} calls at most"
        else:
            return None
        return Result(now_ms(), "refused", f"Refused: {why}. Answer now.", self.question.profile)

    def _settle(self, call: Call, result: Result) -> Result:
        self.refusals += result.status == "refused"
        self.calls.append((call, result))
        self._tell(result)
        return result


class Chat(ABC):
    """Whoever answers in a conversation. It keeps no history: each prompt is whole."""

    agent: str
    model: str | None = None
    hosted = billed = priced = False
    has_tools = True
    notice: str | None = None  # what the user must be told with every answer

    @abstractmethod
    async def answer(self, prompt: Prompt, turn: Turn) -> str:
        """Say each piece to `turn`, call tools through it, and give the model's last message."""

    async def warm(self, prompt: Prompt, profile: Profile | None) -> None:
        """Have the opening of the next prompt read ahead of time."""
        return


class EngineChat(Chat):
    """A chat on an engine that is already open."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.agent, self.model, self.notice = engine, engine.name, engine.model, engine.notice
        self.hosted, self.billed, self.priced = engine.hosted, engine.billed, engine.priced
        self.has_tools = engine.has_tools
