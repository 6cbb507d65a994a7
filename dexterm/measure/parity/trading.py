"""Replaying a tape through a real adapter, and checking what the far end received."""

from dataclasses import dataclass
from math import isclose

from msgspec import structs

from dexterm.core.events import NO_RECORDED_REPLY, Reply
from dexterm.core.firewall import WRAPPER
from dexterm.core.prompts import Cards
from dexterm.core.records import Ask
from dexterm.measure.parity.fakes import Received, StandIn
from dexterm.runner.turn import hear_out, take_turn
from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay, ReplayResult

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
    verdict: ReplayResult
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


async def through(tape: Tape, stand_in: StandIn) -> ParityResult:
    """Engines that each agree with the tape, and with the core's own text, agree with each other."""
    replay = Replay(tape)
    finding, briefing = ParityResult(replay.verdict), Cards(tape.header.rules().strategy).briefing()
    in_briefing = len(WRAPPER.findall(briefing.as_text()))
    async with stand_in.session(briefing) as session:
        session.purpose = "parity"
        stand_in.will_warm()
        await session.warm()  # which may ask about the strategy's own examples
        stand_in.take_received()
        for exchange in replay.exchanges():
            ask, recorded = exchange.ask, exchange.reply
            stand_in.will_give(recorded)
            given, comment = await take_turn(session, structs.replace(ask, deadline_ms=ask.t + PATIENCE_MS))
            if comment:
                await hear_out(comment)
            mismatch = _compare(ask, stand_in.expected(briefing, ask), stand_in.take_received())
            if mismatch := mismatch or _compare_odds(ask, recorded, given):
                finding.mismatch = mismatch
                break
            finding.wrappers += in_briefing + len(WRAPPER.findall(ask.card))
            if recorded.error != NO_RECORDED_REPLY:
                exchange.reply = structs.replace(recorded, text=given.text, error=given.error)
    return finding
