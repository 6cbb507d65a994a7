"""Keeping the picture fresh: attached to a running runner, or as the book's owner."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cachetools import TTLCache
from rich.text import Text

from dexterm.analyst.recorded import RecordedSource
from dexterm.analyst.source import Source
from dexterm.core.events import Line, MarketEvent, Trade
from dexterm.core.pool import LAMPORTS_PER_SOL
from dexterm.errors import DextermError
from dexterm.home.config import load_config
from dexterm.runner.client import Client
from dexterm.runner.messages import MAX_WATCHED, RunNotice
from dexterm.runner.store import BookBusy
from dexterm.runner.tasks import first_of
from dexterm.tape.market import Market
from dexterm.tape.parts import parts_in
from dexterm.tape.read import Tape
from dexterm.tape.report.equity import EquityCurve
from dexterm.tui.episodes import Episodes
from dexterm.tui.faults import contained
from dexterm.tui.picture import EPISODES_KEPT, Picture
from dexterm.tui.series import Series
from dexterm.tui.typing_pauses import TypingPauses
from dexterm.tui.words import WARN, prose

if TYPE_CHECKING:
    from dexterm.market.lookups import Lookups
    from dexterm.runner.live import Hosting

POLL_S = 0.5
COINS_A_TURN = 30  # the owner may share this loop, and a key must not wait behind it
TURNS_A_POLL = 40
STALE_MS = 2_000
NAMES_TRIED = 20_000
PARTS_RECALLED = 3
LINES_A_TURN = 1_000
FORGET_EVERY = 120
BUSY_TRIES = 10
NAMES_EVERY_S = 2
NAME_AGAIN_S = 120


class Connection:
    """`in_view` names the coins on screen, which are kept freshest. `changed` follows each poll."""

    def __init__(
        self,
        market: Market | None,
        in_view: Callable[[], Iterable[str]],
        changed: Callable[[], None],
        tell: Callable[[Text], None],
        pauses: TypingPauses,
    ) -> None:
        self.picture, self.market = Picture(), market
        self.role: Literal["owner", "attached", "recorded"] = "recorded" if market else "attached"
        self.client, self.agent = Client(), Client(by="agent")
        self._heard = RecordedSource(about=market.about if market else "")
        self.source: Source = self._heard
        self.lookups: Lookups | None = None
        self._in_view, self._changed, self._tell, self._pauses = in_view, changed, tell, pauses
        self._wake = asyncio.Event()
        self._unsent: list[str] = []
        self.wants_funnel = False  # it takes a pass over every coin

    async def run(self) -> None:
        """Until cancelled. If the runner it is attached to stops, the app takes the book over."""
        async with AsyncExitStack() as stack:
            if not self.market:
                from dexterm.analyst.live import LiveSource
                from dexterm.market.lookups import Lookups

                self.lookups = await stack.enter_async_context(Lookups(load_config().market))
                self.source = LiveSource(self.lookups)
            for tries_left in reversed(range(BUSY_TRIES)):
                await self._attach()
                try:
                    await self._own()
                    break
                except BookBusy:  # a runner is starting, or has not quite stopped
                    if not tries_left:
                        raise

    def _notify(self, text: str) -> None:
        self._tell(prose(text, WARN))

    async def _attach(self) -> None:
        if not self.market:
            with suppress(DextermError):  # there is no runner, or it has gone
                await self._follow()
        if self.picture.ready:
            self._notify("The runner has stopped, so the app is taking over the book and its exits.")

    async def _own(self) -> None:
        from dexterm.runner.live import hosting, live_owner, recorded_owner

        market = self.market and replace(self.market, events=partial(self._to_its_end, self.market))
        owner = recorded_owner(market) if market else live_owner(resident=True)
        async with hosting(owner) as host:
            self.role = "recorded" if self.market else "owner"
            self.client, self.agent = host.client(), host.client("agent")
            await self._follow(host)

    def _to_its_end(self, market: Market) -> Iterator[MarketEvent]:
        yield from market.events()
        self._notify("The recorded market has ended, so prices stand still.")

    async def _follow(self, host: "Hosting | None" = None) -> None:
        async with self.client.subscribe(market=True) as lines:
            await first_of(self._listen(lines), self._poll(), *([host.owner.wait()] if host else []))

    async def _listen(self, lines: AsyncIterator[Line]) -> None:
        async for line in lines:
            with contained(self._tell):
                self._hear(line)

    def _hear(self, line: Line) -> None:
        if isinstance(line, RunNotice):
            self._notify(line.text)
            return
        if type(line) is Trade and not self.picture.coins:  # an empty list does not wait for the next poll
            self.hurry()
        self.picture.hear(line)
        if self.market and isinstance(line, MarketEvent):
            self._heard.absorb(line)

    def watch(self, mints: list[str]) -> None:
        """Have these coins priced, whether or not the feed would find them."""
        self._unsent = mints

    def hurry(self) -> None:
        """Poll now, since the user has just done something."""
        self._wake.set()

    async def _poll(self) -> None:
        picture, first = self.picture, not self.picture.ready
        picture.learn_status(await self.client.status())
        picture.changed.update(dict.fromkeys(await self.client.mints()))
        await self._refresh_safely()
        async with asyncio.TaskGroup() as beside:
            if first and picture.status.tape:
                recall = partial(self._recall, Path(picture.status.tape), picture.status.now_ms)
                beside.create_task(self._safely(recall))
            if self.lookups:
                beside.create_task(self._find_names(self.lookups))
            while True:
                for _ in range(FORGET_EVERY):
                    with suppress(TimeoutError):
                        async with asyncio.timeout(POLL_S):  # wait_for can swallow a cancellation
                            await self._wake.wait()
                    self._wake.clear()
                    await self._refresh_safely()
                picture.forget_the_dead()

    async def _safely(self, work: Callable[[], Awaitable[None]]) -> None:
        with contained(self._tell):
            await work()

    async def _refresh_safely(self) -> None:
        await self._safely(self._refresh)  # if the owner has gone, its lines end too
        await self._pauses.give_way()
        self._changed()

    async def _refresh(self) -> None:
        picture = self.picture
        picture.learn_status(await self.client.status())
        if watched := self._unsent:
            self._unsent = []
            await self.client.watch(watched[-MAX_WATCHED:])
        if self.wants_funnel:
            picture.funnel = await self.client.funnel()
        since_ms = picture.status.now_ms - STALE_MS
        in_view = [
            m for m in self._in_view() if m in picture.changed or picture.listed(m).told_ms <= since_ms
        ]
        due = list(islice(dict.fromkeys(in_view) | picture.changed, COINS_A_TURN * TURNS_A_POLL))
        for start in range(0, len(due), COINS_A_TURN):
            await self._pauses.give_way()
            await self._learn(due[start : start + COINS_A_TURN])
        if len(due) == COINS_A_TURN * TURNS_A_POLL:
            self.hurry()

    async def _learn(self, mints: list[str]) -> None:
        for mint in mints:
            self.picture.changed.pop(mint, None)
        views = {view.mint: view for view in await self.client.coins_among(mints)}
        for mint in mints:
            self.picture.learn(mint, views.get(mint))

    async def _find_names(self, lookups: "Lookups") -> None:
        """The feed names a coin only at its launch, which was before the app opened for most at first."""
        tried: TTLCache[str, None] = TTLCache(NAMES_TRIED, NAME_AGAIN_S)
        while True:
            await asyncio.sleep(NAMES_EVERY_S)
            nameless = [m for m in self._in_view() if m not in tried and not self.picture.listed(m).words]
            tried.update(dict.fromkeys(nameless))
            with contained(self._tell), suppress(DextermError):  # the address is shown meanwhile
                for mint, pair in (await lookups.pairs(nameless)).items():
                    self.picture.set_name(mint, pair.name, pair.symbol)

    async def _recall(self, part: Path, until_ms: int) -> None:
        """What the book did before the app opened, from its latest tapes."""
        episodes, equity, picture = Episodes(EPISODES_KEPT), Series(limit=1_000), self.picture
        for path in parts_in(part.parent)[-PARTS_RECALLED:]:
            with suppress(DextermError, OSError):  # a part that was pruned or damaged only shortens the past
                tape = await asyncio.to_thread(Tape, path)
                curve = EquityCurve(tape.header.book) if tape.header.book else None
                for number, line in enumerate(tape):
                    if line.t > until_ms or not curve:
                        break
                    episodes.add(line)
                    curve.add(line)
                    picture.note_name(line)
                    if number % LINES_A_TURN == 0:
                        await self._pauses.give_way()
                for point in curve.points if curve else ():
                    equity.add(point.t, point.lamports / LAMPORTS_PER_SOL)
        recalled = {line for episode in episodes.all for line in episode.lines}
        since = (each for episode in picture.episodes.all for each in episode.lines if each not in recalled)
        for later in sorted(since, key=lambda each: each.t):
            episodes.add(later)
        for t, value in picture.equity.points:
            equity.add(t, value)
        picture.episodes, picture.equity = episodes, equity
