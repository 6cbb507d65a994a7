"""A run on a recorded market: a fresh book, a virtual clock, and a real engine."""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from cachetools import LRUCache

from dexterm.core.events import Comment, Event, Line, Reply, Trade
from dexterm.core.machine import Core
from dexterm.core.records import Ask, Record
from dexterm.engines.session import Session
from dexterm.engines.spending import usage
from dexterm.runner.recent import RecentLines
from dexterm.runner.turn import evidence_for, hear_out, said_again, take_turn
from dexterm.tape.timeline import MAX_IDLE, Timeline

# A question that makes way for a review is asked again, but here the model had already answered it.
ANSWERS_KEPT = 256

Sink = Callable[[Sequence[Line]], None]
Watch = Callable[[Sequence[Line], int], None]


async def backtest(
    core: Core, market: Iterable[Event], session: Session, sink: Sink, watch: Watch | None = None
) -> None:
    """Give `sink` the events and their records, many at a time. Cancelled, it still ends the run properly.

    Most trades cause nothing and touch no position. `watch` gets only their number, with all the other lines.
    """
    timeline, recent, unbreathed = Timeline(core), RecentLines(), 0
    waiting, watched = list[Line](), list[Line]()
    answers = LRUCache[str, Reply](ANSWERS_KEPT)

    def take(event: Event, records: Sequence[Record]) -> None:
        waiting.extend(lines := (event, *records))
        watched.extend(lines)

    def pass_on() -> int:
        lines, notable = waiting.copy(), watched.copy()
        waiting.clear()
        watched.clear()
        if session.wants_evidence:
            recent.note(line for line in lines if type(line) is Trade)
        sink(lines)
        if watch:
            watch(notable, len(lines) - len(notable))
        return len(lines)

    def finish() -> None:
        for step in timeline.finish():
            take(*step)

    try:
        for event, records in timeline.play(_metered(market, session), idle=waiting):
            take(event, records)
            for record in records:
                if type(record) is Ask and record.card in answers:
                    timeline.land(said_again(answers[record.card], record))
                elif type(record) is Ask:
                    unbreathed += pass_on()
                    reply = await _answer(timeline, session, record, recent)
                    if record.question and reply.error is None:
                        answers[record.card] = reply
            if unbreathed + len(waiting) >= MAX_IDLE:
                pass_on()
                unbreathed = 0
                recent.keep_only(core.state.coins)
                await asyncio.sleep(0)  # so that Ctrl-C is heard while no model is being waited for
        finish()
    except asyncio.CancelledError:
        finish()
        raise
    finally:
        if waiting:
            pass_on()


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
