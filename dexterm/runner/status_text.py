"""A Status in words, for the terminal and for Telegram alike."""

from dexterm.core.book import Position
from dexterm.runner.messages import Status
from dexterm.tape.describe import clock, short, sol
from dexterm.tape.tally import unpriced_figures, unpriced_sentences


def activity(status: Status) -> str:
    if status.pid is None:
        return "no runner" + ("; nothing minds the exits" if status.book.positions else "")
    if status.starting:
        return "starting, once its model has read the briefing"
    if not status.running:
        return f"idle, with the caps and exits of {status.strategy['name']}"
    by_agent = ", started by an agent" if status.trader == "agent" else ""
    return f"{status.strategy['name']} with {status.model or status.agent}{by_agent}"


def entries(status: Status) -> str:
    halt = status.book.today.halt
    stops = {
        "the kill switch": status.killed,
        "a pause": status.paused,
        "a model that is not ready": status.awaits_model,
        "a full disk": status.disk_full,
        f"{halt}, this UTC day": halt,
        f"a gap in the {' and '.join(status.gaps)} feed": status.gaps and not status.disk_full,
    }
    if causes := [cause for cause, holds in stops.items() if holds]:
        return "stopped by " + " and ".join(causes)
    return "each needs a tap" if status.needs_approval else "allowed"


def money(status: Status) -> str:
    book = status.book
    held = f"{sol(book.equity_lamports)}, {len(book.positions)} open"
    return ". ".join([held, *unpriced_sentences(unpriced_figures(book))])


def overview(status: Status) -> list[tuple[str, str]]:
    book, today, caps = status.book, status.book.today, status.caps
    unrealised = book.unrealised_lamports
    used = [
        f"{today.entries}/{status.strategy['caps']['max_entries_per_day']} entries",
        f"{today.sessions}/{caps['max_sessions_per_day']} sessions",
        f"{today.turns}/{caps['max_turns_per_day']} turns",
        f"${status.spent_usd:.2f}/${caps['max_usd_per_day']:.2f}",
    ]
    profit = f"{sol(book.realised_lamports, signed=True)} realised, {sol(unrealised, signed=True)} unrealised"
    pairs = [
        ("run", activity(status)),
        ("entries", entries(status)),
        ("equity", money(status)),
        ("cash", sol(book.cash_lamports)),
        ("profit", profit),
        ("today", ", ".join(used)),
    ]
    if status.pid is not None:
        waiting = f"{len(status.asked)} with the model, {len(status.queue)} queued"
        pairs.append(("coins", f"{status.coins:,} followed, {waiting}"))
    if status.orders:
        pending = (f"{order.side} {short(order.mint)} awaits {order.waits_for}" for order in status.orders)
        pairs.append(("orders", ", ".join(pending)))
    if mandate := book.mandate:
        spent = f"{sol(book.mandate_spent_lamports)} of {sol(mandate.total_lamports)} spent"
        until = (
            f"{'until' if mandate.expires_ms > status.now_ms else 'expired'} {clock(mandate.expires_ms)[:16]}"
        )
        pairs.append(("mandate", f"{mandate.id} ({mandate.tier}), {spent}, {until} UTC"))
    if mandate or status.agent_paper:
        pairs.append(("agents", f"paper trading is {'on' if status.agent_paper else 'off'}"))
    return pairs


HOLDING_HEADINGS = ["coin", "mint", "cost", "worth", "gain", "held"]


def holding(position: Position, now_ms: int) -> list[str]:
    cost, worth = position.cost_lamports, position.value_lamports
    minutes, seconds = divmod(max(0, now_ms - position.opened_ms) // 1000, 60)
    gain = f"{(worth - cost) / max(1, cost):+z.1%}"
    if position.unpriced:
        gain = "no price"
    name = position.name.shown(20) or "?"
    if position.mayhem:
        name += " (mayhem)"
    return [name, short(position.mint), sol(cost), sol(worth), gain, f"{minutes}m {seconds:02}s"]
