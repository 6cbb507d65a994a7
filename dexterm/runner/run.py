"""The run inside an owner: getting its model ready, and starting or stopping it while the book stays open."""

import asyncio
from heapq import heapify

from dexterm.core import orders
from dexterm.core.events import End, Listing
from dexterm.core.machine import Core
from dexterm.core.state import Context, Progress, Rules
from dexterm.core.text import CoinText
from dexterm.engines.session import Session
from dexterm.engines.spending import usage
from dexterm.errors import DextermError
from dexterm.home import kill_switch
from dexterm.runner import store
from dexterm.runner.asking import Asking
from dexterm.runner.driver import Driver
from dexterm.runner.journal import unwritable
from dexterm.runner.news import News, as_error
from dexterm.runner.recent import RecentLines
from dexterm.tape.format import Header, run_header

RETRY_MODEL_S = 10


class LiveRun:
    """With no session, the owner is idle."""

    def __init__(
        self, session: Session | None, driver: Driver, recent: RecentLines, news: News, about: str
    ) -> None:
        self.session = session
        self.asking: Asking | None = None  # once the session is open and warm
        self._driver, self._recent, self._news, self._about = driver, recent, news, about
        self._starting: asyncio.Task[None] | None = None
        self._switching = asyncio.Lock()

    @property
    def awaits_model(self) -> bool:
        return self.session is not None and self.asking is None

    @property
    def is_starting(self) -> bool:
        return self._starting is not None and not self._starting.done()

    def header(self, core: Core, session: Session | None, *, checkpoint: bool = True) -> Header:
        agent, model = (session.agent, session.model) if session else (store.NO_ENGINE, None)
        state = core.state if checkpoint else None
        return run_header(
            core.rules, agent, model, about=self._about, book=core.book, checkpoint=state, memory=core.memory
        )

    async def _open(self, session: Session) -> Asking:
        asking = Asking(await session.__aenter__(), self._driver, self._recent, self._news.complain)
        try:
            await session.warm()
        except BaseException:
            await asking.close()
            raise
        asking.rest()
        return asking

    async def load(self, *, outwait: bool) -> None:
        """Get the first session's model ready. With `outwait`, one that is down is tried until it answers."""
        assert self.session
        told = None
        while not self.asking:
            try:
                self.asking = await self._open(self.session)
            except Exception as failure:  # whatever is wrong with the model, the exits must go on
                if not outwait:
                    raise
                error = as_error(failure)
                if error.cause != told:
                    self._news.notify(
                        f"{error.cause} Exits go on, and entries wait for the model. {error.fix}"
                    )
                told = error.cause
                await asyncio.sleep(RETRY_MODEL_S)
        self._driver.feed(usage(self.session, 0))
        if told:
            self._news.notify("The model answers again, so entries are allowed.")

    async def start(self, rules: Rules, session: Session) -> None:
        """Run a strategy in an idle owner. A pause stays as it is."""
        async with self._switching:
            self._check_start()
            self._starting = asyncio.create_task(self._start(rules, session))
            try:
                await self._starting
            except asyncio.CancelledError:
                if self._driver.stopped:
                    raise
                raise DextermError("The run was stopped while its model loaded.") from None

    async def _start(self, rules: Rules, session: Session) -> None:
        asking = await self._open(session)
        try:
            self._check_start()  # much can happen while a model loads
            self._switch(rules, asking)
        except BaseException:
            await asking.close()
            raise
        self._driver.feed(usage(session, 0))

    def _check_start(self) -> None:
        core = self._driver.core
        if self.session or self._driver.stopped:
            cause = f"{core.rules.strategy.name} is already running."
            raise DextermError(cause, "Stop it:  dexterm autotrade stop")
        if core.state.killed or kill_switch.killed():
            raise kill_switch.refusal()

    async def stop(self) -> None:
        """Back to idle, keeping the positions and their exits."""
        driver = self._driver
        if self._starting and not self.session:
            self._starting.cancel()
        async with self._switching:
            if not (asking := self.asking):
                return
            if driver.journal.trouble:
                raise unwritable(driver.journal.trouble)
            driver.catch_up()
            state = driver.core.state
            timers = list(state.timers)  # End clears them, but sales on their way still need theirs
            driver.step(End(state.now_ms))
            state.timers[:] = timers
            self._switch(driver.core.rules._replace(slots=0, trader="session"), None)
            await asking.close()

    def _switch(self, rules: Rules, asking: Asking | None) -> None:
        """Rules are fixed for a tape, so new ones take a new part and a new core."""
        driver, journal = self._driver, self._driver.journal
        driver.catch_up()
        session = asking.session if asking else None
        copy = self.header(driver.core, None)
        core = Core(rules, copy.opening_book(), copy.state(), driver.core.memory)
        if asking and rules.trader != "agent":
            store.fund(core.book, rules.strategy)
        _adopt(core)
        if asking:
            _judge_afresh(core)
        if not journal.rotate(self.header(core, session)):
            assert journal.trouble, "only a failed write stops a rotation"
            raise unwritable(journal.trouble)
        journal.end_copy()
        self._recent.switch(running=session is not None)
        driver.core, self.session, self.asking = core, session, asking
        driver.ring()


def _judge_afresh(core: Core) -> None:
    """The last run gave up on every coin as it ended, and its questions may have been others, or none."""
    state = core.state
    busy = {*core.book.positions, *(order.mint for order in state.orders.values())}
    texts, state.progress = {mint: progress.text for mint, progress in state.progress.items()}, {}
    for mint, coin in state.coins.items():
        if mint not in busy:
            coin.stage, coin.obstacle, coin.waits, coin.asks = "watching", "no_trades", 0, {}
        if core.rules.strategy.questions:
            named = Listing(state.now_ms, mint, coin.name, coin.symbol)
            state.progress[mint] = Progress(texts.get(mint) or CoinText().with_listing(named), texts=1)


def _adopt(core: Core) -> None:
    """Fit a state that was kept under other rules to these."""
    state = core.state
    for coin in state.coins.values():
        core.wallets.enrol(coin)
        coin.window_ms = core.rules.strategy.entry.window_s * 1000
    state.timers[:] = [timer for timer in state.timers if timer[2] not in ("review", "time_stop")]
    heapify(state.timers)
    for position in core.book.positions.values():
        orders.watch(Context(core.rules, core.book, state), position)
