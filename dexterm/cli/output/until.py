"""How the core stood where `replay --until` stopped."""

from typing import Any

from dexterm.cli.output.screen import say, say_pairs
from dexterm.core.machine import Core
from dexterm.tape.describe import clock, counted, short, sol
from dexterm.tape.format import plain
from dexterm.tape.tally import unpriced_figures, unpriced_sentences


def status_json(core: Core) -> dict[str, Any]:
    state = core.state
    return {
        "t": state.now_ms,
        "equity_lamports": core.book.equity_lamports,
        **unpriced_figures(core.book),
        "coins": len(state.coins),
        **plain({"book": core.book, "orders": list(state.orders.values())}),
        **plain({name: getattr(state, name) for name in ("asked", "queue", "killed", "paused", "gaps")}),
    }


def say_state(core: Core) -> None:
    state, book, today = core.state, core.book, core.book.today
    switches = {"killed": state.killed, "paused": state.paused}
    stops = [name for name, on in switches.items() if on] + [f"{gap} feed lost" for gap in state.gaps]
    if today.halt:
        stops.append(today.halt)
    entries = counted(today.entries, "entry", "entries")
    pairs = [
        ("equity", f"{sol(book.equity_lamports)}, of which cash {sol(book.cash_lamports)}"),
        ("today", f"{entries}, {counted(today.sessions, 'session')}, {counted(today.turns, 'turn')}"),
        ("watching", counted(len(state.coins), "coin")),
        *(("unpriced", sentence) for sentence in unpriced_sentences(unpriced_figures(book))),
        *(("stopped by", stop) for stop in stops),
        *(
            ("holding", f"{short(mint)} cost {sol(held.cost_lamports)}, worth {sol(held.value_lamports)}")
            for mint, held in book.positions.items()
        ),
        *(
            ("order", f"{short(o.mint)} {o.side} ({o.reason}), waits for {o.waits_for}")
            for o in state.orders.values()
        ),
        *(("asked", f"{short(turn.mint)} {turn.phase} {turn.ordinal}") for turn in state.asked),
        *(("queued", f"{short(turn.mint)} {turn.phase}") for turn in state.queue),
    ]
    say(f"At {clock(state.now_ms)} UTC:", "bold")
    say_pairs(pairs)
