"""A table that words only the rows on screen, so that its length costs nothing."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import ClassVar, Generic, Literal, TypeVar

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message

from dexterm.tui.canvas import Canvas, Runs
from dexterm.tui.faults import trouble
from dexterm.tui.words import ACCENT, BAD, DIM, RAISED, WARN, plain

Row = TypeVar("Row")
# A log has its newest row first, and keeps that in sight. An aside has a cursor only when in focus.
Kind = Literal["list", "log", "aside"]
PINNED_ROWS = 2


@dataclass(frozen=True)
class Column(Generic[Row]):
    """It may take `grows` more cells. Where room is short, the highest `spare` goes first."""

    title: str
    width: int
    cell: Callable[[Row], Text | str]
    left: bool = False
    grows: int = 0
    spare: int = 0


Widths = list[tuple[Column[Row], int, int]]  # each column that fits, its width and the gap after it


def _fit(words: str, width: int, *, left: bool) -> str:
    if (length := cell_len(words)) > width:
        return set_cell_size(words, width - 1) + "…"
    return words + " " * (width - length) if left else " " * (width - length) + words


def _gaps(columns: Sequence[Column[Row]]) -> list[int]:
    """After each column. A figure needs a wider one before words, or the two read as one."""
    return [2 if after and after.left and not c.left else 1 for c, after in zip_longest(columns, columns[1:])]


def _share_out(cells: int, columns: Sequence[Column[Row]], marked: str) -> Widths[Row]:
    def left_over(kept: list[Column[Row]]) -> int:
        return cells - 1 - sum(column.width for column in kept) - sum(_gaps(kept))

    kept = list(columns)
    while kept and left_over(kept) < 0:
        kept.remove(max(reversed(kept), key=lambda c: 0 if marked == c.title != "" else c.spare))
    widths, spare_cells = [], left_over(kept)
    for column, gap in zip(kept, _gaps(kept), strict=True):
        more = min(column.grows, spare_cells)
        widths.append((column, column.width + more, gap))
        spare_cells -= more
    return widths


class Table(Canvas, Generic[Row], can_focus=True):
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
        self,
        columns: Sequence[Column[Row]],
        key: Callable[[Row], Hashable],
        *,
        id: str,
        empty: str = "",
        kind: Kind = "list",
    ) -> None:
        super().__init__(id=id)
        self._columns, self.empty, self._key, self._kind = columns, empty, key, kind
        self.rows: Sequence[Row] = ()
        self._marked = ("", "")
        self.cursor = self._top = 0
        self.holds_on = False  # to the row under the cursor; until then the cursor keeps to the first
        self._widths: Widths[Row] = []  # as last drawn

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def on_screen(self) -> Sequence[Row]:
        return self.rows[self._top : self._top + self._room]

    @property
    def _room(self) -> int:
        return max(1, self.size.height - 1)

    @property
    def _pins(self) -> bool:
        return self._kind == "log" and self._room > PINNED_ROWS

    def width_of(self, title: str) -> int:
        return next((width for column, width, _ in self._widths if column.title == title), 0)

    def set_columns(self, columns: Sequence[Column[Row]], marked: tuple[str, str]) -> None:
        """`marked` is a column's title, and the arrow to put by it."""
        self._columns, self._marked = columns, marked
        self.repaint()

    def fill(self, rows: Sequence[Row]) -> None:
        place = self.cursor if self.holds_on else 0
        if self.holds_on and (current := self.current) is not None:
            key, wanted = self._key, self._key(current)
            place = next((index for index, row in enumerate(rows) if key(row) == wanted), place)
        if self._top or self._kind == "list":
            self._top += place - self.cursor  # the list moves round the cursor, not it round the screen
        self.rows = rows
        self._place(place)
        self.repaint()

    def _place(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.rows) - 1))
        highest = self.cursor - PINNED_ROWS if self._pins else self.cursor
        self._top = min(max(self._top, self.cursor - self._room + 1), highest)
        self._top = max(0, min(self._top, len(self.rows) - self._room))

    def action_go(self, index: int) -> None:
        top, left = self._top, self.cursor
        self._place(index)
        self.holds_on = self.cursor > 0
        if top == self._top:
            self.repaint(left - top + 1, self.cursor - top + 1)
        else:
            self.repaint()
        self.post_message(self.Moved())

    def action_move(self, by: int) -> None:
        self.action_go(self.cursor + by)

    def action_page(self, by: int) -> None:
        self.action_move(by * self._room)

    def on_click(self, event: events.Click) -> None:
        if (spot := event.get_content_offset(self)) and spot.y:
            is_pinned = self._pins and spot.y <= PINNED_ROWS
            self.action_go(spot.y - 1 if is_pinned else self._top + spot.y - 1)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def _heading(self, column: Column[Row]) -> Text:
        title, arrow = self._marked
        return (
            Text(arrow + title, f"bold {ACCENT}")
            if title == column.title
            else Text(column.title, f"bold {DIM}")
        )

    def draw(self, places: Sequence[int], size: Size) -> Iterator[Runs]:
        self._widths = _share_out(size.width, self._columns, self._marked[0])
        self._place(self.cursor)  # the room may have changed
        pinned = PINNED_ROWS if self._top and self._pins else 0
        for y in places:
            index = self._top + y - 1
            if y == 0:
                yield self._line([self._heading(column) for column, _, _ in self._widths])
            elif y <= pinned:
                yield self._row(0) if y == 1 else [(f" ⋮ {index:,} more · g goes to the newest", WARN)]
            elif index < len(self.rows):
                yield self._row(index)
            else:
                yield [(f" {self.empty}" if y == 1 else "", DIM)]

    def _row(self, index: int) -> Runs:
        try:
            cells = [column.cell(self.rows[index]) for column, _, _ in self._widths]
        except Exception as failure:
            return [(f" {plain(trouble(failure).plain)}", BAD)]
        if index == self.cursor and (self.has_focus or self._kind != "aside"):
            return [(words, f"bold on {RAISED} {style}") for words, style in self._line(cells, "▌")]
        return self._line(cells)

    def _line(self, cells: Sequence[Text | str], mark: str = " ") -> Runs:
        runs = [(mark, ACCENT)]  # as few as can be, since each costs at every stage
        for cell, (column, width, gap) in zip(cells, self._widths, strict=True):
            words, style = (cell, "") if isinstance(cell, str) else (cell.plain, str(cell.style))
            fitted = _fit(words, width, left=column.left) + " " * gap
            if style == runs[-1][1] or not words:
                runs[-1] = runs[-1][0] + fitted, runs[-1][1]
            else:
                runs.append((fitted, style))
        return runs
