"""The book's owner: the one process that runs the core, inside whatever event loop it already has.

    async with Owner(source, rules, session) as owner:    # no session: idle, minding exits and orders
        client = Client(Service(owner).exchange)          # other processes use Client()
        await owner.wait()                                # until it is told to stop

runner.live wires one to the live market, its socket and Telegram, or to a recording. Most callers want that.
"""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack
from heapq import heapify
from pathlib import Path
from typing import Self

from dexterm.core import orders
from dexterm.core.events import Action, Control, End, Gap, Line, MarketEvent, Usage
from dexterm.core.machine import Core
from dexterm.core.records import Record
from dexterm.core.state import Context, Rules
from dexterm.core.strategy import Strategy
from dexterm.engines.session import Session
from dexterm.engines.spending import usage
from dexterm.errors import DextermError
from dexterm.home import folder, home, kill_switch
from dexterm.home.config import load_config
from dexterm.runner import store
from dexterm.runner.asking import Asking
from dexterm.runner.budget import Budget
from dexterm.runner.clock import Clock
from dexterm.runner.driver import Driver
from dexterm.runner.journal import TapeJournal, unwritable
from dexterm.runner.messages import MAX_WATCHED, RunNotice
from dexterm.runner.news import News
from dexterm.runner.parts import Parts
from dexterm.runner.recent import RecentLines
from dexterm.runner.sources import Source
from dexterm.runner.tasks import Tasks
from dexterm.tape.format import Header, run_header
from dexterm.tape.write import TapeWriter

BEAT_S = 0.2
CHORES_EVERY_MS = 2_000
RETRY_MODEL_S = 10


