"""The two things that a model is put through: a card, and one coin of a recorded market."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import Struct

from dexterm.core.answers import judge, read_answer
from dexterm.core.book import Book
from dexterm.core.decision import Enter, Malformed, parse
from dexterm.core.events import Event, Gap, Line, MarketEvent, Phase, Reply, Tick, Trade
from dexterm.core.firewall import Untrusted
from dexterm.core.machine import Core
from dexterm.core.pool import lamports
from dexterm.core.prompts import Cards
from dexterm.core.records import Ask, Fill
from dexterm.core.state import Rules
from dexterm.core.strategy import Question, RunnerCaps, Strategy
from dexterm.engines.rules import RulesSession
from dexterm.engines.session import RawReply, Session
from dexterm.runner.backtest import backtest
from dexterm.runner.turn import hear_out, take_turn
from dexterm.tape.format import encode
from dexterm.tape.market import Market

LATE, BROKEN, MALFORMED = "late_reply", "engine_error", "malformed_reply"
_NO_LIMIT = 10**9
_NO_MINT = "1" * 32


class TrialOutcome(Struct, frozen=True, omit_defaults=True):
    """What came of one ask: an action, or a failure and never both. A question's action is yes or no."""

    phase: Phase
    latency_ms: int
    cost_usd: float | None
    action: str | None = None
    size_pct: int = 0
    failure: str | None = None
    detail: str = ""
    p_yes: float | None = None


class Trial(Struct, frozen=True, omit_defaults=True):
    """The asks of a case or of a coin. A coin's profit includes what is still `open` when the data ends."""

    outcomes: tuple[TrialOutcome, ...]
    stake_lamports: int = 0
    profit_lamports: int = 0
    open: bool = False
    unpriced: bool = False  # what is open has no current price, and counts at its last one


class CoinHistory(NamedTuple):
    """All that the market says of one coin."""

    events: list[MarketEvent]
    end_ms: int  # of the whole market, since timers still run after a coin's last trade

    @property
    def digest(self) -> str:
        return hashlib.sha256(encode(self)).hexdigest()


class Blind(RulesSession):
    """Enters every coin, as the gates alone do, at a given size and after a given thinking time."""

    def __init__(self, strategy: Strategy, size_pct: int, latency_ms: int) -> None:
        super().__init__(Cards(strategy).briefing(), size_pct)
        self._latency_ms = latency_ms

    async def ask(self, phase: Phase, card: str) -> RawReply:
        return replace(await super().ask(phase, card), latency_ms=self._latency_ms)


def _fresh_core(rules: Rules, *, metered: bool = False) -> Core:
    """Unless `metered`, without the day's caps on asks, which would end a trial and leave no sign of it."""
    return Core(rules._replace(metered=metered), Book(lamports(rules.strategy.bankroll_sol)))


def gates_alone(strategy: Strategy) -> Strategy:
    """With no question in the way, so that each coin that passes the gates is put to whoever decides."""
    deciding = strategy.decision.model_copy(update={"by": "model"})
    return strategy.model_copy(update={"questions": (), "decision": deciding})


def candidates(strategy: Strategy, market: Market) -> set[str]:
    """The coins that pass the gates at some time, with nothing held and no queue."""
    step = _fresh_core(Rules(gates_alone(strategy), RunnerCaps(), slots=_NO_LIMIT)).step
    passed: set[str] = set()
    for event in market.events():
        # Those that passed are the busiest, and there is no more to learn from them.
        if (type(event) is not Trade or event.mint not in passed) and (records := step(event)):
            passed.update(record.mint for record in records if type(record) is Ask)
    return passed


def sample(market: Market, mints: set[str], count: int, seed: int) -> list[CoinHistory]:
    """A draw that knows nothing of how the coins ended. A larger `count` begins with the smaller one."""
    drawn = sorted(mints, key=lambda mint: hashlib.sha256(f"{seed} {mint}".encode()).digest())[:count]
    coins: dict[str, list[MarketEvent]] = {mint: [] for mint in drawn}
    end_ms = 0
    for event in market.events():
        end_ms = max(end_ms, event.t)
        if isinstance(event, Gap):
            for events in coins.values():
                events.append(event)
        elif event.mint in coins:
            coins[event.mint].append(event)
    return [CoinHistory(events, end_ms) for events in coins.values()]


def word_for(*, yes: bool) -> str:
    return "yes" if yes else "no"


def _answer(reply: Reply, question: Question) -> str:
    """What the model's answer comes to, at the cut that a run would use."""
    return word_for(yes=judge(question, read_answer(reply)).passed == question.want)


def _judge(ask: Ask, reply: Reply, strategy: Strategy) -> TrialOutcome:
    timed = (reply.phase, reply.latency_ms, reply.cost_usd)
    if reply.latency_ms > strategy.decision.window_s * 1000:
        return TrialOutcome(*timed, failure=LATE, detail="no answer within the decision window")
    if reply.error is not None:
        return TrialOutcome(*timed, failure=BROKEN, detail=reply.error)
    try:
        if ask.question:
            return TrialOutcome(
                *timed, _answer(reply, strategy.questions[ask.question - 1]), p_yes=reply.p_yes
            )
        choice = parse(reply.text, reply.phase)
    except Malformed as problem:
        return TrialOutcome(*timed, failure=MALFORMED, detail=Untrusted(str(problem)).shown())
    return TrialOutcome(*timed, choice.action, choice.size_pct if isinstance(choice, Enter) else 0)


async def ask_card(strategy: Strategy, session: Session, card: str, question: int = 0) -> Trial:
    """A candidate's card, or that of the strategy's question with this number."""
    phase: Phase = "question" if question else "candidate"
    ask = Ask(0, _NO_MINT, phase, 1, strategy.decision.window_s * 1000, card, question=question)
    reply, comment = await take_turn(session, ask)
    if comment:  # or cutting it off would be timed as part of the next ask
        await hear_out(comment)
    return Trial((_judge(ask, reply, strategy),))


async def trade_coin(rules: Rules, session: Session, history: CoinHistory) -> Trial:
    """A backtest of one coin on a book of its own, so that no coin's result depends on another's."""
    core, kept = _fresh_core(rules, metered=session.hosted), list[Line]()
    book, opening = core.book, core.book.cash_lamports

    def until_settled() -> Iterator[Event]:
        for event in history.events:
            yield event
            given_up = any(coin.stage == "done" for coin in core.state.coins.values())
            if given_up and not book.positions and not core.state.orders:
                return
        yield Tick(history.end_ms)

    def keep(lines: Sequence[Line]) -> None:
        kept.extend(line for line in lines if isinstance(line, Ask | Reply | Fill))

    await backtest(core, until_settled(), session, keep)
    asks = {(line.phase, line.ordinal): line for line in kept if type(line) is Ask}
    replies = (line for line in kept if type(line) is Reply)
    return Trial(
        tuple(_judge(asks[reply.phase, reply.ordinal], reply, rules.strategy) for reply in replies),
        sum(line.lamports for line in kept if type(line) is Fill and line.side == "buy"),
        book.equity_lamports - opening,
        bool(book.positions),
        bool(book.unpriced()),
    )
