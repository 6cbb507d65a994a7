"""A run's tape, read for stepping through. Only the coins that something happened to are kept."""

from collections import defaultdict
from operator import itemgetter
from pathlib import Path

from dexterm.core.events import Listing, Trade
from dexterm.core.pool import CURVE_SUPPLY, LAMPORTS_PER_SOL
from dexterm.core.records import Balance
from dexterm.errors import DextermError
from dexterm.tape.read import Tape
from dexterm.tape.report.equity import EquityCurve
from dexterm.tui.episodes import Episode, Episodes
from dexterm.tui.series import Point, Series
from dexterm.tui.tickers import Tickers

POINTS_A_COIN = 2_000


class Recording:
    def __init__(self, path: Path) -> None:
        self.tape, self.episodes = Tape(path), Episodes()
        core = self.tape.header.core()
        self.strategy = core.rules.strategy
        for line in self.tape.without_trades():
            self.episodes.add(line)
            if type(line) is Balance and self.episodes.all:  # the last step has the report's equity
                self.episodes.all.append(Episode("", [line]))
        if not self.episodes.all:
            fix = f"See what it holds:  dexterm tape show {path}"
            raise DextermError(f"{path} has no ask, order or fill to step through.", fix)
        mints = {episode.mint for episode in self.episodes.all}
        self.caps: dict[str, Series] = defaultdict(lambda: Series(limit=POINTS_A_COIN))
        self._tickers = Tickers()
        names = {mint: held.name for mint, held in core.book.positions.items()}
        names |= {mint: coin.symbol or coin.name for mint, coin in core.state.coins.items()}
        for mint in names.keys() & mints:
            self._tickers.note(mint, names[mint])
        supplies = {mint: coin.supply for mint, coin in core.state.coins.items()}
        curve = EquityCurve(core.book)
        # The curve of a long run is thinned, so it cannot give a step's own figure.
        self.opening_lamports = curve.opening_lamports
        self.equity_after = {episode.lines[-1]: curve.lamports for episode in self.episodes.all}
        for line in self.tape:
            curve.add(line)
            if type(line) is not Trade and line in self.equity_after:
                self.equity_after[line] = curve.lamports
            if type(line) is Trade and line.mint in mints:
                supply = supplies.get(line.mint, CURVE_SUPPLY)
                self.caps[line.mint].add(line.t, line.pool.price * supply / LAMPORTS_PER_SOL)
            elif type(line) is Listing and line.mint in mints:
                supplies[line.mint] = line.supply
                self._tickers.note(line.mint, line.symbol or line.name)
        exact = [(line.t, lamports) for line, lamports in self.equity_after.items()]
        points = sorted([*((point.t, point.lamports) for point in curve.points), *exact], key=itemgetter(0))
        self._equity = Series((t, lamports / LAMPORTS_PER_SOL) for t, lamports in points)
        self._start_ms = points[0][0]

    def equity_until(self, step: Episode) -> list[Point]:
        """It ends on the step's own figure, whatever else happened in that millisecond."""
        last = step.lines[-1]
        before = self._equity.until(last.t - 1) or [
            (self._start_ms, self.opening_lamports / LAMPORTS_PER_SOL)
        ]
        return [*before, (last.t, self.equity_after[last] / LAMPORTS_PER_SOL)]

    def name(self, mint: str) -> str:
        return self._tickers.name(mint)
