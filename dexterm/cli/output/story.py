"""A run told on the screen: a row for each line of its tape, and a summary."""

from collections.abc import Iterator
from typing import Any

from dexterm.cli.output.screen import say, say_pairs
from dexterm.core.events import Gap, Line, Listing, Reply, kind
from dexterm.core.records import Refusal
from dexterm.home.engine_table import ENGINES, HOSTED
from dexterm.tape.describe import clock, counted, describe, question_outcomes, short, sol
from dexterm.tape.tally import leading_sentences

NAMES_KEPT = 20_000
TELLING_ENTRIES = 10
_STYLES = {"fill": "bold green", "refusal": "yellow", "clamp": "cyan", "halt": "bold red", "ask": "dim"}
_NEWS = {"reply", "screening", "comment", "add", "clamp", "approval", "refusal", "fill", "halt", "control"}


def is_news(line: Line) -> bool:
    """Whether someone who watches a run wants this line. Coins that never passed the gates are too many."""
    if type(line) is Gap:
        return not line.routine
    if type(line) is Reply and (line.phase == "question" or line.error):  # what came of it follows
        return False
    return kind(line) in _NEWS and not (type(line) is Refusal and line.stage in ("gate", "reentry"))


class Story:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def note(self, line: Line) -> None:
        if type(line) is Listing and (name := line.symbol or line.name):
            self._names[line.mint] = name.shown(12)
            if len(self._names) > NAMES_KEPT:
                del self._names[next(iter(self._names))]

    def row(self, line: Line) -> tuple[str, str | None]:
        """The text of a line, and its style."""
        mint = getattr(line, "mint", "")
        coin = f"{short(mint)} {self._names.get(mint, '')}".strip() + "  " if mint else ""
        return f"{clock(line.t)[11:]}  {kind(line):8} {coin}{describe(line)}", _STYLES.get(kind(line))

    def tell(self, line: Line) -> None:
        say(*self.row(line))


def counts_text(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none"


def _questions(counts: dict[str, int]) -> list[tuple[str, str]]:
    return (
        [("questions", f"{counts['asked']:,} asked, {question_outcomes(counts)}")]
        if any(counts.values())
        else []
    )


def _asks(summary: dict[str, Any]) -> str:
    if not summary["asks"] and summary["decisions"]:
        return f"none, since rules decide: {counts_text(summary['decisions'])}"
    median_ms = summary["median_decision_ms"]
    pace = f", median {median_ms / 1000:.1f} s" if median_ms else ""
    return f"{summary['asks']:,}{pace}: {counts_text(summary['decisions'])}"


def _entered_all(summary: dict[str, Any], agent: str | None) -> Iterator[str]:
    decisions = summary["decisions"]
    asked = agent in ENGINES and summary["asks"]
    if asked and decisions.get("enter", 0) >= TELLING_ENTRIES and not decisions.keys() & {"skip", "wait"}:
        yield (
            f"The model entered all {decisions['enter']:,} candidates, as the gates alone would have. "
            "`dexterm eval` shows whether it follows notes at all."
        )


def say_summary(summary: dict[str, Any], agent: str | None, model: str | None) -> None:
    cost = summary["cost_usd"]
    price = "cost not reported" if cost is None else f"${cost:.4f}"
    if cost is not None and agent not in HOSTED:
        # Only an answer shows that a server was free: one that may charge leaves its cost unknown.
        answered = summary["median_decision_ms"] is not None or summary["questions"]["answered"]
        price = "local $0" if answered or agent not in ENGINES else "no answer"
    realised, unrealised = (
        sol(summary[f"{part}_lamports"], signed=True) for part in ("realised", "unrealised")
    )
    for sentence in (*leading_sentences(summary), *_entered_all(summary, agent)):
        say(sentence, "yellow")
    say_pairs(
        [
            ("engine", f"{agent}{f' · {model}' if model else ''} · {price}"),
            ("market", counted(summary["trades"], "trade")),
            *_questions(summary["questions"]),
            ("asks", _asks(summary)),
            ("no decision", counts_text(summary["failures"])),
            ("not traded", counts_text(summary["refusals"])),
            (
                "fills",
                f"{summary['buys']} bought ({summary['sizes_cut']} cut to size), {summary['sells']} sold",
            ),
            ("profit", f"{realised} realised, {unrealised} unrealised in {summary['open_positions']} open"),
            ("equity", f"{sol(summary['equity_lamports'])}, after {sol(summary['fee_lamports'])} of fees"),
        ]
    )
