"""Whether an edit to a strategy is tighter or looser. What code cannot show to be tighter is looser."""

from collections.abc import Callable
from math import inf
from operator import gt, lt
from typing import Any, Literal, NamedTuple

from dexterm.core.answers import DEFAULT_CUT
from dexterm.core.strategy import AddStep, Question, Strategy
from dexterm.home.strategies.writing import as_toml, cuts, fields, unset

Grade = Literal["tighter", "looser"]
Ladder = list[dict[str, int]]
Judge = Callable[[Any, Any], bool]  # given the value after and the value before, whether that is tighter


class Change(NamedTuple):
    field: str
    before: Any  # as JSON; None is a bound that is not checked
    after: Any
    grade: Grade

    def __str__(self) -> str:
        before, after = (
            unset(self.field) if value is None else as_toml(value) for value in (self.before, self.after)
        )
        return f"{self.field}: {before} → {after}"


def _sells_sooner(after: Ladder, before: Ladder) -> bool:
    def sold(ladder: Ladder, gain_pct: int) -> int:
        return sum(rung["sell_pct"] for rung in ladder if rung["gain_pct"] <= gain_pct)

    return all(sold(after, rung["gain_pct"]) >= sold(before, rung["gain_pct"]) for rung in before)


def _adds_less(after: Ladder, before: Ladder) -> bool:
    was = {step.at_pct: step.buy_pct for step in map(AddStep.model_validate, before)}
    return all(step.buy_pct <= was.get(step.at_pct, 0) for step in map(AddStep.model_validate, after))


def _is_nearer(after: Any, before: Any) -> bool:
    distance, was = (inf if value == "off" else value for value in (after, before))
    return bool(distance < was)


def _is_fewer_times(after: int | None, before: int | None) -> bool:
    """Unset, a run enters a coin once, and the next run may enter it again."""
    return after is not None and after < (1 if before is None else before)


def _cannot_be_ranked(_after: Any, _before: Any) -> bool:
    return False


def _bound(tighter: Judge) -> Judge:
    return lambda after, before: before is None or (after is not None and tighter(after, before))


_UNRANKED = (
    "name",
    "notes",
    "questions",
    "entry.window_s",
    "wallets.follow",
    "wallets.avoid",
    "decision.by",
    "decision.facts",
    "decision.ask_again_s",
    "fills.latency_ms",
    "fills.network_fee_lamports",
)
# Outside `prefer`, every `min_` and `max_` field is judged by its name.
_TIGHTER: dict[str, Judge] = {
    **dict.fromkeys(_UNRANKED, _cannot_be_ranked),
    "bankroll_sol": lt,
    "size_pct": lt,
    # Which of a sum and a share is the smaller depends on how the book fares.
    "size_sol": lambda after, before: None not in (after, before) and after < before,
    "adds": _adds_less,
    "entry.venue": lambda _, before: before == "any",
    "entry.unknown": lambda after, _: after == "refuse",
    "entry.mayhem": lambda after, _: after == "refuse",
    "exits.take_profit": _sells_sooner,
    "exits.trail_pct": _is_nearer,
    "exits.trail_after_pct": lt,
    "exits.stop_pct": _is_nearer,
    "exits.time_stop_s": _is_nearer,
    "exits.liquidity_drop_pct": _is_nearer,
    "exits.creator_sell": gt,
    "exits.followed_sell": gt,
    "reentry.times": _is_fewer_times,
    "reentry.cooldown_s": gt,
    "decision.window_s": lt,
    "decision.review_s": lt,
    "decision.approval_s": lt,
}
_BY_PREFIX = {"min_": _bound(gt), "max_": _bound(lt)}


def judge_of(field: str) -> Judge | None:
    if field.startswith("prefer."):
        # It refuses nothing, and it moves the card's words: a lax new one makes a bad coin read better.
        return _cannot_be_ranked
    return _TIGHTER.get(field) or _BY_PREFIX.get(field.rpartition(".")[2][:4])


def _is_tighter(field: str, after: Any, before: Any) -> bool:
    judge = judge_of(field)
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
