"""Drafts of mandates. A draft allows nothing; an armed one is in the book, and the core enforces it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from dexterm.core.events import Mandate
from dexterm.core.pool import lamports
from dexterm.core.strategy import Sol
from dexterm.errors import UsageError
from dexterm.home.documents import check
from dexterm.home.stored_list import Item, StoredList
from dexterm.runner.client import Client
from dexterm.tape.describe import exact_sol

Tier = Literal["approve", "alone"]

MAX_DRAFTS = 20
MAX_HOURS = 30 * 24
TIERS: dict[Tier, str] = {
    "approve": "you approve each of the agent's buys",
    "alone": "the agent acts alone within the caps",
}


def limits(mandate: Mandate) -> list[tuple[str, str]]:
    return [
        ("tier", f"{mandate.tier}: {TIERS[mandate.tier]}"),
        ("in total", exact_sol(mandate.total_lamports)),
        ("a trade", exact_sol(mandate.trade_lamports)),
        ("a coin", exact_sol(mandate.coin_lamports)),
        ("a day's loss", exact_sol(mandate.daily_loss_lamports)),
    ]


class Draft(Item):
    tier: Tier = "approve"
    total_sol: Sol
    trade_sol: Sol
    coin_sol: Sol
    daily_loss_sol: Sol
    hours: Annotated[float, Field(gt=0, le=MAX_HOURS)] = 24  # counted from arming

    @model_validator(mode="after")
    def _caps_nest(self) -> Self:
        if not self.trade_sol <= self.coin_sol <= self.total_sol:
            raise ValueError("trade_sol may not pass coin_sol, nor coin_sol total_sol")
        return self

    @property
    def terms(self) -> list[tuple[str, str]]:
        return [*limits(self.mandate(now_ms=0)), ("lasts", f"{self.hours:g} h from arming")]

    def mandate(self, now_ms: int) -> Mandate:
        caps = map(lamports, (self.total_sol, self.trade_sol, self.coin_sol, self.daily_loss_sol))
        total, trade, coin, daily_loss = caps
        return Mandate(
            self.id, self.tier, total, trade, coin, daily_loss, now_ms + round(self.hours * 3_600_000)
        )


_STORED = StoredList("mandates.json", Draft, MAX_DRAFTS, "Drop one:  dexterm mandate revoke ID")


def draft(**terms: object) -> Draft:
    """Keep a draft. `terms` are the fields of Draft, as a person or a model gave them."""
    new = check(Draft, terms, "The mandate")
    with _STORED.changing() as kept:
        kept.append(new)
    return new


def drafts() -> list[Draft]:
    return _STORED.read()


def find_draft(id: str) -> Draft:
    for each in drafts():
        if each.id == id:
            return each
    raise UsageError("There is no draft with that id.", "See them:  dexterm mandate list")


def discard(id: str) -> None:
    with _STORED.changing() as kept:
        kept[:] = [each for each in kept if each.id != id]


async def arm(shown: Draft, client: Client) -> Mandate:
    """Arm the very terms that the user saw and agreed to, whatever the file holds by now."""
    mandate = shown.mandate((await client.book_status()).now_ms)
    await client.arm(mandate)
    discard(shown.id)
    return mandate
