"""Putting a wallet on a strategy's follow or avoid list, or taking it off, in the strategy's own file."""

import os
from pathlib import Path
from typing import Any, Literal, NamedTuple

import tomlkit

from dexterm.core.facts import FACTS
from dexterm.core.strategy import Strategy
from dexterm.errors import DextermError, UsageError
from dexterm.home.documents import read_text
from dexterm.home.strategies import find_strategy, read_strategy, save_edit
from dexterm.home.strategies.wallets import wallet_list
from dexterm.home.strategies.writing import fields, with_values

ListName = Literal["follow", "avoid"]


class Use(NamedTuple):
    """A setting that acts on a list. Without one, a list changes nothing."""

    words: str
    field: str
    value: int


USES: dict[ListName, tuple[Use, ...]] = {
    "follow": (
        Use("buys only coins that a followed wallet holds", "entry.min_followed", 1),
        Use("sells when a followed wallet sells", "exits.followed_sell", True),
        Use("tells its model to prefer their coins", "prefer.min_followed", 1),
    ),
    "avoid": (
        Use("buys no coin that an avoided wallet holds", "entry.max_avoided_pct", 0),
        Use("tells its model to shun their coins", "prefer.max_avoided_pct", 0),
    ),
}


class SavedList(NamedTuple):
    path: Path
    uses: dict[str, Any]  # the settings that act on the list now


def _fact_of(name: ListName) -> str:
    return next(fact.name for fact in FACTS.values() if fact.wallet_list == name)


def uses_of(strategy: Strategy, name: ListName) -> dict[str, Any]:
    fact, values = _fact_of(name), fields(strategy)
    found = {
        field: value for field, value in values.items() if field.endswith(f"_{fact}") and value is not None
    }
    if name == "follow" and strategy.exits.followed_sell:
        found["exits.followed_sell"] = True
    if fact in strategy.decision.facts:
        found["decision.facts"] = values["decision.facts"]
    return found


def list_of(strategy: Strategy, wallet: str) -> ListName | None:
    return next((name for name in USES if wallet in (getattr(strategy.wallets, name) or ())), None)


def add(strategy: str, wallet: str, name: ListName, use: Use | None) -> SavedList:
    """It leaves the other list. With no `use`, the strategy must act on this list already."""
    source = find_strategy(strategy)
    old, text = read_strategy(source), read_text(source)
    uses, present = uses_of(old, name), list_of(old, wallet)
    if not (use or uses):
        raise UsageError(f"{strategy} does not act on its {name} list yet.", "Choose how it should.")
    if use and use.field not in uses:
        _check_use(old, use)
        text = with_values(text, {use.field: use.value})
    if present and present != name:
        text = _without(text, source, old, wallet, present)
    if present != name:
        text = with_values(text, {f"wallets.{name}": [*_entries(text, source, name), wallet]})
    return _save(source, text, name)


def remove(strategy: str, wallet: str) -> SavedList:
    source = find_strategy(strategy)
    old = read_strategy(source)
    if (name := list_of(old, wallet)) is None:
        raise UsageError(f"That wallet is on neither of {strategy}'s lists.")
    return _save(source, _without(read_text(source), source, old, wallet, name), name)


def _check_use(strategy: Strategy, use: Use) -> None:
    if strategy.entry.venue == "dex" and not use.field.startswith("exits."):
        cause = f"{strategy.name} trades on a DEX, where it is not known who holds a coin."
        raise UsageError(cause, "Choose a strategy that trades on the launch curve.")
    if strategy.decision.by == "rules" and use.field.startswith("prefer."):
        raise UsageError(f"{strategy.name} enters by rules, and asks no model.", "Choose another use.")


def _entries(text: str, source: Path, name: ListName) -> list[Any]:
    """A list as it is written. A file of wallets stays a reference, and is never rewritten."""
    written = tomlkit.parse(text).unwrap().get("wallets", {}).get(name, [])
    if not isinstance(written, str):
        return list(written)
    is_a_file = os.path.isfile(source.parent / os.path.expanduser(written.strip()))  # noqa: PTH111, PTH113
    return [{"file": written}] if is_a_file else list(wallet_list(written, source.parent))


def _without(text: str, source: Path, old: Strategy, wallet: str, name: ListName) -> str:
    """The bounds on a list go with its last wallet, since they could never be met."""
    kept = [each for each in _entries(text, source, name) if str(each).strip() != wallet]
    for entry in kept:
        if isinstance(entry, dict) and wallet in wallet_list([entry], source.parent):
            raise DextermError(
                f"That wallet is in {entry['file']}, which is your own file.", "Remove it there."
            )
    bounds = [field for field in uses_of(old, name) if field.startswith(("entry.", "prefer.")) and not kept]
    return with_values(text, {f"wallets.{name}": kept or None, **dict.fromkeys(bounds)})


def _save(source: Path, text: str, name: ListName) -> SavedList:
    target, new = save_edit(source, text)
    return SavedList(target, uses_of(new, name))
