"""What each of the app's screens offers it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from dexterm.tui.faults import contained
from dexterm.tui.panes import Group
from dexterm.tui.picture import Picture
from dexterm.tui.table import Table

if TYPE_CHECKING:
    from dexterm.tui.app import Terminal


class View(Group):
    @property
    def terminal(self) -> "Terminal":
        return cast("Terminal", self.app)

    @property
    def picture(self) -> Picture:
        return self.terminal.link.picture

    @property
    def mint(self) -> str | None:
        """The coin that a key such as `a` or `b` is about."""
        return None

    @property
    def mints(self) -> Sequence[str]:
        """The coins on screen."""
        return ()

    def set_current(self, is_current: bool) -> None:
        """A class would have every widget inside styled and drawn again."""
        self.styles.display = None if is_current else "none"

    def redraw(self) -> None:
        """Show the picture as it is now."""
        self.show_selected()

    def show_selected(self) -> None:
        """Show more of the row under the cursor."""

    def on_table_moved(self) -> None:
        if self.picture.ready:
            with contained(self.terminal.flash):
                self.show_selected()

    def hold_the_cursor(self) -> None:
        """Keep it on its row as the list moves, since the user has acted on that row."""
        for table in self.query(Table):
            table.holds_on = True

    def enter(self) -> None:
        self.screen.set_focus(self.query(Table).first())
