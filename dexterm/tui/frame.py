"""What the app and the tape stepper share: the look, the key bar, messages, help and the kill key."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable, Iterable
from functools import lru_cache
from time import monotonic
from typing import Any, ClassVar

from rich.text import Text
from textual import events, work
from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.theme import Theme
from textual.timer import Timer
from textual.widgets import Input

from dexterm.errors import DextermError, UsageError
from dexterm.home import kill_switch
from dexterm.tui import words
from dexterm.tui.collector import Collector
from dexterm.tui.dialogs import Dialog, TextDialog
from dexterm.tui.faults import contained
from dexterm.tui.panes import Words
from dexterm.tui.typing_pauses import TypingPauses
from dexterm.tui.words import ACCENT, BAD, DIM, prose, stack

WIDE = 130  # columns
FLASH_S = 6
READ_CHARS_A_S = 15
COLLECT_EVERY_S = 0.5
THREAD_TURN_S = 0.001  # keys are read, and frames written, by threads that wait for this one
THEME = Theme(
    "dexterm",
    primary=ACCENT,
    foreground=words.INK,
    background=words.GROUND,
    surface=words.RAISED,
    variables={"faint": words.FAINT, "dim": DIM, "model": words.MODEL},
)


def require_terminal(fix: str) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The app needs a terminal, and its input or output is not one.", fix)


def spread(left: Text, right: Text, width: int) -> Text:
    """One line. The left part gives way."""
    left = left.copy()
    left.truncate(max(1, width - right.cell_len), overflow="ellipsis", pad=True)
    return Text.assemble(left, right, no_wrap=True)


def _hints(keys: Iterable[tuple[str, str]]) -> Text:
    return Text().join(Text.assemble((f" {key}", f"bold {ACCENT}"), (f" {does} ", DIM)) for key, does in keys)


@lru_cache(64)
def _key_line(keys: tuple[tuple[str, str], ...], width: int) -> Text:
    always = _hints([("^k", "kill"), ("?", "help")])
    while keys and _hints(keys).cell_len + always.cell_len > width:
        keys = keys[:-1]
    return spread(_hints(keys), always, width)


def _key_list(keys: dict[str, str]) -> Text:
    return stack(Text.assemble((f"  {key:14}", ACCENT), does) for key, does in keys.items())


class KeyBar(Words):
    """The keys that work here, nearest first, for as many as fit."""

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.on_resize())
        self.on_resize()

    def on_resize(self) -> None:
        by_action: dict[str, tuple[str, str]] = {}
        for binding in (each.binding for each in self.screen.active_bindings.values() if each.binding.show):
            by_action.setdefault(binding.action, (self.app.get_key_display(binding), binding.description))
        self.show(_key_line(tuple(by_action.values()), self.app.size.width))


class _Ground(Screen[None]):
    BLANK = True  # widgets cover all of it


class Frame(App[DextermError]):
    CSS_PATH = "look.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012 (Textual's own declaration)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+k", "kill", "kill", show=False, priority=True),
        Binding("question_mark", "help", "help", show=False),
        Binding("q", "quit", "quit", show=False),
        Binding("ctrl+c", "quit", "quit", show=False, priority=True),
    ]
    KEYS: ClassVar[dict[str, dict[str, str]]]

    def __init__(self) -> None:
        super().__init__()
        self.register_theme(THEME)
        self.theme, self.animation_level = THEME.name, "none"
        self.bar, self.message = Words(id="bar"), Words(id="message", sizes=True)
        self._fading: Timer | None = None
        self._opening: Awaitable[None] | None = None
        self.pauses = TypingPauses()
        self._collector = Collector(self.pauses)

    def get_default_screen(self) -> Screen[None]:
        return _Ground(id="_default")

    def open(self) -> None:
        """Run until the user leaves or the terminal goes. What stopped the app is raised."""

        async def run() -> DextermError | None:
            for number in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
            return await self.run_async()

        self._collector.take_over()
        sys.setswitchinterval(THREAD_TURN_S)
        if failure := asyncio.run(run()):
            raise failure
        if self.return_code:
            raise SystemExit(self.return_code)

    def on_ready(self) -> None:
        self.set_interval(COLLECT_EVERY_S, self._collector.collect)

    async def on_event(self, event: events.Event) -> None:
        """Textual would route all waiting keys before acting on the first, so a quick `/b` would buy."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            self.pauses.note_key()
            bound = not isinstance(self.focused, Input) and self.screen.active_bindings.get(event.key)
            if bound and await self.run_action(bound.binding.action, bound.node):
                return await self._finish_opening()
        return await super().on_event(event)

    async def run_action(self, *args: Any, **kwargs: Any) -> bool:
        with contained(self.flash):
            return await super().run_action(*args, **kwargs)
        return True

    async def _finish_opening(self) -> None:
        if opening := self._opening:
            self._opening = None
            await opening
            self.screen.set_focus(self.screen.query("Input, Picker, Page").first())

    def flash(self, text: Text | str) -> None:
        """A failure stays until a key shows that the user is there to have read it."""
        words, shown_s = prose(text) if isinstance(text, str) else text, monotonic()

        def fade() -> None:
            if self._fading and (
                self.pauses.idle_s < monotonic() - shown_s or not words.plain.startswith("✗")
            ):
                self._fading.stop()
                self.message.display = False

        self.message.show(words)
        self.message.display = True
        if self._fading:
            self._fading.stop()
        self._fading = self.set_interval(max(FLASH_S, len(words) / READ_CHARS_A_S), fade)

    @work
    async def attempt(self, job: Callable[[], Awaitable[Text | str]]) -> None:
        """Do something while keys go on working, and say how it went."""
        with contained(self.flash):
            self.flash(await job())
        self.after_a_change()

    def after_a_change(self) -> None:
        """Show what an attempt did."""

    def offer(self, dialog: Dialog) -> None:
        if not isinstance(self.screen, Dialog):
            self._opening = self.push_screen(dialog)

    def close_dialog(self) -> None:
        if isinstance(self.screen, Dialog):
            self.screen.action_close()

    async def kill(self) -> Text:
        kill_switch.throw()
        return Text(f"The live book's kill switch is on. {kill_switch.HOW_TO_RELEASE}", f"bold {BAD}")

    def action_kill(self) -> None:
        self.close_dialog()
        self.attempt(self.kill)

    def action_help(self) -> None:
        sections = (stack([Text(title, "bold"), _key_list(keys)]) for title, keys in self.KEYS.items())
        self.offer(TextDialog("KEYS", Text("\n\n").join(sections)))
