"""A simulated market heard through real sockets that close, as fast as it can be played."""

from bisect import bisect_left
from random import Random

from msgspec import structs

from dexterm.core.events import Gap, Hole
from dexterm.home.strategies import load_strategy
from dexterm_fakes.market import FakeMarket
from dexterm_fakes.market.chain import is_streamed
from tests.market.scene import running, until
from tests.scripted import run

# A full book asks about nothing, which would count the luck of its timing and not what was heard.
NO_CAPS = {
    "max_positions": 10**3,
    "max_exposure_sol": 10**3,
    "max_entries_per_day": 10**6,
    "max_daily_loss_sol": 10**6,
    "max_drawdown_pct": 100,
    "max_loss_streak": 10**6,
}


def scalped(events):
    """The coins that `scalp` asked about, and how many it bought, when every answer is to enter."""
    strategy = load_strategy("scalp").model_dump() | {"caps": NO_CAPS, "bankroll_sol": 1_000}
    done = run(events, runner={"max_sessions_per_day": 10**6, "max_turns_per_day": 10**6}, **strategy)
    return {ask.mint for ask in done.asks if ask.phase == "candidate"}, len(done.buys)


async def heard_through_drops(lines, reconnect_ms=None, seed=0):
    """The feed's events, at the market's own times. With no `reconnect_ms` the socket holds.

    Each socket lasts 10 to 30 s, and the lines of the next `reconnect_ms` are played to nobody.
    """
    lines = list(filter(is_streamed, lines))
    times, random, events = [line["t"] for line in lines], Random(seed), []
    with FakeMarket(noise=0) as market:
        async with running(market.urls, lasted_s=0, profiles_s=3_600, silence_s=600, late_s=600) as heard:
            await until(lambda: market.subscribers)
            opened_ms = times[0]
            while opened_ms <= times[-1]:
                closed_ms = opened_ms + random.randrange(10_000, 30_000)
                sent = lines[bisect_left(times, opened_ms) : bisect_left(times, closed_ms)]
                events += await _hear(market, heard, sent)
                opened_ms = closed_ms + (reconnect_ms or 0)
                if reconnect_ms is not None:
                    missed = lines[bisect_left(times, closed_ms) : bisect_left(times, opened_ms)]
                    lost, back = await _miss(market, heard, missed)
                    events += [structs.replace(lost, t=closed_ms), structs.replace(back, t=opened_ms)]
    return events


def _is_line(event):
    return type(event) is not Hole


async def _hear(market, heard, lines):
    heard.clear()
    market.push(*lines)
    await until(lambda: sum(map(_is_line, heard)) == len(lines))
    events, place = [], 0
    for event in heard:
        events.append(structs.replace(event, t=lines[place]["t"]))  # a hole has the time of the next trade
        place += _is_line(event)
    return events


async def _miss(market, heard, lines):
    heard.clear()
    market.fault("stream", "refuse")
    lost = await heard.next(Gap, open=True)
    market.push(*lines)
    market.heal()
    return lost, await heard.next(Gap, open=False)
