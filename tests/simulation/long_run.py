"""A long run on a simulated market, in which the model asks for too much just once, near the end."""

from itertools import islice

import msgspec

from dexterm.core.events import Event
from dexterm.core.records import Ask
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps
from dexterm.home.strategies import load_strategy
from dexterm.runner.turn import reply_to
from dexterm.tape.format import decoder, run_header
from dexterm.tape.timeline import Timeline
from dexterm.tape.write import write_tape
from dexterm_fakes.market import simulate
from tests.scripted import HOLD, says


def write_long_run(path, events):
    caps = RunnerCaps(max_sessions_per_day=10**6, max_turns_per_day=10**6)
    header = run_header(Rules(load_strategy("scalp"), caps), "scripted", None, about="A simulated market.")
    lines = islice(simulate(seed=1, duration_s=float("inf")), events)
    market = map(decoder(Event).decode, map(msgspec.json.encode, lines))
    write_tape(path, header, _lines(Timeline(header.core()), market, greedy_after=events * 0.9))
    return path


def _lines(timeline, market, greedy_after):
    candidates = 0
    for number, (event, records) in enumerate(timeline.play(market)):
        yield from (event, *records)
        for ask in (record for record in records if type(record) is Ask):
            candidates += ask.phase == "candidate"
            text, _ = says("enter", size_pct=1) if candidates % 20 == 0 else says("skip")
            if ask.phase == "position":
                text, _ = HOLD
            elif number > greedy_after:
                (text, _), greedy_after = says("enter", size_pct=100), float("inf")
            timeline.land(reply_to(ask, 900, 0.0, text))
    for event, records in timeline.finish():
        yield from (event, *records)
