"""A table that words only the rows on screen, so that its length costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Generic, TypeVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from dexterm.tui.words import ACCENT, DIM, RAISED

Row = TypeVar("Row")


@dataclass(frozen=True)
class Column(Generic[Row]):
    """It may take `grows` more cells. Where room is short, the highest `spare` goes first."""

    title: str
    width: int
    cell: Callable[[Row], Text | str]
    left: bool = False
    grows: int = 0
    spare: int = 0


@cache
def _style(base: Style, words: str) -> Style:
    return base + Style.parse(words or "none")


def _fit(words: str, width: int, *, left: bool) -> str:
    if (length := cell_len(words)) > width:
        return set_cell_size(words, width - 1) + "…"
    return words + " " * (width - length) if left else " " * (width - length) + words


class Table(Widget, Generic[Row], can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", "down", show=False),
        Binding("up,k", "move(-1)", "up", show=False),
        Binding("pagedown", "page(1)", "page down", show=False),
        Binding("pageup", "page(-1)", "page up", show=False),
        Binding("home,g", "go(0)", "first", show=False),
        Binding("end,G", "go(1000000000)", "last", show=False),
    ]

    class Moved(Message):
        pass

    def __init__(
        self, columns: Sequence[Column[Row]], key: Callable[[Row], Hashable], *, id: str, empty: str = ""
    ) -> None:
        super().__init__(id=id)
        self.columns, self.empty, self._key = columns, empty, key
        self.rows: Sequence[Row] = ()
        self.marked: tuple[str, str] = ("", "")  # a column's title, and the arrow to put by it
        self.cursor = self._top = 0
        self.holds_on = False  # to the row under the cursor; until then the cursor keeps to the first
        self._widths: list[tuple[Column[Row], int]] = []

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def on_screen(self) -> Sequence[Row]:
        return self.rows[self._top : self._top + self._room]

    @property
    def _room(self) -> int:
        return max(1, self.size.height - 1)

    def fill(self, rows: Sequence[Row]) -> None:
        place = self.cursor if self.holds_on else 0
        if self.holds_on and (current := self.current) is not None:
            key, wanted = self._key, self._key(current)
            place = next((index for index, row in enumerate(rows) if key(row) == wanted), place)
        self._top += place - self.cursor  # the list moves round the cursor, not the cursor round the screen
        self.rows = rows
        self._place(place)
        self.refresh()

    def _place(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.rows) - 1))
        self._top = min(max(self._top, self.cursor - self._room + 1), self.cursor)
        self._top = max(0, min(self._top, len(self.rows) - self._room))

    def action_go(self, index: int) -> None:
        top, left = self._top, self.cursor
        self._place(index)
        self.holds_on = self.cursor > 0
        changed = (Region(0, row - top + 1, self.size.width, 1) for row in (left, self.cursor))
        self.refresh(*changed if top == self._top else ())
        self.post_message(self.Moved())

    def action_move(self, by: int) -> None:
        self.action_go(self.cursor + by)

    def action_page(self, by: int) -> None:
        self.action_move(by * self._room)

    def on_click(self, event: events.Click) -> None:
        if (spot := event.get_content_offset(self)) and spot.y:
            self.action_go(self._top + spot.y - 1)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def on_resize(self) -> None:
        kept = list(self.columns)
        while (left_over := self.size.width - 1 - sum(column.width + 1 for column in kept)) < 0 and kept:
            kept.remove(max(reversed(kept), key=lambda column: column.spare))
        self._widths = []
        for column in kept:
            more = min(column.grows, left_over)
            self._widths.append((column, column.width + more))
            left_over -= more
        self._place(self.cursor)
        self.refresh()

    def _heading(self, column: Column[Row]) -> Text:
        title, arrow = self.marked
        return (
            Text(arrow + title, f"bold {ACCENT}")
            if title == column.title
            else Text(column.title, f"bold {DIM}")
        )

    def render_line(self, y: int) -> Strip:
        base, index, lead = self.rich_style, self._top + y - 1, " "
        if y == 0:
            cells: list[Text | str] = [self._heading(column) for column, _ in self._widths]
        elif index < len(self.rows):
            cells = [column.cell(self.rows[index]) for column, _ in self._widths]
            if index == self.cursor and self.can_focus:
                base, lead = _style(base, f"bold on {RAISED}"), "▌"
        else:
            words = f" {self.empty}" if y == 1 and not self.rows else ""
            return Strip([Segment(words, _style(base, DIM))]).adjust_cell_length(self.size.width, base)
        segments = [Segment(lead, _style(base, ACCENT))]
        for cell, (column, width) in zip(cells, self._widths, strict=True):
            words, style = (cell, "") if isinstance(cell, str) else (cell.plain, str(cell.style))
            segments.append(Segment(_fit(words, width, left=column.left) + " ", _style(base, style)))
        return Strip(segments).adjust_cell_length(self.size.width, base)
