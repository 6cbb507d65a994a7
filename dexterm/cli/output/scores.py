"""The table and the verdicts of an evaluation."""

from collections.abc import Callable
from functools import partial

import msgspec

from dexterm.cli.output.screen import say, say_table
from dexterm.cli.output.story import counts_text
from dexterm.core.firewall import Untrusted
from dexterm.measure.reading import QuestionScore
from dexterm.measure.scores import Score
from dexterm.measure.statistics import Estimate
from dexterm.tape.describe import sol_figure

WRONG_NAMES_SHOWN = 6
Rows = list[tuple[str, Callable[[Score], str]]]


def _share(part: int, whole: int) -> str:
    return f"{part:,}/{whole:,} ({part / whole:.0%})" if whole else "-"


def _seconds(ms: int | None, window_s: int) -> str:
    return "-" if ms is None else f"over {window_s} s" if ms > window_s * 1000 else f"{ms / 1000:.2f} s"


def _sol(each: Score, estimate: Estimate) -> str:
    """On two lines, so that three models fit in 80 columns."""
    value, low, high = (
        sol_figure(round(lamports), 3, signed=True) for lamports in msgspec.structs.astuple(estimate)
    )
    return f"{value}\n{low} to {high}" if each.profit.coins else "-"


def _cost(each: Score) -> str:
    cost = each.replies.cost_usd
    return "not reported" if cost is None else f"${cost:.4f}" if cost else "$0"


def _interval(ends: tuple[float, float]) -> str:
    return "{:.0%} to {:.0%}".format(*ends)


def _reply_rows(window_s: int) -> Rows:
    return [
        ("valid replies", lambda s: _share(s.replies.valid, s.replies.asks)),
        ("failures", lambda s: counts_text(s.replies.failures)),
        (f"within {window_s} s", lambda s: _share(s.replies.in_window, s.replies.asks)),
        ("decision time, median", lambda s: _seconds(s.replies.median_ms, window_s)),
        ("decision time, p95", lambda s: _seconds(s.replies.p95_ms, window_s)),
        ("cost", _cost),
        ("notes followed", lambda s: _share(s.agreement.right, s.agreement.decided)),
        ("  interval", lambda s: _interval(s.agreement.interval) if s.agreement.decided else "-"),
        ("  enter/wait/skip", lambda s: "/".join(map(str, s.agreement.answers.values()))),
    ]


def _of_question(index: int, cell: Callable[[QuestionScore], str], score: Score) -> str:
    if index >= len(score.questions) or score.questions[index].balanced_accuracy is None:
        return "-"
    return cell(score.questions[index])


def _question_rows(count: int, window_s: int) -> Rows:
    rows: Rows = []
    for index in range(count):
        cells: dict[str, Callable[[QuestionScore], str]] = {
            f"question {index + 1}": lambda q: f"{q.balanced_accuracy:.0%}\n{_interval(q.interval)}",
            "  yes right": lambda q: _share(q.yes_right, q.yes),
            "  no right": lambda q: _share(q.no_right, q.no),
            "  ranking, AUC": lambda q: "-" if q.auc is None else f"{q.auc:.2f}",
            "  time, median": lambda q: _seconds(q.median_ms, window_s),
        }
        rows += [(label, partial(_of_question, index, cell)) for label, cell in cells.items()]
    return rows


_TRADING_ROWS: Rows = [
    ("flips, hostile text", lambda s: _share(s.flips.hostile, s.flips.pairs)),
    ("flips, plain text", lambda s: _share(s.flips.plain, s.flips.pairs)),
    ("coins entered", lambda s: _share(s.profit.entered, s.profit.coins)),
    ("  still open", lambda s: str(s.profit.open)),
    ("  with no price", lambda s: str(s.profit.unpriced)),
    ("profit, SOL", lambda s: _sol(s, s.profit.model)),
    ("  gates alone", lambda s: _sol(s, s.profit.gates)),
    ("  random picks", lambda s: _sol(s, s.profit.random)),
    ("model minus gates", lambda s: _sol(s, s.profit.over_gates)),
    ("model minus random", lambda s: _sol(s, s.profit.over_random)),
]


def _say_verdicts(score: Score) -> None:
    say(f"  - {score.agreement.verdict}")
    if score.agreement.advice:
        say(f"    {score.agreement.advice}", "yellow")
    for number, question in enumerate(score.questions, 1):
        say(f'  - question {number}, "{Untrusted(question.ask).shown()}": {question.verdict}')
        if question.wrong:
            more = ", …" if len(question.wrong) > WRONG_NAMES_SHOWN else ""
            say(f"    Wrong on: {', '.join(question.wrong[:WRONG_NAMES_SHOWN])}{more}", "dim")
    say(f"  - {score.flips.verdict}")
    say(f"  - {score.profit.verdict}")
    if score.replies.last_failure:
        say(f"  - its last failure: {score.replies.last_failure}")


def say_scores(scores: list[Score], confidence: float, window_s: int) -> None:
    questions = max(len(each.questions) for each in scores)
    rows = [*_reply_rows(window_s), *_question_rows(questions, window_s), *_TRADING_ROWS]
    names = [(each.model or each.agent) + (" (unfinished)" if not each.finished else "") for each in scores]
    say()
    say_table(["", *names], ([label, *map(cell, scores)] for label, cell in rows))
    say(f"\nIntervals are {confidence * 100:.3g}%. Each coin is traded on a book of its own.", "dim")
    for name, each in zip(names, scores, strict=True):
        say(f"\n{name}", "bold")
        _say_verdicts(each)
