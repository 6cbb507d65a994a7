"""dexterm mandate"""

import asyncio

from dexterm.cli.output.screen import AsJson, say, say_json, say_pairs
from dexterm.cli.terminal import confirm, require_terminal
from dexterm.core.firewall import Untrusted
from dexterm.runner import mandates
from dexterm.runner.client import Client
from dexterm.runner.messages import Status
from dexterm.tape.describe import exact_sol
from dexterm.tape.format import plain


def draft(
    *,
    total_sol: str,
    trade_sol: str,
    coin_sol: str,
    daily_loss_sol: str,
    hours: float = 24,
    tier: mandates.Tier = "approve",
    note: str = "",
    as_json: AsJson = False,
) -> None:
    """Write a mandate. It allows nothing until you arm it.

    Parameters
    ----------
    total_sol
        All that the agent may spend on buys. Sales do not give it back.
    trade_sol
        The most in one buy.
    coin_sol
        The most held in one coin.
    daily_loss_sol
        The book's loss in a UTC day at which the agent's buys stop.
    hours
        How long it lasts, from arming.
    tier
        approve: you approve each buy. alone: the agent acts alone within the caps.
    """
    new = mandates.draft(
        total_sol=total_sol,
        trade_sol=trade_sol,
        coin_sol=coin_sol,
        daily_loss_sol=daily_loss_sol,
        hours=hours,
        tier=tier,
        note=Untrusted(note),
        by="user",
    )
    if as_json:
        say_json(new.model_dump(mode="json"))
    else:
        _say_draft(new)
        say(f"Arm it:  dexterm mandate arm {new.id}")


def list_(*, as_json: AsJson = False) -> None:
    """List the armed mandate and the drafts."""
    status, drafts = asyncio.run(Client().book_status()), mandates.drafts()
    armed, spent = status.book.mandate, status.book.mandate_spent_lamports
    expired = armed is not None and armed.expires_ms <= status.now_ms
    if as_json:
        in_force = plain(armed) | {"spent_lamports": spent, "expired": expired} if armed else None
        kept = [each.model_dump(mode="json") for each in drafts]
        say_json({"armed": in_force, "agent_paper": status.agent_paper, "drafts": kept})
        return
    if armed:
        say(f"{armed.id}  {'expired' if expired else 'armed'}", "bold")
        left = f"{max(0, armed.expires_ms - status.now_ms) / 3_600_000:.3g} h"
        say_pairs([*mandates.limits(armed), ("spent", exact_sol(spent)), ("time left", left)])
        _say_switch(status)
    else:
        say("No mandate is armed.")
    for each in drafts:
        say()
        _say_draft(each)


def arm(id: str, /) -> None:
    """Arm a draft, at a terminal. It replaces any mandate that is armed."""
    action = "Arming a mandate"
    require_terminal(action)
    shown, before = mandates.find_draft(id), asyncio.run(Client().book_status())
    _say_draft(shown)
    if before.book.mandate:
        say(f"It replaces mandate {before.book.mandate.id}.", "yellow")
    confirm(action, "ARM")
    asyncio.run(mandates.arm(shown, Client()))
    say(f"Armed {shown.id}. End it early:  dexterm mandate revoke")
    _say_switch(before)


def revoke(id: str | None = None, /) -> None:
    """Revoke the armed mandate or, given a draft's id, drop that draft."""
    armed = asyncio.run(Client().book()).mandate
    if armed and id in (None, armed.id):
        asyncio.run(Client().control("revoke"))
        say(f"Revoked {armed.id}. Open positions stay, under their exits.")
    elif id:
        mandates.discard(mandates.find_draft(id).id)
        say(f"Dropped draft {id}.")
    else:
        say("No mandate is armed.")


def _say_draft(draft: mandates.Draft) -> None:
    say(f"{draft.id}  draft, by {'you' if draft.by == 'user' else 'a model'}", "bold")
    note = [("note", f'"{draft.note.shown(400)}"')] if draft.note else []
    say_pairs([*draft.terms, *note])


def _say_switch(status: Status) -> None:
    if not status.agent_paper:
        say("Agent paper trading is off. Start the book's owner with --agent-paper to turn it on.", "dim")
