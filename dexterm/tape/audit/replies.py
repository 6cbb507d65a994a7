"""Guarantee 6: only a whole, valid and timely reply decides, and every other is on record as a failure."""

import json
from fractions import Fraction
from math import ceil
from typing import Any

from msgspec import structs

from dexterm.core.events import Line, Reply, Request
from dexterm.core.records import Ask, Clamp, Decision, Fill, Refusal, Withdrawal
from dexterm.tape.audit.answers import said_yes
from dexterm.tape.audit.breach import Broken
from dexterm.tape.audit.ledger import Ledger
from dexterm.tape.format import Header

MAX_DECISION_CHARS = 1_000
_DRESSING = " \t*`"
# For each action, the sets of other keys that may come with it.
_SHAPES: dict[str, dict[str, list[list[str]]]] = {
    "candidate": {"enter": [["size_pct"]], "wait": [[]], "skip": [[]]},
    "position": {"hold": [[]], "tighten": [[]], "exit": [[], ["sell_pct"]]},
}


def _last_decision_line(text: str) -> str:
    for line in reversed(text.split("\n")):
        before, mark, rest = line.partition("DECISION")
        if mark and not before.strip(_DRESSING) and not (rest[:1].isalnum() or rest[:1] == "_"):
            return rest.lstrip(_DRESSING + ":").rstrip(_DRESSING + "\r")
    return ""


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any] | None:
    return dict(pairs) if len(dict(pairs)) == len(pairs) else None


def read(text: str, phase: str) -> dict[str, Any] | None:
    """The decision in a reply, if it holds a valid one."""
    line = _last_decision_line(text)
    if len(line) > MAX_DECISION_CHARS:
        return None
    try:
        decision = json.loads(line, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        return None
    if not isinstance(decision, dict) or not isinstance(decision.get("action"), str):
        return None
    shares = {name: value for name, value in decision.items() if name != "action"}
    fits = list(shares) in _SHAPES[phase].get(decision["action"], [])
    return decision if fits and all(type(v) is int and 1 <= v <= 100 for v in shares.values()) else None


def _broken(rule: str, what: str, mint: str) -> Broken:
    return Broken("failure is no decision", rule, what, mint)


class ReplyChecker:
    def __init__(self, header: Header, ledger: Ledger) -> None:
        state = ledger.checkpoint
        self._ledger, self._slots = ledger, header.slots
        bankroll = Fraction(ledger.strategy["bankroll_sol"]) * 10**9
        self._own_pct = min(100, ceil(100 * self._own_size(bankroll) / bankroll))  # stands for that size
        self._open: list[Ask] = []
        if state:
            for turn in state.asked:
                ask = Ask(turn.asked_ms, turn.mint, turn.phase, turn.ordinal, turn.deadline_ms, "")
                if turn.phase == "question":
                    ask = structs.replace(ask, question=state.progress[turn.mint].passed + 1)
                self._open.append(ask)
        self.answered: Ask | None = None  # the question that this step's reply validly answered
        self._orders = set(state.orders if state else ())  # that someone is known to have wanted
        self._exits = {order.mint for order in state.orders.values()} if state else set()
        self._owed: str | None = None  # the coin whose reply has no record yet
        self._decision: dict[str, Any] = {}  # what this step's reply said

    def check_due(self) -> None:
        for ask in self._open:
            if self._ledger.now_ms > ask.deadline_ms + 1:
                raise _broken("unanswered", "an ask outlived its window with no record of why", ask.mint)

    def check_answered(self) -> None:
        self._decision, self.answered = {}, None
        if self._owed:
            raise _broken("unrecorded", "a reply left neither a decision nor a failure", self._owed)

    def see(self, line: Line) -> None:
        match line:
            case Ask():
                self._ask(line)
            case Reply():
                self._reply(line)
            case Withdrawal():
                self._open = [ask for ask in self._open if (ask.mint, ask.phase) != (line.mint, "question")]
            case Decision(action="enter") if self._ledger.strategy["decision"]["by"] == "rules":
                self._decision = {"action": "enter", "size_pct": self._own_pct}
            case Decision():
                if (line.mint, line.action) != (self._owed, self._decision.get("action")):
                    raise _broken("invented", f"no valid reply in time said {line.action}", line.mint)
                self._owed = None
                if line.action == "exit":
                    self._exits.add(line.mint)
            case Refusal():
                self._refusal(line)
            case Request():
                self._orders.add(line.order)
            case Clamp() if self._ledger.adding:
                self._orders.add(line.order)
            case Clamp() if line.order not in self._orders:
                self._entry(line)
            case Fill():
                if line.reason == "exit" and line.mint not in self._exits:
                    raise _broken("invented", "a position was sold on an exit that no reply gave", line.mint)
                self._orders.discard(line.order)

    def _ask(self, ask: Ask) -> None:
        same_kind = (each for each in self._open if bool(each.question) == bool(ask.question))
        if len(self._open) >= self._slots or any(each.mint == ask.mint for each in same_kind):
            raise Broken("caps", "slots", "a model was asked with no slot free", ask.mint)
        self._open.append(ask)

    def _reply(self, reply: Reply) -> None:
        key = reply.mint, reply.phase, reply.ordinal
        ask = next((ask for ask in self._open if (ask.mint, ask.phase, ask.ordinal) == key), None)
        if ask is None:
            return
        self._open.remove(ask)
        self._owed = ask.mint
        if reply.error is not None or self._ledger.now_ms > ask.deadline_ms:
            return
        if ask.phase != "question":
            self._decision = read(reply.text.raw, ask.phase) or {}
        elif said_yes(reply.text.raw) is not None:
            self._owed, self.answered = None, ask

    def _refusal(self, refusal: Refusal) -> None:
        said = self._decision.get("action")
        if refusal.stage == "decision" and said not in ("skip", "wait"):
            raise _broken("disguised", f"a failure was recorded as {refusal.reason}", refusal.mint)
        if refusal.stage == "reply" and said:
            raise _broken("dropped", f"a valid {said} was recorded as {refusal.reason}", refusal.mint)
        if refusal.stage == "reply" and self.answered:
            raise _broken("dropped", f"a valid answer was recorded as {refusal.reason}", refusal.mint)
        its_asks = [ask for ask in self._open if ask.mint == refusal.mint]
        if refusal.stage == "reply" and refusal.mint == self._owed:
            self._owed = None
        elif refusal.stage in ("reply", "queue") and its_asks:
            self._open.remove(its_asks[0])
        self._orders.discard(refusal.order or "")

    def _own_size(self, equity: Fraction) -> Fraction:
        strategy = self._ledger.strategy
        if strategy["size_sol"] is not None:
            return Fraction(strategy["size_sol"]) * 10**9
        return equity * Fraction(str(strategy["size_pct"])) / 100

    def _entry(self, clamp: Clamp) -> None:
        size_pct = self._decision.pop("size_pct", None)
        if size_pct is None:
            raise _broken("invented", "a buy was sized that no reply or request wanted", clamp.mint)
        least, most = (
            self._own_size(equity) if size_pct == self._own_pct else equity * size_pct / 100
            for equity in self._ledger.equity()
        )
        if not least - 1 <= clamp.asked <= most:
            what = f"{size_pct}% of the book was taken to be {clamp.asked:,} lamports"
            raise Broken("caps", "size_pct", what, clamp.mint)
        self._orders.add(clamp.order)
