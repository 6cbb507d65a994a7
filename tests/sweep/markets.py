"""Simulated markets for sweeps, held in memory."""

from random import Random

import msgspec
from msgspec import structs

from dexterm.core.events import Gap, Hole, Listing, Lookup, MarketEvent, Trade, Unpriced
from dexterm.core.firewall import Untrusted
from dexterm.tape.format import Header, decoder
from dexterm.tape.market import Market
from dexterm.tape.silence import with_gaps
from dexterm.tape.write import write_tape
from dexterm_fakes.market.simulator import simulate
from dexterm_fakes.market.traits import TRAITS

MINUTE_MS = 60_000
MIDNIGHT_MS = 1_767_312_000_000

# No cap ends a day early, so that every coin that passes the gates is tried.
UNCAPPED = """
name = "open"
bankroll_sol = 1000
[entry]
min_age_s = 1
max_age_s = 30
[caps]
max_trade_sol = 0.1
max_exposure_sol = 100
max_positions = 1000
max_entries_per_day = 100000
max_daily_loss_sol = 1000
max_drawdown_pct = 100
max_loss_streak = 100000
[exits]
time_stop_s = 60
"""


def simulated(seed, duration_s, **options):
    decode = decoder(MarketEvent).decode
    return [decode(msgspec.json.encode(line)) for line in simulate(seed, duration_s, **options)]


def as_market(events):
    trades = [event for event in events if type(event) is Trade]
    return Market("Simulated", len(trades), len({trade.mint for trade in trades}), lambda: events)


def as_tape(path, events):
    write_tape(path, Header(holds="market", about="Simulated"), events)
    return path


def _mishaps(random, event):
    """What may follow an event in a real recording."""
    t, mint = event.t, event.mint
    return random.choice(
        [
            [
                Lookup(
                    t, mint, momentum_pct=random.uniform(-20, 90), holders=random.randrange(40), buy_ratio=2
                )
            ],
            [Listing(t, mint, Untrusted(random.choice(["Otter", "Tax", "Plum"])))],
            [Listing(t, mint, born_ms=t - random.choice([0, 20_000, 900_000]))],
            [Listing(t, mint, mayhem=True)],
            [Hole(t, mint, random.choice(["buy", "sell"]), 10**12)],
            [Unpriced(t, mint)],
            [Gap(t, "curve", True), Gap(t, "curve", False)],
            [Trade(t, mint, 400 * 10**9, 10**14)],
        ]
    )


def rough(seed):
    """Over midnight, with ties on the minute, silences, coins that are forgotten and return, and mishaps."""
    random = Random(seed)
    start_ms = MIDNIGHT_MS - random.choice([1, 2, 40]) * MINUTE_MS
    grain_ms = random.choice([1, 1, 1_000, 20_000])
    events, delay_ms, asleep = [], 0, {}
    for event in simulated(seed, 120, start_ms=start_ms, launches_per_min=12, pairs=1, traits=TRAITS):
        if random.random() < 0.003:
            delay_ms += random.choice([2, 11, 35, 1_500]) * MINUTE_MS
        if random.random() < 0.01:
            asleep[event.mint] = asleep.get(event.mint, 0) + random.choice([3, 31, 45]) * MINUTE_MS
        moved = structs.replace(
            event, t=(event.t + delay_ms + asleep.get(event.mint, 0)) // grain_ms * grain_ms
        )
        events.append(moved)
        if random.random() < 0.04:
            events += _mishaps(random, moved)
    return list(with_gaps(sorted(events, key=lambda event: event.t)))
