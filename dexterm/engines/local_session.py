"""A local model, asked in the way that it answers fastest. docs/local-models.md says why."""

import asyncio
import json
import re
from contextlib import aclosing, suppress

from dexterm.core.decision import MARK, MAX_DECISION_CHARS, grammar
from dexterm.core.events import Phase
from dexterm.core.prompts import Briefing, Example, example_card
from dexterm.core.strategy import Question
from dexterm.core.strict_json import read_json
from dexterm.engines.confidence import cut_between, probability_of_yes
from dexterm.engines.engine import MAX_REPLY_CHARS, Done, EngineError, Json, ModelRequest, Said
from dexterm.engines.local import LocalEngine
from dexterm.engines.session import ModelSession, RawReply

WARM_TIMEOUT_S = 300
REPLY_TOKENS = 96
COMMENT_CHARS = 120
ANSWER_TOKENS = 8
RIVALS = 20
_YES_OR_NO = {"type": "string", "enum": ["yes", "no"]}

_AS_JSON = 'Answer a card with one JSON object: "decision" first, then a "comment" of a few words.'
_OPENING = re.compile(r'\s*\{\s*"decision"\s*:\s*(?=\{)')
_DECODER = json.JSONDecoder()


def _closed_decision(content: str) -> str | None:
    """The decision line, as soon as the object that opens the reply has closed."""
    content = content[: 2 * MAX_DECISION_CHARS]  # it is read again at every closing brace
    if opening := _OPENING.match(content):
        with suppress(ValueError, RecursionError):
            _, end = _DECODER.raw_decode(content, opening.end())
            return f"{MARK} " + re.sub(r"[\r\n]", " ", content[opening.end() : end])
    return None


def _fields(content: str) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(whole := read_json(content), dict):
            return whole
    return {}


def _without_opening(content: str) -> str:
    """A whole reply from a server that ignored the schema. Its prose must not pass for a decision line."""
    if isinstance(decision := _fields(content).get("decision"), dict):
        return f"{MARK} {json.dumps(decision)}"
    return f"(no decision) {' '.join(content.split())}" if content.strip() else ""


def _as_answered(example: Example) -> str:
    if example.decision is None:
        return example.comment
    # Without spaces, which the model would copy and pay a token for.
    return json.dumps({"decision": example.decision, "comment": example.comment}, separators=(",", ":"))


class LocalSession(ModelSession):
    """One fixed prefix that stays in the server's cache, and a schema whose decision comes first."""

    engine: LocalEngine

    def __init__(self, engine: LocalEngine, briefing: Briefing) -> None:
        super().__init__(engine, briefing)
        self._commenting: set[asyncio.Task[str]] = set()
        self._cuts: dict[Question, float | None] = {}
        self._prefix = [{"role": "system", "content": f"{briefing.rules}\n\n{_AS_JSON}"}]
        for example in briefing.turns():
            self._prefix.append({"role": "user", "content": example.card})
            self._prefix.append({"role": "assistant", "content": _as_answered(example)})
        comment_schema = {"type": "string", "maxLength": COMMENT_CHARS}
        self._formats = {
            phase: {
                "type": "object",
                "properties": {"decision": grammar(phase), "comment": comment_schema},
                "required": ["decision", "comment"],
                "additionalProperties": False,
            }
            for phase in ("candidate", "position")
        }

    async def __aexit__(self, *failure: object) -> None:
        await self._stop_comments()
        await super().__aexit__()

    def request(self, phase: Phase, card: str) -> ModelRequest:
        conversation = [*self._prefix, {"role": "user", "content": card}]
        if phase != "question":
            tokens = self.engine.reply_tokens(REPLY_TOKENS)
            return ModelRequest(conversation, schema=self._formats[phase], max_tokens=tokens)
        if self.engine.may_think:
            tokens = self.engine.reply_tokens(ANSWER_TOKENS)
            return ModelRequest(conversation, schema=_YES_OR_NO, max_tokens=tokens, top_logprobs=RIVALS)
        # The first token costs no more than reading the card, and a schema would put a quote before the word.
        return ModelRequest(conversation, max_tokens=1, top_logprobs=RIVALS)

    async def warm(self) -> None:
        """Load the model, and leave the briefing in its cache."""
        card = self.briefing.examples[0].card if self.briefing.examples else "."
        try:
            async with asyncio.timeout(WARM_TIMEOUT_S):
                await self.engine.warm(self.request("candidate", card))
                for question in self.briefing.questions:
                    await self._cut(question)
        except TimeoutError:
            cause = f"{self.model} did not load and read its briefing in {WARM_TIMEOUT_S:g} s."
            raise EngineError(cause, "Restart its server, or choose a smaller model.") from None

    async def ask(self, phase: Phase, card: str) -> RawReply:
        await self._stop_comments()
        decided: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        talking = asyncio.create_task(self._talk(self.request(phase, card), decided))
        try:
            await asyncio.wait([talking, decided], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            talking.cancel()
            await asyncio.gather(talking, return_exceptions=True)
            raise
        if not decided.done():
            return RawReply(_without_opening(talking.result()), cost_usd=0.0)
        self._commenting.add(talking)
        return RawReply(decided.result(), cost_usd=0.0, comment=talking)

    async def answer(self, question: Question, card: str) -> RawReply:
        await self._stop_comments()
        cut = await self._cut(question)
        text, p_yes = await self._yes_or_no(card)
        return RawReply(text, cost_usd=0.0, p_yes=p_yes, cut=None if p_yes is None else cut)

    async def _yes_or_no(self, card: str) -> tuple[str, float | None]:
        done, _ = await self.engine.complete(self.request("question", card))
        return done.text, probability_of_yes(done.odds)

    async def _cut(self, question: Question) -> float | None:
        if question not in self._cuts:
            yes, no = await self._try(question, question.yes), await self._try(question, question.no)
            self._cuts[question] = cut_between(yes, no)
        return self._cuts[question]

    async def _try(self, question: Question, names: tuple[str, ...]) -> list[float]:
        cards = (example_card(question, name) for name in names)
        answers = [await self._yes_or_no(card) for card in cards]
        return [p_yes for _, p_yes in answers if p_yes is not None]

    async def _talk(self, request: ModelRequest, decided: asyncio.Future[str]) -> str:
        """Stream one reply. Gives the comment if a decision came first, and otherwise all that was said."""
        content = ""
        try:
            async with aclosing(self.engine.stream(request)) as pieces:
                async for piece in pieces:
                    match piece:
                        case Said(text):
                            content += text
                            if len(content) > MAX_REPLY_CHARS:
                                raise EngineError(f"The reply is over {MAX_REPLY_CHARS:,} characters.")
                            if "}" in text and not decided.done() and (line := _closed_decision(content)):
                                decided.set_result(line)
                        case Done(out_of_tokens=True):
                            raise EngineError("The model used up its token budget before it decided.")
        except EngineError as error:
            if decided.done():
                return ""
            error.cost_usd = 0.0
            raise
        if not decided.done():
            return content
        return comment if isinstance(comment := _fields(content).get("comment"), str) else ""

    async def _stop_comments(self) -> None:
        tasks, self._commenting = self._commenting, set()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
