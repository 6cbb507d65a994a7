"""A tape's lines in words. All that comes back is one line of plain text, never markup."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from math import floor, log10
from typing import cast

from dexterm.core import events, records
from dexterm.core.firewall import Untrusted
from dexterm.core.pool import LAMPORTS_PER_SOL

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def sol_figure(lamports: int, digits: int = 4, *, signed: bool = False) -> str:
    """For a column or a chart whose heading gives the unit."""
    return f"{Decimal(lamports) / LAMPORTS_PER_SOL:{'+' if signed else ''},.{digits}f}"


def sol(lamports: int, *, signed: bool = False) -> str:
    return f"{sol_figure(lamports, signed=signed)} SOL"


def exact_sol(lamports: int) -> str:
    """For a figure that the user agrees to, and so must not be rounded."""
    return f"{Decimal(lamports) / LAMPORTS_PER_SOL:f} SOL"


def share(probability: float, least_digits: int = 2) -> str:
    """With more digits near 0 and 1, where a small model's answers and its cut may all lie."""
    edge = min(probability, 1 - probability)
    digits = 1 - floor(log10(edge)) if edge else 0
    return f"{probability:.{min(max(digits, least_digits), 8)}f}"


def shares_apart(one: float, other: float) -> tuple[str, str]:
    """With enough digits that a near miss does not read as a tie."""
    digits = 2
    while digits < 8 and one != other and float(share(one, digits)) == float(share(other, digits)):
        digits += 1
    return share(one, digits), share(other, digits)


def clock(t: int) -> str:
    return f"{_EPOCH + timedelta(milliseconds=t):%Y-%m-%d %H:%M:%S.%f}"[:-3]


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def question_outcomes(counts: dict[str, int]) -> str:
    return f"{counted(counts['reused'], 'answer')} reused, {counted(counts['kept_out'], 'coin')} kept out"


def short(mint: str) -> str:
    return f"{mint[:4]}…{mint[-4:]}"


def _reply(reply: events.Reply) -> str:
    from dexterm.core.decision import split  # which loads pydantic

    if reply.error is not None:
        return f"no answer after {reply.latency_ms:,} ms: {reply.error}"
    if reply.phase == "question":
        odds = "" if reply.p_yes is None else f", yes at {share(reply.p_yes)}"
        return f"answered {reply.text.shown(200) or 'nothing'} in {reply.latency_ms:,} ms{odds}"
    comment, decided = split(reply.text.raw)
    odds = ""
    if reply.p_yes is not None and reply.cut is not None:
        odds = ", enter at {} against a cut of {}".format(*shares_apart(reply.p_yes, reply.cut))
    return f"{decided or 'no decision'} in {reply.latency_ms:,} ms{odds}  {comment}"


_CONTROLS: dict[events.Action, str] = {
    "kill": "the kill switch was thrown",
    "release": "the kill switch was released",
    "pause": "entries were paused",
    "resume": "entries were resumed",
    "flatten": "every position is to be sold, and entries were paused",
    "agent_on": "agent paper trading was turned on",
    "agent_off": "agent paper trading was turned off",
    "revoke": "the mandate was revoked",
}
_LOOKED_UP = {
    "momentum_pct": "price {:+z.0f}%",
    "buy_ratio": "{:.1f} buys a sell",
    "holders": "{:,} holders",
    "top10_pct": "the top ten hold {:.0f}%",
    "creator_pct": "its creator holds {:.0f}%",
    "authorities": "{} live authorities",
}


def _lookup(lookup: events.Lookup) -> str:
    found = ((form, getattr(lookup, fact)) for fact, form in _LOOKED_UP.items())
    return ", ".join(form.format(value) for form, value in found if value is not None) or "nothing was found"


def _market(event: events.MarketEvent) -> str:
    match event:
        case events.Listing():
            return _listing(event)
        case events.Trade():
            size = f" {sol(event.lamports)}" if event.lamports is not None else ""
            return f"{event.side or 'quote'}{size}, pool {sol(event.sol)}"
        case events.Hole():
            moved = "bought" if event.side == "buy" else "sold"
            return f"trades that {moved} {event.units / 10**6:,.0f} tokens are missing"
        case events.Lookup():
            return _lookup(event)
        case events.Migration():
            return "its curve is complete, and it cannot trade until its DEX pool is quoted"
        case events.Unpriced():
            return f"it has no price any more{f': {event.cause}' if event.cause else ''}"
        case events.Gap() if event.open:
            return f"the {event.venue} feed was lost{f': {event.cause}' if event.cause else ''}"
        case events.Gap():
            return f"the {event.venue} feed is back"


