"""All that an owner must do even when the market is silent."""

import asyncio

from dexterm.core.events import Control
from dexterm.home import kill_switch
from dexterm.runner.budget import Budget
from dexterm.runner.driver import Driver
from dexterm.runner.journal import unwritable
from dexterm.runner.news import News
from dexterm.runner.recent import RecentLines
from dexterm.runner.run import LiveRun
from dexterm.runner.watching import Watching

BEAT_S = 0.2
CHORES_EVERY_MS = 2_000


class Upkeep:
    def __init__(
        self,
        driver: Driver,
        run: LiveRun,
        watching: Watching,
        recent: RecentLines,
        budget: Budget,
        news: News,
    ) -> None:
        self._driver, self._run, self._watching = driver, run, watching
        self._recent, self._budget, self._news = recent, budget, news
        self._chores_ms = 0

    async def keep_beating(self) -> None:
        while True:
            await asyncio.sleep(BEAT_S)
            self.beat()

    def beat(self) -> None:
        driver, journal, run = self._driver, self._driver.journal, self._run
        state = driver.core.state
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
            self._recent.keep_only(state.coins)
            self._watching.refresh()
            if driver.blind:
                journal.seek_room()
        if driver.blind != (journal.trouble is not None):
            self._mind_the_disk(journal.trouble)

    def _mind_the_disk(self, trouble: OSError | None) -> None:
        if trouble:
            error = unwritable(trouble)
            self._news.notify(f"{error.cause} Entries are stopped, and exits go on. {error.fix}")
        else:
            self._news.notify("The tape can be written again, so entries are allowed.")
        self._driver.set_blind("the tape cannot be written" if trouble else None)
