"""The plain parts of a screen."""

from typing import TypeVar

from rich.text import Text
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from dexterm.tui.words import prose

Shown = TypeVar("Shown", bound=Widget)


class Group(Container):
    """It only places other widgets, so Textual need not work out lines for it."""

    BLANK = True


def set_title(widget: Widget, title: Text | str, caption: Text | str = "") -> None:
    """Textual reads a `str` title as markup, so titles are set only here."""
    for name, words in (("border_title", title), ("border_subtitle", caption)):
        content = Content.from_rich_text(prose(words) if isinstance(words, str) else words)
        if getattr(widget, name) != (content.markup if words else None):
            setattr(widget, name, content if words else None)


class Words(Static):
    """Text that is drawn again only when it changes. With `sizes`, its height follows its text."""

    def __init__(self, text: Text | None = None, *, id: str | None = None, sizes: bool = False) -> None:
        self._text, self._sizes = text or Text(), sizes
        super().__init__(self._text, id=id, markup=False)
        self.auto_links = False

    def show(self, text: Text) -> None:
        if (text, text.style) != (self._text, self._text.style):
            self._text = text
            self.update(text, layout=self._sizes)


def pane(widget: Shown, title: str) -> Shown:
    set_title(widget, title)
    return widget.add_class("pane") if isinstance(widget, Words) else widget


class Page(VerticalScroll):
    """Text that may be longer than its pane."""

    def __init__(self, text: Text | None = None, *, id: str | None = None) -> None:
        self._words = Words(text, sizes=True)
        super().__init__(self._words, id=id)

    def show(self, text: Text) -> None:
        self._words.show(text)

    def follow(self, text: Text) -> None:
        """Show text that grows, keeping to its end unless the reader has scrolled back."""
        if self.scroll_y >= self.max_scroll_y:
            self.scroll_end()
        self.show(text)
