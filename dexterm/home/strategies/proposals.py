"""Edits to a strategy that a model has proposed. Code grades each, and only the user applies it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError

from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.core.strategy import AddStep, Rung, Strategy
from dexterm.errors import DextermError, UsageError
from dexterm.home.documents import check, read_text
from dexterm.home.stored_list import Author, Item, StoredList
from dexterm.home.strategies import find_strategy, load_for_a_model, save_edit
from dexterm.home.strategies.grading import Change, Grade, compare
from dexterm.home.strategies.writing import cuts, fields, place_of, with_values

MAX_PROPOSALS = 50
# Notes and a question's words go into every later prompt, and steer it in ways that no code can grade.
# Whom to follow or avoid is the user's knowledge, and in a strategy's file a list may be a path.
_THE_USERS_OWN = ("name", "notes", "questions", "wallets")
EDITABLE = [
    field for field in fields(Strategy.model_construct()) if field.partition(".")[0] not in _THE_USERS_OWN
]

_Word = Annotated[str, Field(max_length=24)]
_Ladder = Annotated[list[Rung] | list[AddStep], Field(max_length=10)]


class Proposal(Item):
    strategy: str
    edits: dict[str, bool | int | float | _Word | _Ladder | None]  # by dotted field; None lifts a bound


@dataclass(frozen=True)
class Review:
    """A proposal, graded against its strategy as that is now. With a `problem` it can only be rejected."""

    proposal: Proposal
    changes: tuple[Change, ...] = ()
    problem: str = ""

    @property
    def grade(self) -> Grade:
        is_tighter = self.changes and all(change.grade == "tighter" for change in self.changes)
        return "tighter" if is_tighter else "looser"


_STORED = StoredList("proposals.json", Proposal, MAX_PROPOSALS, "Review them:  dexterm strategy proposals")


def _changes(proposal: Proposal) -> tuple[Change, ...]:
    old = load_for_a_model(proposal.strategy)
    editable = [*EDITABLE, *cuts(old)]
    if not proposal.edits.keys() <= set(editable):
        raise DextermError(
            "A field in the edit is not one that can be edited.", f"Use: {', '.join(editable)}"
        )
    values = old.model_dump()
    for field, value in proposal.edits.items():
        table, name = place_of(values, field)
        table[name] = value
    if changes := compare(old, check(Strategy, values, "The edited strategy")):
        return tuple(changes)
    raise DextermError("The edit changes nothing: the strategy has those values.")


def _review(proposal: Proposal) -> Review:
    try:
        return Review(proposal, _changes(proposal))
    except DextermError as error:
        return Review(proposal, problem=error.cause)


def propose(
    strategy: str, edits: Mapping[str, Any], note: Untrusted = NO_TEXT, by: Author = "model"
) -> Review:
    """Keep an edit such as {"exits.stop_pct": 15} for the user. No error repeats a model's words."""
    try:
        new = Proposal(strategy=strategy, edits=dict(edits), note=note, by=by)
    except ValidationError:
        fix = (
            'Give a number, a word, null, for take_profit [{"gain_pct": 30, "sell_pct": 50}], '
            'or for adds [{"dip_pct": 10, "buy_pct": 50}].'
        )
        raise DextermError("A value in the edit is not one that a strategy holds.", fix) from None
    changes = _changes(new)
    with _STORED.changing() as kept:
        if not (same := [each for each in kept if (each.strategy, each.edits) == (new.strategy, new.edits)]):
            kept.append(new)
    return Review(same[0] if same else new, changes)


def pending() -> list[Review]:
    return [_review(proposal) for proposal in _STORED.read()]


def _among(kept: list[Proposal], id: str) -> Proposal:
    for proposal in kept:
        if proposal.id == id:
            return proposal
    raise UsageError("There is no proposal with that id.", "See them:  dexterm strategy proposals")


def review(id: str) -> Review:
    return _review(_among(_STORED.read(), id))


def reject(id: str) -> None:
    with _STORED.changing() as kept:
        kept.remove(_among(kept, id))


def apply(seen: Review, *, loosen: bool = False) -> Path:
    """Write what the user saw and agreed to. `loosen` is their second confirmation. No tool may call this."""
    with _STORED.changing() as kept:
        proposal = _among(kept, seen.proposal.id)
        if (proposal.strategy, _changes(proposal)) != (seen.proposal.strategy, seen.changes):
            raise DextermError("The strategy or the edit changed meanwhile.", "Review it again.")
        if seen.grade == "looser" and not loosen:
            raise DextermError("The edit is looser, and needs a second confirmation.")
        source = find_strategy(proposal.strategy)
        values = {change.field: change.after for change in seen.changes}
        target, _ = save_edit(source, with_values(read_text(source), values))
        kept.remove(proposal)
    return target
