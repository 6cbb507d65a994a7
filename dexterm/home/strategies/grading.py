"""Whether an edit to a strategy is tighter or looser. What code cannot show to be tighter is looser."""

from collections.abc import Callable
from operator import gt, lt
from typing import Any, Literal, NamedTuple

from dexterm.core.answers import DEFAULT_CUT
from dexterm.core.strategy import Question, Strategy
from dexterm.home.strategies.writing import as_toml, cuts, fields

Grade = Literal["tighter", "looser"]
Ladder = list[dict[str, int]]


class Change(NamedTuple):
    field: str
    before: Any  # as JSON; None is a bound that is not checked
    after: Any
    grade: Grade

    def __str__(self) -> str:
        unset = "unset" if self.field.startswith("questions.") else "not checked"
        before, after = (unset if value is None else as_toml(value) for value in (self.before, self.after))
        return f"{self.field}: {before} → {after}"


def _sells_sooner(after: Ladder, before: Ladder) -> bool:
    def sold(ladder: Ladder, gain_pct: int) -> int:
        return sum(rung["sell_pct"] for rung in ladder if rung["gain_pct"] <= gain_pct)

    return all(sold(after, rung["gain_pct"]) >= sold(before, rung["gain_pct"]) for rung in before)


# Given the value after and the value before. Every `min_` and `max_` field is judged by its name.
_TIGHTER: dict[str, Callable[[Any, Any], bool]] = {
    "bankroll_sol": lt,
    "size_pct": lt,
    "entry.venue": lambda _, before: before == "any",
    "entry.unknown": lambda after, _: after == "refuse",
    "entry.mayhem": lambda after, _: after == "refuse",
    "exits.take_profit": _sells_sooner,
    "exits.trail_pct": lt,
    "exits.trail_after_pct": lt,
    "exits.stop_pct": lt,
    "exits.time_stop_s": lt,
    "exits.liquidity_drop_pct": lt,
    "exits.creator_sell": gt,
    "decision.window_s": lt,
    "decision.review_s": lt,
    "decision.approval_s": lt,
}
_BY_PREFIX = {"min_": gt, "max_": lt}


def _is_tighter(field: str, after: Any, before: Any) -> bool:
    if after is None or before is None:
        return before is None
    judge = _TIGHTER.get(field) or _BY_PREFIX.get(field.rpartition(".")[2][:4])
    return bool(judge and judge(after, before))


def _worded(strategy: Strategy) -> list[Question]:
    return [question.model_copy(update={"min_confidence": None}) for question in strategy.questions]


def _least_confidence(question: Question) -> float | None:
    """None where the examples set it, which only a model can work out."""
    if question.min_confidence is None and not (question.yes and question.no):
        return DEFAULT_CUT
    return question.min_confidence


def _changed_cuts(old: Strategy, new: Strategy) -> list[Change]:
    changes = []
    for field, was, now in zip(cuts(old), old.questions, new.questions, strict=False):
        if was.min_confidence != now.min_confidence:
            before, after = _least_confidence(was), _least_confidence(now)
            grade: Grade = (
                "tighter" if before is not None and after is not None and after > before else "looser"
            )
            changes.append(Change(field, was.min_confidence, now.min_confidence, grade))
    return changes


def compare(old: Strategy, new: Strategy) -> list[Change]:
    was = fields(old)
    return _changed_cuts(old, new) + [
        Change(field, was[field], after, "tighter" if _is_tighter(field, after, was[field]) else "looser")
        for field, after in fields(new).items()
        if after != was[field] and (field != "questions" or _worded(old) != _worded(new))
    ]
