"""The app: four screens over one picture of the book, with the analyst and an agent's ribbon beside them."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from dexterm.core.events import Action, Side
from dexterm.engines.choose import engine_class
from dexterm.errors import DextermError, explained
from dexterm.home import watchlist
from dexterm.home.engine_table import ENGINES, EngineSetting
from dexterm.home.strategies import proposals
from dexterm.runner import mandates
from dexterm.runner.tasks import Tasks
from dexterm.tape.describe import sol
from dexterm.tape.market import Market
from dexterm.tui import orders
from dexterm.tui.analyst import Analyst
from dexterm.tui.bar import SCREENS, top_line
from dexterm.tui.dialogs import Consent
from dexterm.tui.faults import contained, trouble
from dexterm.tui.following import Following
from dexterm.tui.frame import Frame, KeyBar
from dexterm.tui.help import APP_KEYS
from dexterm.tui.link import Connection
from dexterm.tui.panes import Group
from dexterm.tui.ribbon import Ribbon
from dexterm.tui.views.autotrade import AutotradeView
from dexterm.tui.views.book import BookView
from dexterm.tui.views.coins import CoinsView
from dexterm.tui.views.review import ReviewView, Waiting
from dexterm.tui.views.view import View
from dexterm.tui.words import BAD, prose

LISTS_EVERY_S = 2
ABOUT_A_COIN = ("ask", "buy", "sell", "watch", "open_coin", "copy")
Kept = TypeVar("Kept")


class Terminal(Frame):
    TITLE = "dexterm"
    AUTO_FOCUS = "#coins"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(str(number), f"show('{name}')", name, show=False)
            for number, name in enumerate(SCREENS, 1)
        ),
        Binding("R", "release", "release"),
        Binding("a", "ask", "ask"),
        Binding("b", "buy", "buy"),
        Binding("s", "sell", "sell"),
        Binding("w", "watch", "watch"),
        Binding("colon", "question", "question"),
        Binding("c", "copy", "copy address"),
        Binding("escape", "close_analyst", "close", show=False),
    ]
    KEYS = APP_KEYS

    def __init__(
        self, market: Market | None = None, engine: EngineSetting | None = None, thoughts: Path | None = None
    ) -> None:
        super().__init__()
        self.link = Connection(market, lambda: self.view.mints, self.redraw, self.flash, self.pauses)
        self.following = Following(self)
        self.watched: list[str] = []
        self._stored_items: list[Waiting] = []
        self._broken: set[Callable[[], object]] = set()
        self._leaving: Consent | None = None
        self._coins, self._current = CoinsView(), SCREENS[0]
        self._views = dict(
            zip(SCREENS, (self._coins, BookView(), AutotradeView(), ReviewView()), strict=True)
        )
        self._analyst = Analyst(self.link, engine)
        self._main, self._ribbon = Group(id="main"), Ribbon(thoughts) if thoughts else None
        self._tasks = Tasks(self._failed)

    @property
    def view(self) -> View:
        return self._views[self._current]

    @property
    def waiting(self) -> list[Waiting]:
        return [*self.link.picture.status.approvals, *self._stored_items] if self.link.picture.ready else []

    def compose(self) -> ComposeResult:
        yield self.bar
        with self._main:
            for view in self._views.values():
                view.set_current(view is self.view)
                yield view
            yield self._analyst
        if self._ribbon:
            yield self._ribbon
        yield self.message
        yield KeyBar()

    def on_mount(self) -> None:
        self.redraw()
        self.call_after_refresh(self._connect)  # the first frame does not wait for the book

    def _connect(self) -> None:
        for name in ENGINES:  # or the key that opens the analyst would wait for their imports
            engine_class(name)
        self._tasks.spawn(self.link.run())
        self._read_lists()
        self.set_interval(LISTS_EVERY_S, self._read_lists)

    def _failed(self, failure: BaseException) -> None:
        """The book could not be opened, or its owner has ended, so there is nothing left to mind."""
        if isinstance(failure, DextermError | OSError):
            self.exit(explained(failure))
        else:
            self.call_next(_raise, failure)  # into Textual, which restores the terminal before it reports

    async def on_unmount(self) -> None:
        await self._analyst.close()
        await self._tasks.close()

    def _read_lists(self) -> None:
        """Models and other commands write these files too."""
        self.watched = [coin.mint for coin in self._read_list(watchlist.watched)]
        self._stored_items = [*self._read_list(proposals.pending), *self._read_list(mandates.drafts)]
        self.link.watch(self.watched)

    def _read_list(self, read: Callable[[], list[Kept]]) -> list[Kept]:
        """A broken file is told of once, or it would hide every other message."""
        try:
            kept = read()
        except Exception as error:
            if read not in self._broken:
                self._broken.add(read)
                self.flash(trouble(error))
            return []
        self._broken.discard(read)
        return kept

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def redraw(self) -> None:
        if not self.is_running:
            return
        with contained(self.flash):
            self.bar.show(top_line(self.link, self._current, len(self.waiting), self.size.width))
            if self.link.picture.ready:
                self.view.redraw()
                if self._ribbon:
                    self._ribbon.redraw(self.link.picture)
                self.refresh_bindings()

    def after_a_change(self) -> None:
        self._read_lists()
        self.link.hurry()
        self.redraw()

    def control(self, action: Action, said: str) -> None:
        self.attempt(lambda: self.steer(action, said))

    async def steer(self, action: Action, said: str) -> str:
        await self.link.client.control(action)
        return said

    def ask_consent(
        self, title: str, text: Text | str, verb: str, work: Callable[[], Awaitable[str]]
    ) -> None:
        self.offer(
            Consent(title, prose(text) if isinstance(text, str) else text, verb, lambda: self.attempt(work))
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        picture = self.link.picture
        if action not in (*ABOUT_A_COIN, "release", "question", "flatten"):
            return True
        if not picture.ready:
            return False
        if action == "release":
            return picture.status.killed
        if action == "sell":
            return self.view.mint in picture.status.book.positions
        return action not in ABOUT_A_COIN or self.view.mint is not None

    def action_show(self, name: str) -> None:
        self.view.set_current(False)
        self._current, self._coins.came_from = name, None
        self.link.wants_funnel = isinstance(self.view, AutotradeView)
        self.link.hurry()
        self.view.set_current(True)
        if self.screen.has_class("-narrow"):
            self._set_asking(False)
        self.view.enter()
        self.redraw()

    def action_open_coin(self) -> None:
        mint, came_from = self._picked(), self._current
        self.action_show(SCREENS[0])
        self._coins.open_page(mint, came_from)

    def _picked(self) -> str:
        assert self.view.mint, "check_action turns a coin's keys off where there is none"
        self.view.hold_the_cursor()
        return self.view.mint

    def action_ask(self) -> None:
        self._analyst.begin(self._picked())
        self._analyst.ask("", "token-dossier")
        self._show_analyst()

    def action_question(self) -> None:
        """Back into the conversation, unless it is about a coin that the user has left."""
        on_a_page = self.view is self._coins and self._coins.page.is_open
        if self._analyst.mint != self.view.mint and (on_a_page or self._analyst.mint):
            self._analyst.begin(self.view.mint if on_a_page else None)
        self._show_analyst()

    def _set_asking(self, asking: bool) -> None:
        """The class only shows and hides these, where Textual would style every widget again."""
        self._main.set_class(asking, "asking", update=False)
        self.stylesheet.update_nodes([*self._views.values(), self._coins.page, self._analyst])

    def _show_analyst(self) -> None:
        self._analyst.in_view = self.view.mints
        self._set_asking(True)
        self._analyst.enter()

    def action_close_analyst(self) -> None:
        self._set_asking(False)
        self.view.enter()
        self.redraw()

    def action_watch(self) -> None:
        name = self.link.picture.name(mint := self._picked())

        async def toggle() -> str:
            if watchlist.unwatch(mint, by="user"):
                return f"{name} is off the watchlist."
            watchlist.watch(mint, by="user")
            return f"{name} is on the watchlist."

        self.attempt(toggle)

    def action_copy(self) -> None:
        self.copy_address(self._picked())

    def copy_address(self, address: str) -> None:
        self.copy_to_clipboard(address)
        self.flash(f"{address} (copied, if your terminal allows it)")

    def _order(self, mint: str, side: Side, lamports: int = 0, sell_pct: int = 100) -> None:
        async def place() -> Text:
            self.flash(f"{name}: the order is on its way…")
            return orders.told(
                name, await self.link.client.order(mint, side, lamports=lamports, sell_pct=sell_pct)
            )

        name = self.link.picture.name(mint)
        self.attempt(place)

    def action_buy(self) -> None:
        mint, picture = self._picked(), self.link.picture
        cash, strategy = sol(picture.status.book.cash_lamports), picture.status.strategy["name"]
        about = f"{mint}\nCash: {cash}. The caps and exits of the strategy “{strategy}” apply."
        self.offer(orders.buy_form(picture.name(mint), about, partial(self._order, mint, "buy")))

    def action_sell(self) -> None:
        mint, picture = self._picked(), self.link.picture
        held = picture.status.book.positions[mint]
        about = f"{mint}\nIt cost {sol(held.cost_lamports)}, and is worth {sol(held.value_lamports)}."
        if held.unpriced:
            about += " That is its last price: a sale waits for a fresh one."
        sell = partial(self._order, mint, "sell", 0)
        self.offer(orders.sell_form(picture.name(mint), about, sell))

    def action_flatten(self) -> None:
        about = (
            f"Sell every position ({len(self.link.picture.status.book.positions)} open), and pause entries."
        )
        self.ask_consent(
            "FLATTEN", about, "flatten", lambda: self.steer("flatten", "Selling everything, and paused.")
        )

    async def kill(self) -> Text:
        if self.link.market and not self.link.picture.ready:
            return Text("Nothing is running yet.")
        if not self.link.market:
            await super().kill()  # the file first, which works even if the owner does not answer
        await self.link.client.control("kill")
        whose = " on this recorded market only" if self.link.market else ""
        return Text(f"Killed{whose}: no entries or sessions, and exits go on. R releases.", f"bold {BAD}")

    def action_release(self) -> None:
        about = "Entries and sessions may start again."
        self.ask_consent(
            "RELEASE THE KILL SWITCH", about, "release", lambda: self.steer("release", "Released.")
        )

    async def action_quit(self) -> None:
        status = self.link.picture.status if self.link.picture.ready and self.link.role == "owner" else None
        if not (status and (status.running or status.book.positions)) or self.screen is self._leaving:
            return self.exit()
        about = (
            "The app owns the book. Once it closes, any run stops, and nothing minds the exits "
            f"({len(status.book.positions)} open) until the app or a runner starts again."
        )
        self._leaving = Consent("QUIT", Text(about), "quit", self.exit)
        self.close_dialog()
        return self.offer(self._leaving)


def _raise(fault: BaseException) -> None:
    raise fault
