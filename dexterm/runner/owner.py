"""The book's owner: the one process that runs the core, inside whatever event loop it already has.

    async with Owner(source, rules, session) as owner:    # no session: idle, minding exits and orders
        client = Client(CallHandler(owner).exchange)          # other processes use Client()
        await owner.wait()                                # until it is told to stop

runner.live wires one to the live market, its socket and Telegram, or to a recording. Most callers want that.
"""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Self

from dexterm.core.events import Control, End, Gap, Line, MarketEvent, Usage
from dexterm.core.machine import Core
from dexterm.core.records import Record
from dexterm.core.state import Rules
from dexterm.core.strategy import Strategy
from dexterm.engines.session import Session
from dexterm.engines.spending import usage
from dexterm.home import folder, home, kill_switch
from dexterm.home.config import load_config
from dexterm.runner import store
from dexterm.runner.budget import Budget
from dexterm.runner.clock import Clock
from dexterm.runner.driver import Driver
from dexterm.runner.journal import TapeJournal, unwritable
from dexterm.runner.news import News
from dexterm.runner.parts import Parts
from dexterm.runner.recent import RecentLines
from dexterm.runner.run import LiveRun
from dexterm.runner.sources import Source
from dexterm.runner.tasks import Tasks
from dexterm.runner.watching import Watching
from dexterm.tape.format import Header
from dexterm.tape.write import TapeWriter

BEAT_S = 0.2
CHORES_EVERY_MS = 2_000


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
        self._clock, self._config = clock or Clock(), load_config()
        self.news, self.recent, self.journal = News(self._clock), RecentLines(), TapeJournal(self._report)
        self.tasks = Tasks(self._fail)
        self._source, self._rules, self._session, self._out, self._about = source, rules, session, out, about
        self._loading: asyncio.Task[None] | None = None
        self._ending = asyncio.Event()
        self._failure: BaseException | None = None
        self._budget = Budget(home() / "book", self._config.tapes.budget_mb, self.news.notify)
        self._chores_ms = 0
        self.closed = False

    @property
    def core(self) -> Core:
        return self.driver.core

    async def __aenter__(self) -> Self:
        rules, session = self._rules, self._session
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
            self.run = LiveRun(session, self.driver, self.recent, self.news, self._about)
            stack.push_async_callback(self.close)
            self._open_tapes(self.run.header(core, session, checkpoint=False))
            self.watching = Watching(self._source(self._hear), self.driver)
            self._carry_on(found)
            self._set_to_work()
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._stack.aclose()

    async def _load(self) -> None:
        """Get the model ready while the socket answers. A book with positions needs its prices meanwhile."""
        if minding := bool(self.core.book.positions):
            self.tasks.spawn(self.watching.feed.run())
        await self.run.load(outwait=minding)
        if not minding:
            self.tasks.spawn(self.watching.feed.run())

    def _hear(self, event: MarketEvent) -> None:
        """Until the model is ready, a coin that is not held or ordered could only use up turns."""
        if not self.run.awaits_model or isinstance(event, Gap) or event.mint in self.watching.mints:
            self.driver.hear(event)

    def _open_tapes(self, header: Header) -> None:
        self.journal.copy = TapeWriter(self._out, header) if self._out else None
        if self.stored:
            try:
                self.journal.parts = Parts(folder("book"), header, self._config.tapes.part_minutes)
            except OSError as error:
                raise unwritable(error) from None

    def _carry_on(self, found: store.Stored) -> None:
        self.recent.note(found.settled.values())
        self.recent.switch(running=self._session is not None)  # those fills were an earlier run's
        self.driver.feed(usage(self._session, 0) if self._session else Usage(0))
        for event in found.unfinished(self.core.state.now_ms):
            self.driver.feed(event)
        exits = self.core.rules.strategy.exits
        if others := sum(position.exits != exits for position in self.core.book.positions.values()):
            self.news.notify(
                f"Open positions that keep the exits they were opened under, not this run's: {others}."
            )
        if found.closing:
            self.news.notify(
                f"Sales that the last run left unfinished: {len(found.closing)}. They go ahead now."
            )

    def _set_to_work(self) -> None:
        self.journal.seek_room()
        self.beat()
        self.tasks.spawn(self._keep_beating())
        if self.stored:
            self.tasks.spawn(self._budget.run())
        if self.run.session:
            self._loading = self.tasks.spawn(self._load())
        else:
            self.tasks.spawn(self.watching.feed.run())

    async def _keep_beating(self) -> None:
        while True:
            await asyncio.sleep(BEAT_S)
            self.beat()

    def beat(self) -> None:
        """All that must be done even when the market is silent."""
        driver, journal, run, state = self.driver, self.journal, self.run, self.core.state
        # Deleting the file releases nothing here: that takes `kill --release`.
        if not state.killed and kill_switch.killed():
            driver.feed(Control(0, "kill"))
        driver.ring()
        journal.commit()
        now_ms = driver.clock.now_ms()
        if run.asking:
            run.asking.beat(now_ms)
        # A reply to an ask in an earlier part could not be replayed, so rotation waits for the model.
        if journal.parts and journal.parts.is_due(now_ms) and not (state.asked or journal.trouble):
            journal.rotate(run.header(driver.core, run.session))
            self._budget.check_soon()
        if now_ms >= self._chores_ms:
            self._chores_ms = now_ms + CHORES_EVERY_MS
            self.recent.keep_only(state.coins)
            self.watching.refresh()
            if driver.blind:
                journal.seek_room()
        if journal.trouble and not driver.blind:
            error = unwritable(journal.trouble)
            self.news.notify(f"{error.cause} Entries are stopped, and exits go on. {error.fix}")
            driver.set_blind("the tape cannot be written")
        elif driver.blind and not journal.trouble:
            self.news.notify("The tape can be written again, so entries are allowed.")
            driver.set_blind(None)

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
            if self._out and self.journal.copy and self.run.awaits_model and not self.recent.trades:
                self._out.unlink()  # the run never began, and the next try may want the name
        finally:
            self.recent.wake()
            self.news.end()
            await self.tasks.close()
            if self.run.asking:
                await self.run.asking.close()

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
        if self.resident or not self.run.awaits_model:  # a runner that cannot start says why as it exits
            self.news.complain(failure)
        self.finish()

    def _report(self, lines: Sequence[Line]) -> None:
        self.recent.note(lines)
        self.news.tell(lines)

    def _caused(self, records: Sequence[Record]) -> None:
        if self.run.asking:
            self.run.asking.follow(records)
        self.watching.refresh()
