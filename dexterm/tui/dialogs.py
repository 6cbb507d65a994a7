"""What opens over a screen: a page to read, a form, and consent."""

from collections.abc import Callable, Mapping, Sequence
from time import monotonic
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.geometry import Region
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input

from dexterm.tui.faults import contained
from dexterm.tui.panes import Page, Words, set_title
from dexterm.tui.words import ACCENT, DIM, prose

CONSENT_KEY = "ctrl+y"
QUIET_S = 0.25  # a terminal that does not mark a paste sends it as keys, far quicker than this


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", "close")]
    HORIZONTAL_BREAKPOINTS = []  # noqa: RUF012 (Textual's own declaration; with none, it is styled once less)

    def __init__(self, title: str, keys: str, *parts: Widget) -> None:
        super().__init__()
        self._box = Vertical(*parts, id="dialog")
        set_title(self._box, title, keys)

    def compose(self) -> ComposeResult:
        yield self._box

    def render_lines(self, crop: Region) -> list[Strip]:
        """The screen below shows through as it is. Textual would tint every line of it, by nothing."""
        below = self.app.screen_stack[0]._compositor
        if below.size != self.size:  # the terminal is being resized
            return super().render_lines(crop)
        return [strip.crop(crop.x, crop.right) for strip in below.render_strips()[crop.y : crop.bottom]]

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()


class TextDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark", "close", "close")]

    def __init__(self, title: str, text: Text) -> None:
        super().__init__(title, "↑↓ scroll · esc close", Page(text))


class Consent(Dialog):
    """Only a control key, pressed by itself, agrees. No text can hold it, and no paste is slow enough."""

    def __init__(self, title: str, text: Text, verb: str, agreed: Callable[[], object]) -> None:
        super().__init__(title, f"{CONSENT_KEY} {verb} · esc cancel", Page(text))
        self._agreed, self._last_key_s = agreed, monotonic()

    def on_key(self, event: events.Key) -> None:
        by_itself, self._last_key_s = event.time - self._last_key_s >= QUIET_S, event.time
        if event.key == CONSENT_KEY and by_itself and self.is_active:
            self.dismiss()
            self._agreed()


class Picker(Widget, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,space,l", "turn(1)", "next"),
        Binding("left,h", "turn(-1)", "previous"),
    ]

    def __init__(self, options: Sequence[str]) -> None:
        super().__init__()
        self._options, self.value = options, options[0]

    def action_turn(self, by: int) -> None:
        self.value = self._options[(self._options.index(self.value) + by) % len(self._options)]
        self.refresh()

    def render(self) -> Text:
        place = f"  {self._options.index(self.value) + 1} of {len(self._options)}"
        return Text.assemble(("← ", ACCENT), prose(self.value), (" →", ACCENT), (place, DIM))


class Form(Dialog):
    """A field is its first text, or a list to choose from. If `submit` raises, the form says why."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "submit"),
        Binding("down", "app.focus_next", "next field"),
        Binding("up", "app.focus_previous", "previous field"),
    ]

    def __init__(
        self,
        title: str,
        text: str,
        verb: str,
        fields: Mapping[str, str | list[str]],
        submit: Callable[..., None],
    ) -> None:
        self._about, self._submit = Words(prose(text, DIM), sizes=True), submit
        self._fields = {
            name: Input(first, compact=True, max_length=64) if isinstance(first, str) else Picker(first)
            for name, first in fields.items()
        }
        width = max(map(len, fields)) + 2
        rows = (
            Horizontal(Words(prose(name.ljust(width))), field, classes="field")
            for name, field in self._fields.items()
        )
        keys = f"enter {verb} · {'↑↓ field · ' if len(fields) > 1 else ''}esc cancel"
        super().__init__(title, keys, *rows, self._about)

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        if not self.is_active:
            return
        with contained(self._about.show):
            self._submit(*(field.value.strip() for field in self._fields.values()))
            self.dismiss()
