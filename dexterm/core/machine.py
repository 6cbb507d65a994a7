"""The core itself: `step` takes one event and returns the records that it caused."""

from collections.abc import Callable, Sequence
from heapq import heappop

from dexterm.core import adds, candidates, orders, questions, sessions
from dexterm.core.book import DAY_MS, Book
from dexterm.core.clamp import check_losses, is_past_drawdown
from dexterm.core.coin import Coin
from dexterm.core.events import (
    Action,
    Control,
    End,
    Event,
    Gap,
    Hole,
    Listing,
    Lookup,
    Migration,
    Reply,
    Request,
    Tap,
    Tick,
    Trade,
    Unpriced,
    Usage,
)
from dexterm.core.exits import Sale
from dexterm.core.memory import Memory
from dexterm.core.records import Balance, Day, Record
from dexterm.core.state import Alarm, Context, Rules, State
from dexterm.core.wallet_lists import WalletLists

SWEEP_MS = 60_000
TRIM_MS = 5 * 60_000  # old prices change no result, and only take memory
FORGET_MS = 30 * 60_000
NEVER = 2**62


class Core:
    def __init__(
        self, rules: Rules, book: Book, checkpoint: State | None = None, memory: Memory | None = None
    ) -> None:
        self.rules, self.book, self.state = rules, book, checkpoint or State()
        self.memory = memory or Memory()
        self.wallets = WalletLists(rules.strategy.wallets.follow, rules.strategy.wallets.avoid)
        self._context = Context(rules, book, self.state)
        self._window_ms = rules.strategy.entry.window_s * 1000
        self._started = checkpoint is not None

    @property
    def due_ms(self) -> int:
        """When the core next wants a Tick."""
        return self.state.timers[0][0] if self.state.timers else NEVER

    def step(self, event: Event) -> Sequence[Record]:
        context = self._context
        state, t = context.state, event.t
        if not self._started:
            self._start(t)
        # At one instant the market moves first: only a Tick fires the timers of its own millisecond.
        if state.timers and state.timers[0][0] <= t:
            self._fire(t - 1)
            state.now_ms = max(state.now_ms, t)
            self._open_day()  # a sweep is due at every midnight, so no day starts unnoticed
        elif t > state.now_ms:
            state.now_ms = t
        if type(event) is Trade:
            self._trade(event)
        elif type(event) is Tick:
            self._open_day()
            self._fire(t)
        else:
            self._open_day()
            self._handle(event)
        if state.queue:
            sessions.dispatch(context)
        if not context.records:
            return ()
        records, context.records = context.records, []
        return records

    def _start(self, now_ms: int) -> None:
        """Watch the positions of a stored book again. Their prices are old until a trade comes."""
        self._started, self.state.now_ms = True, now_ms
        self._open_day()
        self.book.lose_prices()
        for position in self.book.positions.values():
            coin, pool = self._coin(position.mint), position.pool
            coin.name, coin.creator, coin.stage = position.name, position.creator, "done"
            coin.last = Trade(now_ms, position.mint, pool.sol, pool.tokens, venue=position.venue)
            coin.price, coin.suspect, coin.migrating = position.price, position.suspect, position.migrating
            coin.interrupted, coin.mayhem = True, position.mayhem
            orders.watch(self._context, position)

    def _coin(self, mint: str) -> Coin:
        state = self.state
        if coin := state.coins.get(mint):
            return coin
        if not state.coins:
            self._open_day()
            self._plan_sweep()
        coin = state.coins[mint] = Coin(mint, state.now_ms, self._window_ms)
        self.wallets.enrol(coin)
        coin.recall(self.memory)
        return coin

    def _trade(self, trade: Trade) -> None:
        mint = trade.mint
        coin = self.state.coins.get(mint) or self._coin(mint)
        if position := self.book.positions.get(mint):
            self.book.mark(position, trade)
        believed = coin.absorb(trade)
        if wallet := trade.wallet:
            if wallet == coin.creator or coin.creator is None:  # no one else's trade is remembered
                self.memory.trade(trade)
            if believed and wallet in self.wallets.listed:
                self.wallets.note(coin, trade)
        if not believed:
            return
        if position:
            orders.protect(self._context, position, coin)
        elif coin.stage == "watching":
            candidates.consider(self._context, coin)
        if mint in self._context.orders_by_coin:
            orders.fill_waiting(self._context, mint)
        if position and position.adds:
            adds.consider(self._context, position, coin)

    def _handle(self, event: Event) -> None:
        context, state = self._context, self.state
        self.book.apply(event)
        self.memory.apply(event)
        match event:
            case Listing():
                listed = self._coin(event.mint)
                listed.describe(event)
                listed.recall(self.memory)
                if questions.hear(context, event):
                    candidates.resume(context, listed)
            case Hole() if coin := state.coins.get(event.mint):
                coin.miss(event)
                if position := self.book.positions.get(event.mint):
                    orders.note_seller(context, position, coin)
            case Lookup() if coin := state.coins.get(event.mint):
                coin.learn(event)
                if coin.stage == "watching" and coin.last:
                    candidates.consider(context, coin)
            case Migration() if coin := state.coins.get(event.mint):
                if coin.last is None or coin.last.venue == "curve":
                    coin.migrating = True
                    coin.lose_track()
            case Unpriced() if coin := state.coins.get(event.mint):
                coin.interrupted = True
            case Gap():
                self._gap(event)
            case Reply():
                sessions.answer(context, event)
            case Usage():
                state.spent_usd, state.plan_used_pct = event.spent_usd, event.plan_used_pct
                state.hosted_turns, state.hosted_sessions = event.turns, event.sessions
                state.out_of_usd = event.out_of_usd
            case Control():
                self._control(event.action)
            case Request():
                orders.request(context, event)
            case Tap():
                orders.tap(context, event)
            case End():
                self._end()

    def _gap(self, gap: Gap) -> None:
        state = self.state
        state.gaps = [venue for venue in state.gaps if venue != gap.venue] + ([gap.venue] if gap.open else [])
        for coin in state.coins.values():
            coin.cross(gap)

    def _control(self, action: Action) -> None:
        context, state = self._context, self.state
        match action:
            case "kill":
                state.killed = True
                sessions.cancel(context, "killed")
                orders.cancel_buys(context, "killed")
            case "release":
                state.killed = False
            case "pause":
                state.paused = True
                orders.cancel_buys(context, "paused", keep="user")
            case "resume":
                state.paused = False
            case "flatten":
                state.paused = True  # or the next candidate would undo it
                orders.cancel_buys(context, "paused")
                for mint in self.book.positions:
                    orders.sell(context, mint, Sale("flatten"), "user")
            case "agent_on" | "agent_off":
                state.agent_paper = action == "agent_on"

    def _end(self) -> None:
        context, book = self._context, self.book
        sessions.cancel(context, "run_ended")
        orders.cancel_buys(context, "run_ended")
        for coin in self.state.coins.values():
            candidates.leave(context, coin)
        self.state.timers.clear()
        totals = (book.cash_lamports, book.equity_lamports)
        results = (book.realised_lamports, book.unrealised_lamports, book.fee_lamports)
        context.record(Balance(self.state.now_ms, *totals, *results, len(book.positions)))

    def _fire(self, until_ms: int) -> None:
        state = self.state
        while state.timers and state.timers[0][0] <= until_ms:
            due_ms, _, alarm, key = heappop(state.timers)
            state.now_ms = max(state.now_ms, due_ms)
            self._open_day()
            if alarm == "sweep":
                self._sweep()
            else:
                _ALARMS[alarm](self._context, key)
            sessions.dispatch(self._context)

    def _open_day(self) -> None:
        if self.state.now_ms // DAY_MS > self.book.today.number:
            # A halt lasts a day. A halted book cannot earn its old peak back, so it lets go of it.
            new_peak = is_past_drawdown(self._context)
            self._context.record(Day(self.state.now_ms, self.book.equity_lamports, new_peak))

    def _plan_sweep(self) -> None:
        # On the minute, so that one of them opens each UTC day.
        self._context.after(SWEEP_MS - self.state.now_ms % SWEEP_MS, "sweep")

    def _sweep(self) -> None:
        """Forget dead coins and old prices, so that memory stays flat."""
        state, context = self.state, self._context
        check_losses(context)
        busy = {*self.book.positions, *(each.mint for each in (*state.queue, *state.asked))}
        busy.update(order.mint for order in state.orders.values())
        forgotten_before_ms, trims = state.now_ms - FORGET_MS, state.now_ms % TRIM_MS < SWEEP_MS
        for coin in list(state.coins.values()):
            if coin.seen_ms < forgotten_before_ms and coin.mint not in busy:
                candidates.leave(context, coin)
                del state.coins[coin.mint]
                state.progress.pop(coin.mint, None)
            elif trims:
                coin.forget(state.now_ms)
            elif coin.flow and coin.flow.waiting:  # whole trades, which take the most memory
                coin.flow.forget(state.now_ms - coin.window_ms)
        if state.coins:
            self._plan_sweep()


def _time_stop(context: Context, mint: str) -> None:
    if position := context.book.positions.get(mint):
        orders.protect(context, position, context.state.coins[mint])


_ALARMS: dict[Alarm, Callable[[Context, str], None]] = {
    "fill": orders.arrive,
    "quote": orders.miss_quote,
    "approval": orders.lapse,
    "window": sessions.expire,
    "again": candidates.again,
    "review": sessions.review,
    "time_stop": _time_stop,
}
