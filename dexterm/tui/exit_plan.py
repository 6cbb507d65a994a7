"""Where a position will be sold, in words."""

from rich.text import Text

from dexterm.core import exits
from dexterm.core.book import Position
from dexterm.core.strategy import Exits
from dexterm.tui.picture import Picture
from dexterm.tui.words import BAD, DIM, GOOD, brief, span

NONE = Text("none", DIM)


class ExitPlan:
    """A level is given as the move that would reach it and, `with_cap`, as a market cap in SOL."""

    def __init__(self, picture: Picture, held: Position) -> None:
        self._held, self._now_ms = held, picture.status.now_ms
        self._exits = held.exits or Exits.model_validate(picture.status.strategy["exits"])
        self._coin = picture.listed(held.mint)

    def _level(self, price: float, *, with_cap: bool) -> str:
        pct = (price / self._held.price - 1) * 100
        move, cap = f"{pct:+.1f}%" if abs(pct) < 1 else f"{pct:+,.0f}%", self._coin.cap_at(price)
        return f"{move} at {brief(cap)}" if with_cap and cap else move

    def stop(self, *, with_cap: bool) -> Text:
        if (found := exits.next_stop(self._exits, self._held)) is None:
            return NONE
        price, reason = found
        if price >= self._held.price:
            return Text("reached", BAD)
        return Text(f"{'trail ' if reason == 'trail' else ''}{self._level(price, with_cap=with_cap)}", BAD)

    def target(self, *, with_cap: bool) -> Text:
        if (found := exits.next_target(self._exits, self._held)) is None:
            return NONE
        price, sell_pct = found
        if price <= self._held.price:
            return Text("reached", GOOD)
        return Text(
            f"{self._level(price, with_cap=with_cap)}{f', sells {sell_pct}%' if with_cap else ''}", GOOD
        )

    def time_left(self) -> Text:
        if (time_stop_s := self._exits.time_stop_s) == "off":
            return NONE
        return Text(span(self._held.opened_ms + time_stop_s * 1000 - self._now_ms))
