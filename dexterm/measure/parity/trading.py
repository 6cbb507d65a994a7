"""Replaying a tape through a real adapter, and checking what the far end received."""

from asyncio import gather
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from math import isclose

from msgspec import structs

from dexterm.core.answers import Belief, read_answer
from dexterm.core.decision import Choice, Malformed, parse
from dexterm.core.events import NO_RECORDED_REPLY, Reply
from dexterm.core.firewall import WRAPPER
from dexterm.core.prompts import Briefing, Cards
from dexterm.core.records import Ask
from dexterm.measure.parity.fakes import Received, StandIn
from dexterm.runner.turn import hear_out, take_turn
from dexterm.tape.read import Tape
from dexterm.tape.replay import Difference, Replay
from dexterm.tape.rerun import Exchange

PATIENCE_MS = 60_000  # lateness comes from the tape, so a busy machine must not add any of its own


@dataclass
class Mismatch:
    """Text that reached a model otherwise than the core wrote it."""

    t: int
    mint: str
    what: str
    sent: str
    received: str

    @property
    def byte(self) -> int:
        pairs = list(zip(self.sent.encode(), self.received.encode(), strict=False))
        return next((place for place, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))


@dataclass
class ParityResult:
    counts: Counter[str]
    difference: Mismatch | Difference | None


@dataclass
class _Asked:
    changed: dict[Reply, Reply] = field(default_factory=dict)  # the replies that came back as something else
    wrappers: int = 0
    mismatch: Mismatch | None = None


def _compare(ask: Ask, expected: Received, requests: list[Received]) -> Mismatch | None:
    if len(requests) != 1:
        return Mismatch(ask.t, ask.mint, "the number of requests", "1", str(len(requests)))
    parts = zip(("the briefing", "the card", "the rest of the request"), expected, requests[0], strict=True)
    return next((Mismatch(ask.t, ask.mint, *part) for part in parts if part[1] != part[2]), None)


def _compare_odds(ask: Ask, recorded: Reply, given: Reply) -> Mismatch | None:
    """The core gets the tape's probability, since not every engine has one. One that has must agree."""
    if not ask.question or recorded.p_yes is None or given.p_yes is None:
        return None
    if isclose(recorded.p_yes, given.p_yes, abs_tol=1e-9):
        return None
    return Mismatch(ask.t, ask.mint, "the probability of a yes", str(recorded.p_yes), str(given.p_yes))


def _as_read(reply: Reply) -> Choice | Belief | Reply:
    """All that the core takes from a valid reply. Any other stands for itself."""
    if reply.error is None:
        with suppress(Malformed):
            return read_answer(reply) if reply.phase == "question" else parse(reply.text, reply.phase)
    return reply


async def _ask_again(stand_in: StandIn, briefing: Briefing, exchanges: list[Exchange]) -> _Asked:
    asked, in_briefing = _Asked(), len(WRAPPER.findall(briefing.as_text()))
    async with stand_in.session(briefing) as session:
        session.purpose = "parity"
        stand_in.will_warm()
        await session.warm()  # which may ask about the strategy's own examples
        stand_in.take_received()
        for exchange in exchanges:
            ask, recorded = exchange.ask, exchange.reply
            stand_in.will_give(recorded)
            given, comment = await take_turn(session, structs.replace(ask, deadline_ms=ask.t + PATIENCE_MS))
            if comment:
                await hear_out(comment)
            mismatch = _compare(ask, stand_in.expected(briefing, ask), stand_in.take_received())
            if mismatch := mismatch or _compare_odds(ask, recorded, given):
                asked.mismatch = mismatch
                break
            asked.wrappers += in_briefing + len(WRAPPER.findall(ask.card))
            reply = structs.replace(recorded, text=given.text, error=given.error)
            if _as_read(reply) != _as_read(recorded) and recorded.error != NO_RECORDED_REPLY:
                asked.changed[recorded] = reply
    return asked


class Parity:
    """Engines that each agree with the tape, and with the core's own text, agree with each other."""

    def __init__(self, tape: Tape, *, guarantees: bool = False) -> None:
        self._tape = tape
        replay = Replay(tape, audit=guarantees)
        self._exchanges = list(replay.exchanges())
        self.alone = replay.verdict
        self._verdicts = {frozenset[tuple[Reply, Reply]](): self.alone}

    async def through(self, stand_ins: Collection[StandIn]) -> list[ParityResult]:
        briefing = Cards(self._tape.header.rules().strategy).briefing()
        asked = await gather(*(_ask_again(each, briefing, self._exchanges) for each in stand_ins))
        return [self._judge(each) for each in asked]

    def _judge(self, asked: _Asked) -> ParityResult:
        """The core is pure, so replies that read as ones it has already had need no second replay."""
        if (changes := frozenset(asked.changed.items())) not in self._verdicts:
            replay = Replay(self._tape)
            for exchange in replay.exchanges():
                exchange.reply = asked.changed.get(exchange.reply, exchange.reply)
            self._verdicts[changes] = replay.verdict
        verdict = self._verdicts[changes]
        counts = verdict.counts + Counter(wrapper=asked.wrappers)
        return ParityResult(counts, asked.mismatch or verdict.difference)
