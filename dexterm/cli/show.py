"""dexterm tape show"""

from pathlib import Path

from dexterm.cli.screen import AsJson, say, say_json
from dexterm.cli.story import Story, say_summary
from dexterm.core.events import MarketEvent, Tick
from dexterm.tape.format import plain
from dexterm.tape.read import Tape
from dexterm.tape.tally import Tally


def show(tape: Path, /, *, market: bool = False, as_json: AsJson = False) -> None:
    """Print what happened on a tape.

    Parameters
    ----------
    tape
        The tape to read.
    market
        Print the trades too.
    """
    opened, story, tally = Tape(tape), Story(), Tally()
    header, kept = opened.header, []
    for line in opened:
        story.note(line)
        tally.add(line)
        if header.book:
            header.book.apply(line)
        if market or not isinstance(line, MarketEvent | Tick):
            kept.append(plain(line)) if as_json else story.tell(line)
    summary = tally.summary(header.book) if header.book else {"trades": tally.trades}
    if as_json:
        about = {"holds": header.holds, "agent": header.agent, "model": header.model}
        return say_json(about | {"condition": opened.condition} | summary | {"lines": kept})
    say(f"\n{tape}: a {header.holds}, {opened.condition}. {header.about}", "bold")
    return (
        say_summary(summary, header.agent, header.model) if header.book else say(f"  {tally.trades:,} trades")
    )
