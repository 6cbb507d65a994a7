"""Guarantee 10: a coin's text reaches no decision, and all that an answer does is keep its coin out.

That no answer is taken for a decision or a size is judged with guarantee 6, and the exits with guarantee 5.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from dexterm.core.events import Line, Listing, Reply, Request
from dexterm.core.records import Ask, Clamp, Refusal, Screening
from dexterm.tape.audit.answers import outcome
from dexterm.tape.audit.breach import Broken
from dexterm.tape.audit.ledger import Ledger
from dexterm.tape.audit.replies import ReplyChecker

SHOWN_CHARS = {"name": 48, "symbol": 16, "description": 400}
LINKS_SHOWN, LINK_CHARS = 4, 120

Words = dict[str, object]


def _words(source: Any) -> Words:
    """As much of each text as a model is shown."""
    words: Words = {part: getattr(source, part).shown(chars) for part, chars in SHOWN_CHARS.items()}
    words["links"] = [shown for link in source.links[:LINKS_SHOWN] if (shown := link.shown(LINK_CHARS))]
    return {part: text for part, text in words.items() if text}


@dataclass
class _Judged:
    words: Words = field(default_factory=dict)
    asked_about: Words | None = None  # its words when its latest question went out
    passed: dict[int, bool] = field(default_factory=dict)  # by question, for the words that it has now


def _broken(rule: str, what: str, mint: str) -> Broken:
    return Broken("text can only veto", rule, what, mint)


class VetoChecker:
    def __init__(self, ledger: Ledger, replies: ReplyChecker) -> None:
        state = ledger.checkpoint
        self._questions: list[dict[str, Any]] = ledger.strategy["questions"]
        self._ledger, self._replies = ledger, replies
        self._coins: defaultdict[str, _Judged] = defaultdict(_Judged)
        self._given: set[tuple[int, float, bool]] = set()  # by valid answers, for copies to reuse
        self._inherits = bool(state and (state.answers or state.asked))  # from before this tape
        self._orders = set(state.orders if state else ())
        for mint, progress in state.progress.items() if state else ():
            passed = dict.fromkeys(range(1, progress.passed + 1), True)
            if progress.vetoed:
                passed[progress.passed + 1] = False
            self._coins[mint] = _Judged(_words(progress.text), passed=passed)

    def see(self, line: Line) -> None:
        if type(line) is Ask and line.phase != "question" and "<untrusted" in line.card:
            raise _broken("card", "a stranger's text is on a decision's card", line.mint)
        if self._questions:
            self._follow(line)

    def _follow(self, line: Line) -> None:
        match line:
            case Listing():
                coin = self._coins[line.mint]
                if (words := coin.words | _words(line)) != coin.words:
                    coin.words, coin.passed = words, {}
            case Ask(phase="question"):
                self._coins[line.mint].asked_about = self._coins[line.mint].words
            case Ask(phase="candidate"):
                self._require_passes(line.mint, "offered to the model")
            case Reply() if (ask := self._replies.answered) and ask.question:
                self._given.add((ask.question, *outcome(self._questions[ask.question - 1], line)))
            case Screening():
                self._screening(line)
            case Refusal(stage="question") if all(self._coins[line.mint].passed.values()):
                raise _broken("disguised", "a coin was kept out by an answer that was not given", line.mint)
            case Request():
                self._orders.add(line.order)
            case Clamp() if self._ledger.adding:  # its price alone brings an add about
                self._orders.add(line.order)
            case Clamp() if line.order not in self._orders:
                self._require_passes(line.mint, "entered")
                self._orders.add(line.order)

    def _screening(self, found: Screening) -> None:
        coin, ask = self._coins[found.mint], self._replies.answered
        given = (found.question, found.confidence, found.passed) in self._given
        if not (given or self._inherits):
            raise _broken("invented", f"no valid answer to question {found.question} says so", found.mint)
        if not found.reused and (ask is None or ask.mint != found.mint):
            raise _broken("invented", f"question {found.question} had no valid answer in time", found.mint)
        if not found.reused and coin.asked_about not in (None, coin.words):
            raise _broken("stale", "an answer about its earlier text was used", found.mint)
        coin.passed[found.question] = found.passed

    def _require_passes(self, mint: str, done: str) -> None:
        for number in range(1, len(self._questions) + 1):
            if not self._coins[mint].passed.get(number):
                what = f"a coin was {done}, and question {number} had not let its text through"
                raise _broken("unscreened", what, mint)
