"""A run on a recorded market: a fresh book, a virtual clock, and a real engine."""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from cachetools import LRUCache

from dexterm.core.events import Comment, Event, Line, Reply, Trade
from dexterm.core.machine import Core
from dexterm.core.records import Ask
from dexterm.engines.session import Session
from dexterm.engines.spending import usage
from dexterm.runner.recent import RecentLines
from dexterm.runner.turn import evidence_for, hear_out, said_again, take_turn
from dexterm.tape.timeline import Timeline

BREATHE_EVERY_STEPS = 1_024  # so that Ctrl-C is heard while no model is being waited for
# A question that makes way for a review is asked again, but here the model had already answered it.
ANSWERS_KEPT = 256

Sink = Callable[[Sequence[Line]], None]


async def backtest(
    core: Core, market: Iterable[Event], session: Session, sink: Sink, idle_sink: Sink | None = None
) -> None:
    """Give `sink` each event with its records. Cancelled, it still ends the run properly.

    Most trades cause nothing and touch no position. They come many at a time, to `idle_sink` if given.
    """
    timeline, recent, steps = Timeline(core), RecentLines(), 0
    idle: list[Trade] = []
    wants_evidence, answers = session.wants_evidence, LRUCache[str, Reply](ANSWERS_KEPT)

    def pass_on_idle() -> None:
        if idle:
            if wants_evidence:
                recent.note(idle)
            (idle_sink or sink)(idle)
            idle.clear()

    try:
        for event, records in timeline.play(_metered(market, session), idle=idle):
            steps += 1 + len(idle)
            pass_on_idle()
            if wants_evidence:
                recent.note((event,))
            sink((event, *records))
            for record in records:
                if type(record) is Ask and record.card in answers:
                    timeline.land(said_again(answers[record.card], record))
                elif type(record) is Ask:
                    reply = await _answer(timeline, session, record, recent)
                    if record.question and reply.error is None:
                        answers[record.card] = reply
            if steps >= BREATHE_EVERY_STEPS:
                steps = 0
                recent.keep_only(core.state.coins)
                await asyncio.sleep(0)
    except asyncio.CancelledError:
        _finish(timeline, sink)
        raise
    pass_on_idle()
    _finish(timeline, sink)


def _finish(timeline: Timeline, sink: Sink) -> None:
    for event, records in timeline.finish():
        sink((event, *records))


def _metered(market: Iterable[Event], session: Session) -> Iterable[Event]:
    """The market, led by what the day has already cost."""
    events = iter(market)
    if session.hosted and (first := next(events, None)):
        return chain([usage(session, first.t), first], events)
    return events


async def _answer(timeline: Timeline, session: Session, ask: Ask, recent: RecentLines) -> Reply:
    evidence = evidence_for(ask, timeline.core, recent.trades) if session.wants_evidence else None
    reply, comment = await take_turn(session, ask, evidence)
    # The money is spent by now. Timed with the replies, an earlier total could land after a later one.
    if session.hosted:
        timeline.land(usage(session, ask.t))
    timeline.land(reply)
    if comment and not timeline.core.state.queue:
        started = time.perf_counter()
        if text := await hear_out(comment):
            timeline.land(Comment(reply.t + round((time.perf_counter() - started) * 1000), ask.mint, text))
    return reply
