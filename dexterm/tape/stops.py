"""What leads a run's summary: caps and halts that held coins back, facts that it lacked, cuts never set."""

from collections import Counter
from typing import Any

from dexterm.core.answers import DEFAULT_CUT
from dexterm.core.clamp import CAPS
from dexterm.core.events import Line, Reply
from dexterm.core.facts import ALL_FACTS
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Add, Ask, Clamp, Decision, Fill, Halt, Refusal, Screening
from dexterm.core.strategy import Caps, RunnerCaps
from dexterm.tape.describe import clock, counted


class Stops:
    def __init__(self) -> None:
        self._since_ms: dict[str, int] = {}  # by cap
        self._held_back: dict[str, str] = {}  # each coin's first cap
        self._unknown: Counter[str] = Counter()
        self._adding: dict[str, str | None] = {}  # each coin's latest add, by its order once it has one
        self._adds_refused: Counter[str] = Counter()
        self._without_text = 0
        self._any_passed = False
        self._answer_lacked_cut = False  # of the latest answer, which its screening follows
        self._default_cuts: set[int] = set()

    def repeats(self, line: Line) -> bool:
        """Whether a coin that was forgotten and came back is being refused by a cap for the second time."""
        return type(line) is Refusal and line.since_ms is not None and line.mint in self._held_back

    def add(self, line: Line) -> None:
        match line:
            case Refusal():
                self._refuse(line)
            case Halt():
                self._began(line.reason, line.t)
            case Add():
                self._adding[line.mint] = None
            case Clamp() if self._is_an_add(line):
                self._adding[line.mint] = line.order
            case Ask(phase="candidate") | Decision():
                self._any_passed = True
            case Reply(phase="question"):
                self._answer_lacked_cut = line.p_yes is not None and line.cut is None
            case Screening(reused=False) if self._answer_lacked_cut and line.min_confidence == DEFAULT_CUT:
                self._default_cuts.add(line.question)
            case Fill(side="buy"):
                self._held_back.pop(line.mint, None)

    def _refuse(self, refusal: Refusal) -> None:
        reason = refusal.reason
        if self._is_an_add(refusal):
            del self._adding[refusal.mint]
            if reason in CAPS:
                self._adds_refused[reason] += 1
                self._began(reason, refusal.t)
        elif reason in CAPS:
            self._any_passed = True
            self._held_back.setdefault(refusal.mint, reason)
            self._began(reason, refusal.t if refusal.since_ms is None else refusal.since_ms)
        elif reason.startswith("unknown_"):
            self._unknown[reason.removeprefix("unknown_")] += 1
        elif reason == "no_text":
            self._without_text += 1
        elif refusal.stage == "question":
            self._any_passed = True

    def _is_an_add(self, line: Clamp | Refusal) -> bool:
        return line.mint in self._adding and self._adding[line.mint] in (None, line.order)

    def _began(self, reason: str, t: int) -> None:
        self._since_ms[reason] = min(t, self._since_ms.get(reason, t))

    def summary(self) -> dict[str, Any]:
        coins = Counter(self._held_back.values())
        costliest_first = sorted(self._since_ms.items(), key=lambda cap: (-coins[cap[0]], cap[1]))
        missing = Counter(text=self._without_text) + self._unknown
        return {
            "held_back": [
                {"reason": reason, "since_ms": since_ms, "coins": coins[reason]}
                | ({"adds": self._adds_refused[reason]} if reason in self._adds_refused else {})
                for reason, since_ms in costliest_first
            ],
            "missing_facts": {} if self._any_passed else dict(missing.most_common()),
            "default_cuts": sorted(self._default_cuts),
        }


def _held_back(reason: str, since_ms: int, coins: int, adds: int = 0) -> str:
    lost = [counted(coins, "coin")] if coins or not adds else []
    if adds:
        lost.append(counted(adds, "add"))
    cost = f"{reason} held back entries from {clock(since_ms)[:19]} UTC, and cost {' and '.join(lost)}."
    if reason in Caps.model_fields:
        return f"{cost} It is caps.{reason} in the strategy."
    if (
        name := reason.replace("usage_guard", "max_plan_pct").removeprefix("runner.")
    ) in RunnerCaps.model_fields:
        return f"{cost} It is runner.{name} in config.json."
    return cost


def _missing(fact: str, coins: int) -> str:
    if fact == "text":
        return (
            f"The questions could not be asked, since {counted(coins, 'coin')} that passed the gates "
            "had no name. Use a market that has names, or drop the questions."
        )
    needs = ALL_FACTS[fact].needs if fact in ALL_FACTS else "that fact"
    return (
        f"No coin passed the gates, and {fact} was unknown for {counted(coins, 'coin')}. "
        f"Use a market that has {needs}, such as one from `dexterm tape record`, "
        'or drop the gate, or set entry.unknown = "allow".'
    )


def _default_cut(question: int) -> str:
    return (
        f"No examples set a cut for question {question}, so it was judged at {DEFAULT_CUT}, where a small "
        "model may let nearly every coin through. `dexterm strategy try` shows how it sorts them, and why."
    )


def stop_sentences(summary: dict[str, Any]) -> list[str]:
    """What leads a run's summary and its report."""
    sentences = [_held_back(**cap) for cap in summary["held_back"]]
    sentences += [_missing(fact, coins) for fact, coins in summary["missing_facts"].items()]
    sentences += map(_default_cut, summary["default_cuts"])
    return [Untrusted(sentence).shown(400) for sentence in sentences]
