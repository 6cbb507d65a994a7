"""Coins that the user, or a model, wants to keep an eye on. Being listed trades nothing."""

import re

from pydantic import field_validator

from dexterm.core.events import BASE58_ADDRESS
from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.home.documents import check
from dexterm.home.stored_list import Author, Item, StoredList

MAX_COINS = 100


class Watched(Item):
    mint: str

    @field_validator("mint")
    @classmethod
    def _is_address(cls, mint: str) -> str:
        if not re.match(BASE58_ADDRESS, mint):
            raise ValueError("must be a base58 address")
        return mint


_STORED = StoredList("watchlist.json", Watched, MAX_COINS, "Take a coin off it first.")


def watched() -> list[Watched]:
    return _STORED.read()


def watch(mint: str, note: Untrusted = NO_TEXT, by: Author = "model") -> Watched:
    """Add a coin, or renew its note. A model never writes over the user's own entry."""
    new = check(Watched, {"mint": mint, "note": note, "by": by}, "The coin")
    with _STORED.changing() as coins:
        old = next((coin for coin in coins if coin.mint == mint), None)
        if old and (old.by, by) == ("user", "model"):
            return old
        coins[:] = [*(coin for coin in coins if coin is not old), new]
    return new


def unwatch(mint: str, by: Author = "model") -> bool:
    """Whether the coin was taken off. A model may take off only what a model put on."""
    with _STORED.changing() as coins:
        before = len(coins)
        coins[:] = [coin for coin in coins if coin.mint != mint or (coin.by, by) == ("user", "model")]
    return len(coins) < before
