"""A tape's lines in words. All that comes back is one line of plain text, never markup."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

from dexterm.core import decision, events, records
from dexterm.core.firewall import Untrusted
from dexterm.core.pool import LAMPORTS_PER_SOL

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def sol(lamports: int, *, signed: bool = False) -> str:
    return f"{Decimal(lamports) / LAMPORTS_PER_SOL:{'+' if signed else ''},.4f} SOL"


def clock(t: int) -> str:
    return f"{_EPOCH + timedelta(milliseconds=t):%Y-%m-%d %H:%M:%S.%f}"[:-3]


def short(mint: str) -> str:
    return f"{mint[:4]}…{mint[-4:]}"


def _reply(reply: events.Reply) -> str:
    if reply.error is not None:
        return f"no answer after {reply.latency_ms:,} ms: {reply.error}"
    comment, decided = decision.split(reply.text.raw)
    return f"{decided or 'no decision'} in {reply.latency_ms:,} ms  {comment}"


def _words(line: events.Line) -> str:
    match line:
        case events.Listing():
            return f"{line.name.shown(48)} ({line.symbol.shown(16)}){' launched' * line.launch}"
        case events.Trade():
            size = f" {sol(line.lamports)}" if line.lamports is not None else ""
            return f"{line.side or 'quote'}{size}, pool {sol(line.sol)}"
        case events.Reply():
            return _reply(line)
        case events.Comment():
            return line.text.raw
        case events.Gap(open=True):
            return f"the {line.venue} feed was lost{f': {line.cause}' * bool(line.cause)}"
        case events.Gap():
            return f"the {line.venue} feed is back"
        case events.Control():
            return line.action
        case events.Tap():
            return f"{'approved' if line.approved else 'declined'} order {line.order}"
        case events.Arm(mandate=terms):
            return f"mandate {terms.id} ({terms.tier}): {sol(terms.total_lamports)} in all"
        case records.Ask():
            return f"{line.phase} {line.ordinal}: {line.card}"
        case records.Clamp():
            by = ", ".join(cut.rule for cut in line.cuts)
            return (
                f"{sol(line.asked)} cut to {sol(line.lamports)} by {by}"
                if by
                else f"{sol(line.asked)} allowed"
            )
        case records.Refusal():
            failed = "no decision, " * (line.stage == "reply")
            return f"{failed}{line.reason} ({line.detail or f'at the {line.stage}'})"
        case records.Fill(side="buy"):
            return f"bought for {sol(line.lamports)}, fees {sol(line.fee_lamports)}"
        case records.Fill():
            return f"sold for {sol(line.lamports)} ({line.reason}), {sol(line.profit_lamports, signed=True)}"
    fields = ((name, getattr(line, name)) for name in line.__struct_fields__ if name not in ("t", "mint"))
    return ", ".join(
        f"{name.removesuffix('_lamports')} {sol(value) if name.endswith('lamports') else value}"
        for name, value in fields
        if value not in (None, "")
    )


def describe(line: events.Line) -> str:
    return Untrusted(_words(line)).shown(400)
