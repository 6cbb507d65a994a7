"""A local model, asked in the way that it answers fastest. docs/engines.md says why."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from dexterm.core.decision import MARK, Choice, Malformed, grammar, parse
from dexterm.core.events import Phase
from dexterm.core.firewall import Untrusted
from dexterm.core.prompts import Briefing, example_card
from dexterm.core.strategy import Question
from dexterm.engines.confidence import cut_between, cut_for_notes, probability
from dexterm.engines.engine import MAX_REPLY_CHARS, Done, EngineError, ModelRequest, Piece, Said, TokenOdds
from dexterm.engines.jump_forward import jump_forward
from dexterm.engines.local import Frame, LocalEngine
from dexterm.engines.local_reply import (
    COMMENT_SCHEMA,
    as_answered,
    closed_decision,
    comment_in,
    without_opening,
)
from dexterm.engines.session import ModelSession, RawReply

WARM_TIMEOUT_S = 300
REPLY_TOKENS = 96
ANSWER_TOKENS = 8
RIVALS = 20
_YES_OR_NO = {"type": "string", "enum": ["yes", "no"]}

_AS_JSON = 'Answer a card with one JSON object: "decision" first, then a "comment" of a few words.'


class _TooSlow(EngineError):
    pass


def _choice_in(reply: RawReply, phase: Phase = "candidate") -> Choice | None:
    with suppress(Malformed):
        return parse(Untrusted(reply.text), phase)
    return None


class LocalSession(ModelSession):
    """One fixed prefix that stays in the server's cache, and a schema whose decision comes first."""

    engine: LocalEngine

    def __init__(self, engine: LocalEngine, briefing: Briefing) -> None:
        super().__init__(engine, briefing)
        self._commenting: set[asyncio.Task[str]] = set()
        self._p_yes_of_example: dict[str, float | None] = {}
        self._leaning_unknown = bool(briefing.spread)
        self._notes_cut: float | None = None
        self._frame: Frame | None = None  # known once jumping forward has been seen to work
        self._prefix = [{"role": "system", "content": briefing.rules_with(_AS_JSON)}]
        for example in briefing.turns():
            self._prefix.append({"role": "user", "content": example.card})
            self._prefix.append({"role": "assistant", "content": as_answered(example)})
        self._formats = {
            phase: {
                "type": "object",
                "properties": {"decision": grammar(phase), "comment": COMMENT_SCHEMA},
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
        """Load the model, leave the briefing in its cache, and find the cuts if they are not known."""
        if not (self._leaning_unknown and await self._measure_leaning()):
            card = self.briefing.examples[0].card if self.briefing.examples else "."
            async with self._patience():
                await self.engine.warm(self.request("candidate", card))
            if self._leaning_unknown:  # the server answers after all, and a backtest warms only once
                await self._measure_leaning()
        for question in self.briefing.questions:
            await self._cut(question)

    @asynccontextmanager
    async def _patience(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(WARM_TIMEOUT_S):
                yield
        except TimeoutError:
            cause = f"{self.model} did not load and read its briefing in {WARM_TIMEOUT_S:g} s."
            raise _TooSlow(cause, "Restart its server, or choose a smaller model.") from None

    async def _measure_leaning(self) -> bool:
        """Decide the made-up cards. False if one failed, which leaves the model's own word standing."""
        found: list[float] = []
        for card in self.briefing.spread:
            try:
                async with self._patience():
                    reply = await self._decide("candidate", card, weigh=True)
                    if not found:
                        await self._try_jumping(card, reply)
            except _TooSlow:
                raise
            except EngineError:
                return False
            if not found and reply.p_yes in (None, 0, 1):
                break  # no probabilities, or a model so sure that it needs no cut
            if reply.p_yes is not None:
                found.append(reply.p_yes)
        await self._stop_comments()
        self._leaning_unknown, self._notes_cut = False, cut_for_notes(found)
        return True

    async def _try_jumping(self, card: str, whole: RawReply) -> None:
        """Jump forward from now on, if that gives this card the decision that the whole request gave."""
        request, wanted = self.request("candidate", card), _choice_in(whole)
        with suppress(EngineError):
            if wanted and (frame := await self.engine.frame(request)):
                trial = await self._hear(jump_forward(self.engine, frame, request, "candidate"))
                self._frame = frame if _choice_in(trial) == wanted else None

    async def ask(self, phase: Phase, card: str) -> RawReply:
        cut = self._notes_cut if phase == "candidate" else None
        reply = await self._decide(phase, card, weigh=cut is not None)
        if cut is None or reply.p_yes is None:
            return reply
        action = "enter" if reply.p_yes >= cut else "skip"
        said = _choice_in(reply)
        if said is None or said.action in (action, "wait"):
            return replace(reply, cut=cut)
        await self._stop_comments()  # it would argue for the word that was overruled
        decision: dict[str, str | int] = {"action": action}
        if action == "enter":
            decision["size_pct"] = self.briefing.size_pct
        return RawReply(f"{MARK} {json.dumps(decision)}", cost_usd=0.0, p_yes=reply.p_yes, cut=cut)

    async def _decide(self, phase: Phase, card: str, *, weigh: bool) -> RawReply:
        """With `weigh`, the reply has the probability of enter against skip."""
        request = replace(self.request(phase, card), top_logprobs=RIVALS if weigh else 0)
        if self._frame:
            reply = await self._hear(jump_forward(self.engine, self._frame, request, phase))
            if _choice_in(reply, phase):
                return reply
        return await self._hear(self.engine.stream(request))

    async def _hear(self, pieces: AsyncGenerator[Piece]) -> RawReply:
        """A reply as soon as its decision has closed. The comment goes on until the next ask."""
        await self._stop_comments()
        decided: asyncio.Future[RawReply] = asyncio.get_running_loop().create_future()
        talking = asyncio.create_task(self._talk(pieces, decided))
        either: list[asyncio.Future[Any]] = [talking, decided]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            talking.cancel()
            await asyncio.gather(talking, return_exceptions=True)
            raise
        if not decided.done():
            return RawReply(without_opening(talking.result()), cost_usd=0.0)
        self._commenting.add(talking)
        return replace(decided.result(), comment=talking)

    async def answer(self, question: Question, card: str) -> RawReply:
        await self._stop_comments()
        cut = await self._cut(question)
        text, p_yes = await self._yes_or_no(card)
        return RawReply(text, cost_usd=0.0, p_yes=p_yes, cut=None if p_yes is None else cut)

    async def _yes_or_no(self, card: str) -> tuple[str, float | None]:
        done, _ = await self.engine.complete(self.request("question", card))
        return done.text, probability(done.odds, "yes", "no")

    async def _cut(self, question: Question) -> float | None:
        return cut_between(await self._try(question, question.yes), await self._try(question, question.no))

    async def _try(self, question: Question, names: tuple[str, ...]) -> list[float]:
        """Each is asked once, so a warm-up that was interrupted goes on where it stopped."""
        cards = [example_card(question, name) for name in names]
        for card in cards:
            if card not in self._p_yes_of_example:
                async with self._patience():
                    _, self._p_yes_of_example[card] = await self._yes_or_no(card)
        return [p_yes for card in cards if (p_yes := self._p_yes_of_example[card]) is not None]

    async def _talk(self, pieces: AsyncGenerator[Piece], decided: asyncio.Future[RawReply]) -> str:
        """Stream one reply. Gives the comment if a decision came first, and otherwise all that was said."""
        content, odds = "", list[TokenOdds]()
        try:
            async with aclosing(pieces):
                async for piece in pieces:
                    match piece:
                        case Said(text):
                            content += text
                            odds += piece.odds
                            if len(content) > MAX_REPLY_CHARS:
                                raise EngineError(f"The reply is over {MAX_REPLY_CHARS:,} characters.")
                            if "}" in text and not decided.done() and (line := closed_decision(content)):
                                p_enter = probability(odds, "enter", "skip")
                                decided.set_result(RawReply(line, cost_usd=0.0, p_yes=p_enter))
                        case Done(out_of_tokens=True):
                            raise EngineError("The model used up its token budget before it decided.")
        except EngineError as error:
            if decided.done():
                return ""
            error.cost_usd = 0.0
            raise
        return comment_in(content) if decided.done() else content

    async def _stop_comments(self) -> None:
        tasks, self._commenting = self._commenting, set()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