def _event(event: events.Event) -> str:
    match event:
        case events.Reply():
            return _reply(event)
        case events.Comment():
            return event.text.raw
        case events.Usage():
            plan = f", and {event.plan_used_pct}% of the plan is used" if event.plan_used_pct else ""
            return f"hosted models have cost ${event.spent_usd:.4f} today{plan}"
        case events.Control():
            return _CONTROLS[event.action]
        case events.Arm(mandate=terms):
            return f"mandate {terms.id} ({terms.tier}): {sol(terms.total_lamports)} in all"
        case events.Request(finishes=str(reason)):
            return f"the last run's sale goes ahead ({reason})"
        case events.Request():
            wish = f"buy for {sol(event.lamports)}" if event.side == "buy" else f"sell {event.sell_pct}%"
            return f"the {event.by} asked to {wish}"
        case events.Tap():
            return f"{'approved' if event.approved else 'declined'} order {event.order}"
        case events.Tick():
            return "a timer came due"
        case events.End():
            return "the run ended"
    return _market(event)


def _listing(listing: events.Listing) -> str:
    told = listing.name.shown(48) or "no name"
    if listing.symbol:
        told += f" ({listing.symbol.shown(16)})"
    if listing.launch:
        told += " launched"
    if listing.mayhem:
        told += ", a mayhem coin"
    if listing.description:
        told += f", described as: {listing.description.shown(120)}"
    return told


def _screening(found: records.Screening) -> str:
    outcome = "let it through" if found.passed else "keeps it out"
    confidence, needed = shares_apart(found.confidence, found.min_confidence)
    figures = f"confidence {confidence}, and {needed} is needed"
    reused = " (the same text was asked about before)" if found.reused else ""
    return f"question {found.question} {outcome}: {figures}{reused}"


def _record(record: records.Record) -> str:
    match record:
        case records.Ask():
            return f"{record.phase} {record.question or record.ordinal}: {record.card}"
        case records.Screening():
            return _screening(record)
        case records.Withdrawal():
            return "its question made way for a position's review"
        case records.Decision():
            return f"chose to {record.action}{', and the stop moved up' if record.stop_price else ''}"
        case records.Trigger():
            seller = "its creator" if record.reason == "creator_sell" else "a followed wallet"
            return f"{seller} sold, so the position is to be sold"
        case records.Add():
            return f"the price reached {record.at_pct:+}% from the first buy, where the strategy adds"
        case records.Clamp() if record.cuts:
            by = ", ".join(cut.rule for cut in record.cuts)
            return f"{sol(record.asked)} cut to {sol(record.lamports)} by {by}"
        case records.Clamp():
            return f"{sol(record.asked)} allowed"
        case records.Approval():
            wait_s = (record.expires_ms - record.t) // 1000
            return f"a buy for {sol(record.lamports)} waits up to {wait_s:,} s for a tap"
        case records.Refusal(stage="reentry"):
            return f"not entered again: {record.reason}"
        case records.Refusal():
            failed = "no decision, " if record.stage == "reply" else ""
            return f"{failed}{record.reason} ({record.detail or f'at the {record.stage}'})"
        case records.Fill() if record.side == "buy":
            bought = "bought more" if record.reason == "add" else "bought"
            return f"{bought} for {sol(record.lamports)}, fees {sol(record.fee_lamports)}"
        case records.Fill():
            profit = sol(record.profit_lamports, signed=True)
            return f"sold for {sol(record.lamports)} ({record.reason}), {profit}"
        case records.Halt():
            return f"{record.reason} was reached: no more entries this UTC day"
        case records.Day():
            return f"{clock(record.t)[:10]} opened with {sol(record.equity_lamports)}"
        case records.Balance():
            held = f"{sol(record.cash_lamports)} in cash and {record.positions} open"
            return f"closed with {sol(record.equity_lamports)}: {held}"


def describe(line: events.Line) -> str:
    words = _record(line) if isinstance(line, records.Record) else _event(cast(events.Event, line))
    return Untrusted(words).shown(400)
