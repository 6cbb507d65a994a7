"""Putting a taped conversation again, with the model's part and each tool's output taken from the tape.

No tool runs, since some write and trade. All else is worked out anew: the prompts, which calls are
refused or invalid, the red flags and the checks on the answer.
"""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from msgspec import structs

from dexterm.analyst.conversation import Conversation, chat_on
from dexterm.analyst.lines import Answer, Call, ChatLine, ChatQuestion, Result
from dexterm.analyst.prompt import Prompt, findings, recalled
from dexterm.analyst.recorded import RecordedSource
from dexterm.analyst.tool import Tool, World
from dexterm.analyst.toolbox import Toolbox, offered
from dexterm.analyst.turn import Chat, Turn
from dexterm.analyst.verdict import MARK
from dexterm.core.firewall import WRAPPER
from dexterm.engines.engine import EngineError
from dexterm.home.ai import Profile
from dexterm.tape.format import encode
from dexterm.tape.read import Tape

if TYPE_CHECKING:  # a plain replay needs no fake
    from dexterm.measure.parity.fakes import Heard, StandIn

_VERDICT_NOW = "Now give only the verdict's JSON object."


@dataclass
class ChatExchange:
    question: ChatQuestion
    calls: list[tuple[Call, Result]]
    answer: Answer

    @property
    def text(self) -> str | None:
        """The model's last message, or None if the turn ended without one."""
        return self.answer.text.raw if self.answer.failure in (None, "bad_verdict") else None

    @property
    def verdict_json(self) -> str:
        return self.answer.text.raw.rpartition(f"{MARK} ")[2]

    def offered_calls(self) -> list[tuple[Call, Result]]:
        """A CLI answers the others by itself and in its own words."""
        tools = offered(self.question.profile)
        return [(call, result) for call, result in self.calls if call.tool.raw in tools]


@dataclass
class ChatDifference:
    t: int
    what: str
    expected: str
    actual: str

    def as_lines(self) -> list[str]:
        where = f"{self.what}, for the question at t={self.t}"
        return [where, f"expected {self.expected!a}", f"actual   {self.actual!a}"]


@dataclass
class ChatParityResult:
    counts: Counter[str] = field(default_factory=Counter)
    difference: ChatDifference | None = None


def exchanges(lines: Iterable[ChatLine]) -> Iterator[ChatExchange]:
    """The turns that ended. A call that was cut off before its result is left out."""
    question, call = None, None
    calls: list[tuple[Call, Result]] = []
    for line in lines:
        match line:
            case ChatQuestion():
                question, call, calls = line, None, []
            case Call():
                call = line
            case Result() if call:
                calls.append((call, line))
            case Answer() if question:
                yield ChatExchange(question, calls, line)


class _Recording(Toolbox):
    def __init__(self) -> None:
        super().__init__(World(RecordedSource()), "full")
        self.left: deque[tuple[Call, Result]] = deque()
        self._result = Result(0, "error", "")

    async def call(self, name: str, arguments: object) -> Result:
        self._result = Result(0, "error", "The tape has no such call.", "observe")
        while self.left:
            call, result = self.left.popleft()
            if (call.tool.raw, call.arguments) == (name, arguments) and not _refused_by_the_turn(result):
                self._result = result
                break
        return await super().call(name, arguments) if self._result.profile else self._result

    async def profile(self) -> Profile:
        return self._result.profile or "observe"

    async def run(self, call: Tool) -> Result:
        ran = self._result.status in ("ok", "error")
        return self._result if ran else Result(0, "error", "On the tape this call never ran.")


def _refused_by_the_turn(result: Result) -> bool:
    return result.status == "refused" and result.text.endswith("Answer now.")


class _TapedChat(Chat):
    """The model's part straight from the tape, with no engine between."""

    agent = "tape"
    exchange: ChatExchange

    async def answer(self, prompt: Prompt, turn: Turn) -> str:
        self.prompt = prompt
        for call, _ in self.exchange.calls:
            await turn.call(call.tool.raw, call.arguments)
            turn.check()
        if self.exchange.text is None:
            raise EngineError(self.exchange.answer.cause)
        return self.exchange.text


