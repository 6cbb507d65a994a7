"""dexterm strategy"""

from typing import Annotated, Any

from cyclopts import Parameter

from dexterm.cli.options import Sets
from dexterm.cli.output.checks import say_warnings
from dexterm.cli.output.screen import AsJson, say, say_json, say_table
from dexterm.cli.terminal import confirm, require_terminal
from dexterm.errors import DextermError, UsageError
from dexterm.home.config import load_config
from dexterm.home.strategies import (
    PRESETS,
    about,
    find_strategy,
    load_strategy,
    read_strategy,
    strategy_files,
)
from dexterm.home.strategies import proposals as stored
from dexterm.home.strategies.advice import surprises
from dexterm.home.strategies.overrides import with_flags
from dexterm.home.strategies.writing import filled_in, save_strategy


def list_(*, as_json: AsJson = False) -> None:
    rows = [
        {
            "name": name,
            "kind": "preset" if path.parent == PRESETS else "yours",
            "about": about(path),
            "path": str(path),
        }
        for name, path in strategy_files().items()
    ]
    if as_json:
        say_json(rows)
    else:
        say_table(["strategy", "kind", "about"], ([*row.values()][:3] for row in rows), left=3)


def show(strategy: str, /, *, sets: Sets = (), as_json: AsJson = False) -> None:
    """Print a strategy, by name or path, with every default filled in."""
    chosen = with_flags(load_strategy(strategy), sets)
    if as_json:
        say_json(chosen.model_dump(mode="json"))
    else:
        say(filled_in(chosen), end="")


def new(name: str, /, *, base: Annotated[str, Parameter(name="--from")] = "scalp", sets: Sets = ()) -> None:
    """Start a strategy of your own, with every field written out.

    Parameters
    ----------
    base
        The strategy, or the file, to copy.
    """
    path = save_strategy(with_flags(load_strategy(base), sets), name)
    say(f"Wrote {path}\nEdit it, then:  dexterm strategy check {path.stem}")


def check(strategy: str, /, *, sets: Sets = (), as_json: AsJson = False) -> None:
    """Check a strategy, by name or path, and point out settings that work against each other."""
    path = find_strategy(strategy)
    warnings = list(surprises(with_flags(read_strategy(path), sets), load_config().runner.caps))
    if as_json:
        say_json({"path": str(path), "valid": True, "warnings": warnings})
    else:
        say(f"✓ {path} is valid.", "green")
        say_warnings(warnings)


def proposals(*, apply: str | None = None, reject: str | None = None, as_json: AsJson = False) -> None:
    """Review the edits that a model has proposed.

    Parameters
    ----------
    apply
        The id of a proposal to apply, at a terminal. A looser one is confirmed twice.
    reject
        The id of a proposal to drop.
    """
    if apply and reject:
        raise UsageError("Give --apply or --reject, not both.")
    if apply:
        _apply(stored.review(apply))
    elif reject:
        stored.reject(reject)
        say(f"Rejected {reject}.")
    elif as_json:
        say_json([_plain(review) for review in stored.pending()])
    elif reviews := stored.pending():
        for review in reviews:
            _say_review(review)
        say("Decide:  dexterm strategy proposals --apply ID    or    --reject ID")
    else:
        say('There are no proposals. Ask for one:  dexterm ai ask "Make scalp more careful"')


def _plain(review: stored.Review) -> dict[str, Any]:
    graded = {"grade": None if review.problem else review.grade, "problem": review.problem or None}
    changes = [change._asdict() for change in review.changes]
    return review.proposal.model_dump(mode="json") | graded | {"changes": changes}


def _say_review(review: stored.Review) -> None:
    proposal = review.proposal
    say(f"{proposal.id}  {proposal.strategy}: {'cannot apply' if review.problem else review.grade}", "bold")
    for change in review.changes:
        say(f"  {change.grade:8}{change}", "green" if change.grade == "tighter" else "yellow")
    if review.problem:
        say(f"  {review.problem}")
    if proposal.note:
        say(f'  The {proposal.by} says: "{proposal.note.shown(400)}"', "dim")
    say()


def _apply(review: stored.Review) -> None:
    action = "Applying a proposal"
    require_terminal(action)
    if review.problem:
        fix = f"Drop it:  dexterm strategy proposals --reject {review.proposal.id}"
        raise DextermError(review.problem, fix)
    _say_review(review)
    confirm(action, "APPLY")
    if loosen := review.grade == "looser":
        say("This edit lets the strategy risk more than it does now.", "yellow")
        confirm(action, "LOOSEN")
    say(f"Applied to {stored.apply(review, loosen=loosen)}. It takes effect at the next run.")
