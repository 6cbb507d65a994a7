"""Guarantee 3: no cap on size, exposure or count is passed, and nothing is bought without leave."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import ceil

from dexterm.core.events import Arm, Control, End, Gap, Line, Request, Tap, Usage
from dexterm.core.records import Approval, Ask, Clamp, Day, Fill, Halt, Refusal
from dexterm.tape.audit.breach import Broken
from dexterm.tape.audit.ledger import Ledger
from dexterm.tape.format import Header

DAY_MS = 24 * 60 * 60 * 1000
KEEPS_ITS_PLACE_MS = 10 * 60 * 1000  # a position with no price, under max_positions
_SWITCHES = {
    "kill": ("killed", True),
    "release": ("killed", False),
    "pause": ("paused", True),
    "flatten": ("paused", True),
    "resume": ("paused", False),
    "agent_on": ("agent_paper", True),
    "agent_off": ("agent_paper", False),
}


@dataclass
class Buy:
    """A buy that was allowed, and has been neither filled nor refused."""

    mint: str
    by: str
    lamports: int
    needs_tap: bool
    offered_until_ms: int = -1


def _lamports(sol: Decimal) -> int:
    return int(sol.scaleb(9))


def _within(mint: str, limits: dict[str, tuple[int, int]]) -> None:
    for rule, (reached, limit) in limits.items():
        if reached > limit:
            raise Broken("caps", rule, f"{reached:,} was reached, and the cap is {limit:,}", mint)


def _none_of(mint: str, doing: str, bars: dict[str, object]) -> None:
    for rule, holds in bars.items():
        if holds:
            raise Broken("caps", rule, f"{doing} in spite of it", mint)


class CapChecker:
    def __init__(self, header: Header, ledger: Ledger) -> None:
        assert header.book
        book, state, today = header.book, ledger.checkpoint, header.book.today
        self._header, self._ledger, self._caps = header, ledger, ledger.strategy["caps"]
        self._day, self._opening, self._halted = today.number, today.opening_lamports, bool(today.halt)
        self._counts = Counter(entries=today.entries, sessions=today.sessions, turns=today.turns)
        self._streak, self._peak = today.loss_streak, Fraction(book.peak_lamports)
        self._highest_peak = self._peak  # the books give a range for equity, and `_peak` is its low end
        self._mandate, self._mandate_spent = book.mandate, book.mandate_spent_lamports
        self._on = {switch: getattr(state, switch, False) for switch, _ in _SWITCHES.values()}
        self._gaps = set(state.gaps if state else ())
        self._usage = Usage(0, state.spent_usd, state.plan_used_pct) if state else Usage(0)
        self._request: Request | None = None
        self._filled = self._ended = False
        self._buys = {
            order.id: Buy(order.mint, order.by, order.lamports, order.waits_for == "tap", 2**62)
            for order in (state.orders.values() if state else ())
            if order.side == "buy"
        }

    def see(self, line: Line) -> None:
        if self._filled:
            self._after_fill()
        match line:
            case Day() if line.t // DAY_MS > self._day:
                self._day, self._opening, self._halted = line.t // DAY_MS, line.equity_lamports, False
                self._counts, self._streak = Counter(), 0
                self._move_peak(line)
            case Control(action="revoke"):
                self._mandate = None
            case Control():
                switch, position = _SWITCHES[line.action]
                self._on[switch] = position
            case Arm() if line.mandate != self._mandate:
                self._mandate, self._mandate_spent = line.mandate, 0
            case Gap():
                (self._gaps.add if line.open else self._gaps.discard)(line.venue)
            case Usage():
                self._usage = line
            case Halt():
                self._halted = True
            case End():
                self._ended = True
            case Ask():
                self._ask(line)
            case _:
                self._follow_order(line)

    def _move_peak(self, day: Day) -> None:
        equity = Fraction(day.equity_lamports)
        if not day.new_peak:
            self._peak, self._highest_peak = max(self._peak, equity), max(self._highest_peak, equity)
        elif equity * 100 <= self._highest_peak * (100 - self._caps["max_drawdown_pct"]):
            self._peak = self._highest_peak = equity
        else:
            raise Broken("caps", "max_drawdown_pct", "the peak was lowered before the cap was reached")

    def _follow_order(self, line: Line) -> None:
        match line:
            case Request():
                self._request = line
            case Clamp():
                self._clamp(line)
            case Approval() if buy := self._buys.get(line.order):
                buy.offered_until_ms = line.expires_ms
            case Tap(approved=True) if buy := self._buys.get(line.order):
                buy.needs_tap &= self._ledger.now_ms > buy.offered_until_ms
            case Refusal(order=str(order)):
                self._buys.pop(order, None)
            case Fill():
                self._filled = True
                if line.side == "buy":
                    self._buy(line)

    def _today(self, counted: str, mint: str) -> int:
        if self._ledger.now_ms // DAY_MS > self._day:
            raise Broken("caps", "day", f"today's {counted} were counted against an earlier day", mint)
        return self._counts[counted]

    def _ask(self, ask: Ask) -> None:
        runner, usage = self._ledger.runner, self._usage
        _none_of(ask.mint, "a model was asked", {"killed": self._on["killed"]})
        if ask.phase == "question":
            spent = {
                "max_turns_per_day": usage.turns >= runner["max_turns_per_day"],
                "max_usd_per_day": usage.spent_usd >= runner["max_usd_per_day"],
                "max_plan_pct": usage.plan_used_pct >= runner["max_plan_pct"],
            }
            _none_of(ask.mint, "a question was asked", spent)
            return
        if not self._header.metered:
            return
        self._counts.update(turns=1, sessions=ask.opens_session)
        counted = ("turns", "sessions") if ask.opens_session else ("turns",)
        _within(
            ask.mint,
            {f"max_{c}_per_day": (self._today(c, ask.mint), runner[f"max_{c}_per_day"]) for c in counted},
        )
        bars = {
            "max_usd_per_day": usage.spent_usd >= runner["max_usd_per_day"],
            "max_plan_pct": ask.opens_session and usage.plan_used_pct >= runner["max_plan_pct"],
        }
        _none_of(ask.mint, "a model was asked", bars)

    def _clamp(self, clamp: Clamp) -> None:
        buy = self._buys.get(clamp.order)
        if buy is None:
            by = self._request.by if self._request and self._request.order == clamp.order else None
            trader = by or self._header.trader
            tier = self._mandate.tier if trader == "agent" and self._mandate else None
            needs_tap = tier == "approve" or (self._header.approvals and trader != "user")
            buy = self._buys[clamp.order] = Buy(clamp.mint, trader, clamp.asked, needs_tap)
        _within(clamp.mint, {"asked": (clamp.lamports, buy.lamports)})
        buy.lamports = clamp.lamports
        if buy.lamports:
            self._check_room(buy)

    def _placed(self) -> list[str]:
        lapsed_ms = self._ledger.now_ms - KEEPS_ITS_PLACE_MS
        holdings = self._ledger.holdings.items()
        return [mint for mint, holding in holdings if not holding.waiting or holding.priced_ms > lapsed_ms]

    def _check_room(self, buy: Buy) -> None:
        """The book must stay inside its caps even if every pending buy fills."""
        ledger, caps, buys = self._ledger, self._caps, self._buys.values()
        pending, holding = sum(each.lamports for each in buys), ledger.holdings.get(buy.mint)
        in_coin = sum(each.lamports for each in buys if each.mint == buy.mint)
        in_coin += holding.cost if holding else 0
        limits = {
            "max_trade_sol": (buy.lamports, _lamports(caps["max_trade_sol"])),
            "runner.max_trade_sol": (buy.lamports, _lamports(ledger.runner["max_trade_sol"])),
            "max_coin_sol": (in_coin, _lamports(caps["max_coin_sol"])),
            "max_exposure_sol": (ledger.exposure + pending, _lamports(caps["max_exposure_sol"])),
            "cash": (pending, ledger.cash),
            "max_positions": (len({*self._placed(), *(each.mint for each in buys)}), caps["max_positions"]),
            "max_entries_per_day": (
                self._today("entries", buy.mint) + len(buys),
                caps["max_entries_per_day"],
            ),
        }
        if buy.by == "agent" and (mandate := self._mandate):
            spent = self._mandate_spent + sum(each.lamports for each in buys if each.by == "agent")
            limits["mandate.trade"] = buy.lamports, mandate.trade_lamports
            limits["mandate.coin"] = in_coin, mandate.coin_lamports
            limits["mandate.total"] = spent, mandate.total_lamports
        _within(buy.mint, limits)

    def _buy(self, fill: Fill) -> None:
        buy = self._buys.get(fill.order)
        if buy is None or (buy.mint, buy.by) != (fill.mint, fill.by):
            raise Broken("caps", "unclamped", "a buy was filled that no clamp had allowed", fill.mint)
        _within(fill.mint, {"clamp": (fill.lamports, buy.lamports)})
        self._check_room(buy)
        _none_of(fill.mint, "a buy was filled", self._bars(buy, fill))
        del self._buys[fill.order]
        self._counts["entries"] += 1
        self._mandate_spent += fill.lamports if buy.by == "agent" else 0

    def _bars(self, buy: Buy, fill: Fill) -> dict[str, object]:
        caps, mandate, (_, equity) = self._caps, self._mandate, self._ledger.equity()
        # A further buy meets a pool that our earlier ones have deepened.
        holding, tokens = self._ledger.holdings.get(fill.mint), fill.pool.tokens
        left = tokens - min(holding.units if holding else 0, tokens // 2)
        grown = Fraction(fill.lamports - fill.fee_lamports, ceil(Fraction(fill.pool.sol * tokens, left))) + 1
        bars: dict[str, object] = {
            "killed": self._on["killed"],
            "paused": self._on["paused"] and buy.by != "user",
            "feed_gap": fill.venue in self._gaps,
            "not_approved": buy.needs_tap,
            "halt": self._halted,
            "max_daily_loss_sol": self._opening - equity >= _lamports(caps["max_daily_loss_sol"]),
            "max_drawdown_pct": equity * 100 <= self._peak * (100 - caps["max_drawdown_pct"]),
            "max_loss_streak": self._streak >= caps["max_loss_streak"],
            "max_impact_pct": (grown**2 - 1) * 100 > caps["max_impact_pct"],
        }
        if buy.by == "agent":
            bars["agent_paper_off"] = not self._on["agent_paper"]
            bars["no_mandate"] = mandate is None or fill.t >= mandate.expires_ms
            bars["mandate.daily_loss"] = mandate and self._opening - equity >= mandate.daily_loss_lamports
        return bars

    def _after_fill(self) -> None:
        self._filled = False
        least, most = self._ledger.equity()
        self._peak, self._highest_peak = max(self._peak, least), max(self._highest_peak, most)
        if closed := self._ledger.closed:
            self._streak = self._streak + 1 if closed.profit < 0 else 0

    def check_stopped(self) -> None:
        if self._filled:
            self._after_fill()
        if self._buys and (self._on["killed"] or self._ended):
            [buy, *_] = self._buys.values()
            raise Broken("exits never wait", "kill", "a buy was left pending after the stop", buy.mint)