class _Again:
    """One conversation, put again on one chat."""

    def __init__(self, chat: Chat) -> None:
        self._lines: list[ChatLine] = []
        self._toolbox = _Recording()
        self._conversation = Conversation(chat, self._toolbox, self._lines.append, purpose="parity")

    async def put(self, taped: ChatExchange) -> ChatExchange:
        self._lines.clear()
        self._toolbox.left = deque(taped.calls)
        await self._conversation.put(taped.question)
        return next(exchanges(self._lines))


def _calls(exchange: ChatExchange) -> str:
    """Codex does not report the arguments of a call to a tool that was not offered."""
    tools = offered(exchange.question.profile)
    return "\n".join(
        encode(
            [call.tool, call.arguments if call.tool.raw in tools else None, result.status, result.text]
        ).decode()
        for call, result in exchange.calls
    )


def _ending(exchange: ChatExchange) -> str:
    """Time, cost and an engine's own words for its failure differ by nature."""
    answer = exchange.answer
    failure = answer.failure if exchange.text is not None or answer.failure == "refusals" else "engine"
    same = structs.replace(answer, t=0, caption="", cost_usd=None, failure=failure, cause="", fix="")
    return encode(same).decode()


def _against_the_tape(taped: ChatExchange, again: ChatExchange) -> dict[str, tuple[str, str]]:
    if not taped.answer.unknown:  # 0.1.0 did not list them
        again = replace(again, answer=structs.replace(again.answer, unknown={}))
    return {"the tool calls": (_calls(taped), _calls(again)), "the answer": (_ending(taped), _ending(again))}


def _unexplained(taped: ChatExchange, prompt: Prompt, heard: "Heard") -> str:
    """Whatever was sent that is not the prompt, the turn's own results, or one of the loop's sentences."""
    known = [prompt.rules, prompt.dossier, *prompt.earlier, prompt.question, recalled(taped.text or "")]
    known += [*findings(taped.calls, ("ok", "error")), *(result.text for _, result in taped.calls)]
    known += [
        _VERDICT_NOW,
        "Answer now.",
        "That was empty.",
        "Try again.",
        f"The only tools are: {', '.join(heard.tools)}.",
    ]
    rest = "\n".join(heard.others)
    for text in sorted(known, key=len, reverse=True):
        rest = rest.replace(text, "")
    return rest.strip()


def _against_the_far_end(taped: ChatExchange, prompt: Prompt, heard: "Heard") -> dict[str, tuple[str, str]]:
    results = [result.text for _, result in taped.offered_calls()]
    if taped.answer.failure == "refusals":  # the turn stops there, so the last results may reach no model
        results = results[: len(heard.results)]
    message = prompt.message()
    return {
        "the rules": (prompt.rules, heard.rules),
        "the message": (message, heard.message.removesuffix(f"\n\n{_VERDICT_NOW}")),
        "the rest of the requests": ("", _unexplained(taped, prompt, heard)),
        "the tools offered": (" ".join(offered(taped.question.profile)), " ".join(heard.tools)),
        "the tool results": ("\n\n".join(results), "\n\n".join(heard.results)),
    }


async def replay_chat(tape: Tape, stand_in: "StandIn | None" = None) -> ChatParityResult:
    """With a stand-in, each turn also goes through that engine's real adapter, and what it got is checked."""
    finding, direct = ChatParityResult(), _TapedChat()
    async with stand_in.engine() if stand_in else nullcontext() as engine:
        first, second = _Again(direct), _Again(chat_on(engine) if engine else direct)
        for taped in exchanges(tape.lines(ChatLine)):
            direct.exchange = taped
            checks = [_against_the_tape(taped, await first.put(taped))]
            if stand_in:
                stand_in.will_play(taped)
                again = await second.put(taped)
                checks.append(_against_the_far_end(taped, direct.prompt, stand_in.take_heard()))
                checks.append(_against_the_tape(taped, again))
            for what, (expected, actual) in (pair for check in checks for pair in check.items()):
                if expected != actual:
                    finding.difference = ChatDifference(taped.question.t, what, expected, actual)
                    return finding
            given = "\n".join([direct.prompt.message(), *(result.text for _, result in taped.calls)])
            refusals = sum(result.status == "refused" for _, result in taped.calls)
            finding.counts.update(
                ask=1, call=len(taped.calls), refusal=refusals, wrapper=len(WRAPPER.findall(given))
            )
    return finding
