"""One coin's story on the screen, with the figures behind each step."""

from collections.abc import Iterator
from typing import Any

from dexterm.cli.output.screen import say
from dexterm.cli.output.story import Story
from dexterm.core.events import Line, Trade
from dexterm.core.records import Clamp, Fill
from dexterm.tape.describe import clock, counted, sol
from dexterm.tape.explain import CoinStory, GateReadings, Reading
from dexterm.tape.format import plain

INDENT = " " * 23


def _reading(reading: Reading, obstacle: str | None) -> str:
    value = "unknown" if reading.value is None else f"{reading.value:,.2f}".removesuffix(".00")
    bounds = (("at least", reading.least), ("at most", reading.most))
    wanted = ", ".join(f"{words} {bound:g}" for words, bound in bounds if bound is not None)
    if reading.value is None and reading.passes:
        wanted += "; this strategy allows an unknown fact"
    elif reading.value is not None and obstacle == f"unknown_{reading.fact}":
        wanted += "; missing trades leave it in doubt"
    return f"{'✓' if reading.passes else '✗'} {reading.fact:15}{value:>9}  ({wanted})"


def _figures(line: Line, entry_price: float | None) -> Iterator[str]:
    match line:
        case GateReadings():
            told = (each for each in line.readings if not (line.obstacle and each.passes))
            yield from (_reading(each, line.obstacle) for each in told)
        case Clamp():
            yield from (f"{cut.rule}: {sol(cut.before)} to {sol(cut.after)}" for cut in line.cuts)
        case Fill():
            yield f"{line.units:,} units, in a pool of {sol(line.pool.sol)}"
    if entry_price and isinstance(line, Trade | Fill):
        yield f"price {line.pool.price / entry_price - 1:+z.1%} since the first buy"


def say_coin(coin: CoinStory) -> None:
    say(f"{coin.mint}: {counted(coin.trades, 'trade')}", "bold")
    story, entry_price, units = Story(), None, 0
    for line in coin.finish():
        story.note(line)
        if type(line) is GateReadings:
            verdict = f"held back by {line.obstacle}" if line.obstacle else "passed"
            say(f"{clock(line.t)[11:]}  gates    {verdict}")
        else:
            story.tell(line)
        for figures in _figures(line, entry_price):
            say(INDENT + figures, "dim")
        if type(line) is Fill and line.side == "buy":
            entry_price = entry_price or line.pool.price
        if type(line) is Fill:
            units += line.units if line.side == "buy" else -line.units
            entry_price = entry_price if units else None
    say(f"It was {coin.outcome}.", "bold")


def coin_json(coin: CoinStory) -> dict[str, Any]:
    return {"mint": coin.mint, "trades": coin.trades, "outcome": coin.outcome, "lines": plain(coin.finish())}
