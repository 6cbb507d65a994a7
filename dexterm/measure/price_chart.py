"""One trade's price as the paths of an SVG, with its buys and sales marked."""

from itertools import groupby
from typing import Any

from dexterm.tape.describe import sol
from dexterm.tape.report import wording
from dexterm.tape.report.prices import PricePath, thinned
from dexterm.tape.report.trips import RoundTrip

WIDTH, HEIGHT = 400, 100  # the page stretches this box to fit


def price_chart(trade: RoundTrip, path: PricePath, stretches: int) -> dict[str, Any]:
    """The price holds between trades, so the line goes in steps. After the last sale it is drawn apart."""
    fills = [(fill.t, fill.pool.price) for fill in path.fills]
    # A fill lies on the line, however much the line is thinned.
    quotes = sorted(thinned(path.quotes, stretches) + fills, key=lambda quote: quote[0])
    (start_ms, first), span_ms = quotes[0], max(1, quotes[-1][0] - quotes[0][0])
    low, high = min(price for _, price in quotes), max(price for _, price in quotes)

    def x(t: int) -> int:
        return round(WIDTH * (t - start_ms) / span_ms)

    def y(price: float) -> int:
        return round(HEIGHT * ((high - price) / (high - low) if high > low else 0.5))

    def line(part: list[tuple[int, float]]) -> str:
        steps = (step for step, _ in groupby(f"H{x(t)}V{y(price)}" for t, price in part[1:]))
        return f"M{x(part[0][0])} {y(part[0][1])}{''.join(steps)}"

    held = sum(trade.closed_ms is None or t <= trade.closed_ms for t, _ in quotes)
    marks = [
        {
            "side": fill.side,
            "at": f"M{x(fill.t)} {y(fill.pool.price)}h0",
            "title": f"{'Bought for' if fill.side == 'buy' else 'Sold for'} {sol(fill.lamports)} at "
            f"{wording.moment(fill.t)[11:]}, price {wording.gain(100 * (fill.pool.price / first - 1))}",
        }
        for fill in path.fills
    ]
    return {
        "held": line(quotes[: max(1, held)]),
        "after": line(quotes[max(1, held) - 1 :]),
        "entry": f"M0 {y(first)}H{WIDTH}",
        "marks": marks,
        "high": wording.gain(100 * (high / first - 1)),
        "low": wording.gain(100 * (low / first - 1)),
        "span": wording.duration(span_ms),
    }