class Owner:
    """Without `rules`, the book's last strategy supplies the caps. A position keeps its own exits.

    `stored=False` gives a fresh book that is kept nowhere. `out` gets a whole tape, until the rules change.
    A `resident` owner goes back to idle when its run is stopped, where a runner ends.
    """

    def __init__(
        self,
        source: Source,
        rules: Rules | None = None,
        session: Session | None = None,
        *,
        stored: bool = True,
        resident: bool = False,
        out: Path | None = None,
        about: str = "The live market",
        clock: Clock | None = None,
    ) -> None:
        self.stored, self.resident = stored, resident
        self.news, self.recent, self.journal = News(), RecentLines(), TapeJournal(self._report)
        self.session = session
        self.asking: Asking | None = None  # once the session is open and warm
        self._loading: asyncio.Task[None] | None = None
        self.tasks = Tasks(self._fail)
        self._source, self._rules, self._out, self._about = source, rules, out, about
        self._clock = clock or Clock()
        self._config = load_config()
        self._budget = Budget(home() / "book", self._config.tapes.budget_mb, self.notify)
        self._wanted: dict[str, None] = {}  # by clients, oldest first
        self._watched: set[str] = set()
        self._chores_ms = 0
        self._switching = asyncio.Lock()
        self._ending = asyncio.Event()
        self._failure: BaseException | None = None
        self.closed = False

    @property
    def core(self) -> Core:
        return self.driver.core

    async def __aenter__(self) -> Self:
        rules, session = self._rules, self.session
        async with AsyncExitStack() as stack:
            if self.stored:
                await stack.enter_async_context(store.holding_book())
            found = await asyncio.to_thread(store.restore) if self.stored else None
            found = found or store.fresh(rules.strategy if rules else Strategy())
            if rules:
                store.fund(found.book, rules.strategy)
            rules = rules or Rules(found.strategy, self._config.runner.caps, 0, self._config.runner.approvals)
            core = Core(rules if session else rules._replace(slots=0), found.book, memory=found.memory)
            self.driver = Driver(core, self._clock, self.journal, self._caused)
            stack.push_async_callback(self.close)
            self._open_tapes(self._header(core, session, checkpoint=False))
            self._begin(found)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._stack.aclose()

    async def _open(self, session: Session) -> Asking:
        asking = Asking(await session.__aenter__(), self.driver, self.recent, self.complain)
        try:
            await session.warm()
        except BaseException:
            await asking.close()
            raise
        asking.rest()
        return asking

    async def _load(self, session: Session) -> None:
        """Get the model ready while the socket answers. A book with positions outwaits one that is down."""
        if minding := bool(self.core.book.positions):
            self.tasks.spawn(self._feed.run())
        told = None
        while not self.asking:
            try:
                self.asking = await self._open(session)
            except Exception as failure:  # whatever is wrong with the model, the exits must go on
                if not minding:
                    raise
                error = _as_error(failure)
                if error.cause != told:
                    self.notify(f"{error.cause} Exits go on, and entries wait for the model. {error.fix}")
                told = error.cause
                await asyncio.sleep(RETRY_MODEL_S)
        self.driver.feed(usage(session, 0))
        if told:
            self.notify("The model answers again, so entries are allowed.")
        if not minding:
            self.tasks.spawn(self._feed.run())

    @property
    def awaits_model(self) -> bool:
        return self.session is not None and self.asking is None

    def _hear(self, event: MarketEvent) -> None:
        """Until the model is ready, a coin that is not held or ordered could only use up turns."""
        if not self.awaits_model or isinstance(event, Gap) or event.mint in self._watched:
            self.driver.hear(event)

    def _header(self, core: Core, session: Session | None, *, checkpoint: bool = True) -> Header:
        agent, model = (session.agent, session.model) if session else (store.NO_ENGINE, None)
        state = core.state if checkpoint else None
        return run_header(
            core.rules, agent, model, about=self._about, book=core.book, checkpoint=state, memory=core.memory
        )

    def _open_tapes(self, header: Header) -> None:
        self.journal.copy = TapeWriter(self._out, header) if self._out else None
        if self.stored:
            try:
                self.journal.parts = Parts(folder("book"), header, self._config.tapes.part_minutes)
            except OSError as error:
                raise unwritable(error) from None

    def _begin(self, found: store.Stored) -> None:
        self._feed = self._source(self._hear)
        self.recent.note(found.settled.values())
        self.driver.feed(usage(self.session, 0) if self.session else Usage(0))
        for event in found.unfinished(self.core.state.now_ms):
            self.driver.feed(event)
        exits = self.core.rules.strategy.exits
        if others := sum(position.exits != exits for position in self.core.book.positions.values()):
            self.notify(
                f"Open positions that keep the exits they were opened under, not this run's: {others}."
            )
        if found.closing:
            self.notify(f"Sales that the last run left unfinished: {len(found.closing)}. They go ahead now.")
        self.journal.seek_room()
        self.beat()
        self.tasks.spawn(self._keep_beating())
        if self.stored:
            self.tasks.spawn(self._budget.run())
        if self.session:
            self._loading = self.tasks.spawn(self._load(self.session))
        else:
            self.tasks.spawn(self._feed.run())

    async def close(self) -> None:
        """End the run and seal the tapes. The lock is held until the `with` block is left."""
        if self.closed:
            return
        self.closed = True
        try:
            if self.core.state.now_ms:
                self.driver.feed(End(0))
            self.driver.stop()
            self.journal.close()
            if self._out and self.journal.copy and self.awaits_model and not self.recent.trades:
                self._out.unlink()  # the run never began, and the next try may want the name
        finally:
            self.recent.wake()
            self.news.end()
            await self.tasks.close()
            if self.asking:
                await self.asking.close()

    async def ready(self) -> None:
        """Until the run's model is ready or, if it cannot be, the owner is ending."""
        if self._loading:
            await asyncio.wait([self._loading])
        if self._failure:
            raise self._failure

    async def wait(self) -> None:
        """Until `finish` is called. It raises whatever broke the feed."""
        await self._ending.wait()
        if self._failure:
            raise self._failure

    def finish(self) -> None:
        self._ending.set()

    def _fail(self, failure: BaseException) -> None:
        self._failure = self._failure or failure
        if self.resident or not self.awaits_model:  # a runner that cannot start says why as it exits
            self.complain(failure)
        self.finish()

    def complain(self, failure: BaseException) -> None:
        self.notify(_as_error(failure).cause)

    def notify(self, text: str) -> None:
        self.news.tell([RunNotice(self._clock.now_ms(), text)])

    def _report(self, lines: Sequence[Line]) -> None:
        self.recent.note(lines)
        self.news.tell(lines)

    def _caused(self, records: Sequence[Record]) -> None:
        if self.asking:
            self.asking.follow(records)
        self.watch(())

    def watch(self, mints: Iterable[str]) -> None:
        """Keep prices coming for the coins held or ordered, and for the latest that clients asked for."""
        wanted = dict.fromkeys(mints)
        if wanted:
            earlier = [mint for mint in self._wanted if mint not in wanted]
            self._wanted = dict.fromkeys([*earlier, *wanted][-MAX_WATCHED:])
        ordered = (order.mint for order in self.core.state.orders.values())
        if (watched := {*self._wanted, *self.core.book.positions, *ordered}) != self._watched:
            self._watched = watched
            self._feed.watch(watched)

    def control(self, action: Action) -> None:
        self.driver.feed(Control(0, action))

    async def _keep_beating(self) -> None:
        while True:
            await asyncio.sleep(BEAT_S)
            self.beat()

    def beat(self) -> None:
        """All that must happen even when the market is silent."""
        journal, driver = self.journal, self.driver
        # Deleting the file releases nothing here: that takes `kill --release`.
        if not self.core.state.killed and kill_switch.killed():
            self.control("kill")
        driver.ring()
        journal.commit()
        now_ms = self._clock.now_ms()
        if self.asking:
            self.asking.beat(now_ms)
        # A reply to an ask in an earlier part could not be replayed, so rotation waits for the model.
        if journal.parts and journal.parts.is_due(now_ms) and not (self.core.state.asked or journal.trouble):
            journal.rotate(self._header(self.core, self.session))
            self._budget.check_soon()
        if now_ms >= self._chores_ms:
            self._chores_ms = now_ms + CHORES_EVERY_MS
            self.recent.keep_only(self.core.state.coins)
            self.watch(())
            if driver.blind:
                journal.seek_room()
        if driver.blind != (journal.trouble is not None):
            self._mind_the_disk(journal.trouble)

    def _mind_the_disk(self, trouble: OSError | None) -> None:
        if trouble:
            error = unwritable(trouble)
            self.notify(f"{error.cause} Entries are stopped, and exits go on. {error.fix}")
        else:
            self.notify("The tape can be written again, so entries are allowed.")
        self.driver.set_blind("the tape cannot be written" if trouble else None)

    async def start(self, rules: Rules, session: Session) -> None:
        """Run a strategy in an idle owner. A pause stays as it is."""
        async with self._switching:
            self._check_start(rules)
            self._loading = loading = asyncio.create_task(self._start(rules, session))
            try:
                await loading
            except asyncio.CancelledError:
                if self.closed:
                    raise
                raise DextermError("The run was stopped while its model loaded.") from None

    async def _start(self, rules: Rules, session: Session) -> None:
        asking = await self._open(session)
        try:
            self._check_start(rules)  # much can happen while a model loads
            self._switch(rules, asking)
        except BaseException:
            await asking.close()
            raise
        self.driver.feed(usage(session, 0))

    def _check_start(self, rules: Rules) -> None:
        strategy = self.core.rules.strategy
        if self.session or self.closed:
            raise DextermError(f"{strategy.name} is already running.", "Stop it:  dexterm autotrade stop")
        if self.core.state.killed or kill_switch.killed():
            raise kill_switch.refusal()

    async def stop_run(self) -> None:
        """Back to idle, keeping the positions and their exits."""
        if self._loading and not self.session:
            self._loading.cancel()
        async with self._switching:
            if not (asking := self.asking):
                return
            if self.journal.trouble:
                raise unwritable(self.journal.trouble)
            self.driver.catch_up()
            state = self.core.state
            timers = list(state.timers)  # End clears them, but sales on their way still need theirs
            self.driver.step(End(state.now_ms))
            state.timers[:] = timers
            self._switch(self.core.rules._replace(slots=0, trader="session"), None)
            await asking.close()

    def _switch(self, rules: Rules, asking: Asking | None) -> None:
        """Rules are fixed for a tape, so new ones take a new part and a new core."""
        self.driver.catch_up()
        session = asking.session if asking else None
        copy = self._header(self.core, None)
        core = Core(rules, copy.opening_book(), copy.state(), self.core.memory)
        if asking and rules.trader != "agent":
            store.fund(core.book, rules.strategy)
        _adopt(core)
        if not self.journal.rotate(self._header(core, session)):
            assert self.journal.trouble, "only a failed write stops a rotation"
            raise unwritable(self.journal.trouble)
        self.journal.end_copy()
        self.driver.core, self.session, self.asking = core, session, asking
        self.driver.ring()


def _as_error(failure: BaseException) -> DextermError:
    return failure if isinstance(failure, DextermError) else DextermError(f"Unexpected fault: {failure!r}")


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
