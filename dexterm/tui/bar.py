"""The top line: the screens, the state of the run, and the book's equity."""

from collections.abc import Iterator

from rich.text import Text

from dexterm.runner.messages import Status
from dexterm.tape.describe import sol_figure
from dexterm.tui.frame import WIDE, spread
from dexterm.tui.link import Connection
from dexterm.tui.words import ACCENT, BAD, DIM, GOOD, WARN, plain, profit

SCREENS = ("Coins", "Book", "Autotrade", "Review")


def _states(status: Status) -> Iterator[Text]:
    """The gravest first, since a narrow screen shows only one."""
    alarms = {"KILLED": status.killed, "DISK FULL": status.disk_full, "HALTED": status.book.today.halt}
    yield from (Text(f" {word} ", f"bold reverse {BAD}") for word, holds in alarms.items() if holds)
    warnings = {"NO FEED": status.gaps, "NO MODEL": status.awaits_model, "PAUSED": status.paused}
    yield from (Text(f" {word} ", f"bold reverse {WARN}") for word, holds in warnings.items() if holds)
    if status.running:
        yield Text(f"● {plain(status.strategy['name'])[:12]}", GOOD)
    else:
        yield Text("starting", WARN) if status.starting else Text("idle", DIM)
    if status.agent_paper:
        yield Text("agents on", WARN)


def top_line(link: Connection, current: str, waiting: int, width: int) -> Text:
    wide = width >= WIDE
    left = Text.assemble((" dexterm ", "bold") if wide else "")
    for number, name in enumerate(SCREENS, 1):
        badge = f" {waiting}!" if waiting and name == "Review" else ""
        if name == current:
            left.append(f" {number} {name}{badge} ", f"bold reverse {ACCENT}")
        else:
            left.append_text(Text.assemble((f" {number} ", ACCENT), name, (badge, f"bold {WARN}"), " "))
    if not link.picture.ready:
        return spread(left, Text("opening… ", DIM), width)
    status, book = link.picture.status, link.picture.status.book
    states, equity = (
        list(_states(status)),
        Text(f"{sol_figure(book.equity_lamports, 4 if wide else 2)} SOL", "bold"),
    )
    market = {"recorded": "recorded market", "owner": "live market", "attached": "live, attached"}[link.role]
    if wide:
        today = Text.assemble(profit(book.equity_lamports - book.today.opening_lamports), (" today", DIM))
        parts = [Text(f"paper · {market}", DIM), *states, equity, today]
    else:
        parts = [Text("tape" if link.market else "live", DIM), states[0], equity]
    return spread(left, Text("  ").join(parts) + " ", width)
