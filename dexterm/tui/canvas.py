"""A framed pane that gives its lines ready to print.

Textual would work out the border, the colours and the wrapping afresh for each line, which for a screenful
takes longer than a key may.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

Runs = list[tuple[str, str]]  # a line, as words and their style; the last style goes on to its end


class _Line(Strip):
    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        """A strip left whole would cache itself, and then only the garbage collector could free it."""
        cuts = list(cuts)
        return [self] if cuts == [self.cell_length] else super().divide(cuts)


class _Border(NamedTuple):
    size: Size
    top: Strip
    left: Segment
    right: Segment
    bottom: Strip


class Canvas(Widget):
    """It has a border on every side, and no padding."""

    def __init__(self, *, id: str) -> None:
        self._border: _Border | None = None
        self._lines: dict[int, Strip] = {}  # by their place inside the border
        self._printed_styles: dict[str, Style | None] = {}
        super().__init__(id=id)

    def draw(self, places: Sequence[int], size: Size) -> Iterable[Runs]:
        """The line for each of these places."""
        raise NotImplementedError

    def repaint(self, *places: int) -> None:
        """These lines have changed, or else all of them. The border has not."""
        size = self.size
        self.refresh(*[Region(0, y, size.width, 1) for y in places] or [size.region])
        for y in places or list(self._lines):
            self._lines.pop(y, None)

    def refresh(self, *regions: Region, **options: Any) -> Self:
        if not regions:
            self._border = None
        return super().refresh(*regions, **options)

    def render_line(self, y: int) -> Strip:
        """Textual is left to draw the border alone."""
        return Strip([], 0)

    def render_lines(self, crop: Region) -> list[Strip]:
        outer = self.region.size
        if min(outer) < 3:
            return super().render_lines(crop)
        if self._border is None or self._border.size != outer:
            self._border = self._draw_border(outer)
            self._lines.clear()
            self._printed_styles.clear()
        inner = Size(outer.width - 2, outer.height - 2)
        if missing := [y for y in range(inner.height) if y not in self._lines]:
            for y, runs in zip(missing, self.draw(missing, inner), strict=True):
                self._lines[y] = self._framed(runs, self._border)
        strips = [self._border.top, *(self._lines[y] for y in range(inner.height)), self._border.bottom]
        return [strip.crop(crop.x, crop.right) for strip in strips[crop.y : crop.bottom]]

    def _draw_border(self, outer: Size) -> _Border:
        top, sides = super().render_lines(Region(0, 0, outer.width, 2))
        (bottom,) = super().render_lines(Region(0, outer.height - 1, outer.width, 1))
        left, *_, right = sides
        return _Border(outer, top, left, right, bottom)

    def _framed(self, runs: Runs, border: _Border) -> Strip:
        width = border.size.width
        segments = [Segment(words, self._printed(style)) for words, style in runs]
        inside = Segment.adjust_line_length(segments, width - 2, segments[-1].style)
        return _Line([border.left, *inside, border.right], width)

    def _printed(self, style: str) -> Style | None:
        """Over the pane's own colours, and through Textual's filters, such as that of NO_COLOR."""
        if style not in self._printed_styles:
            sample = [Segment(" ", self.rich_style + Style.parse(style or "none"))]
            for line_filter in self.get_line_filters():
                sample = line_filter.apply(sample, self.background_colors[1])
            self._printed_styles[style] = sample[0].style
        return self._printed_styles[style]
