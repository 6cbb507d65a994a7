"""A run's tape, read for stepping through. Only the coins that something happened to are kept."""

from collections import defaultdict
from pathlib import Path

from dexterm.core.events import Listing, Trade
from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.core.pool import CURVE_SUPPLY, LAMPORTS_PER_SOL
from dexterm.errors import DextermError
from dexterm.tape.describe import short
from dexterm.tape.read import Tape
from dexterm.tape.report.equity import EquityCurve
from dexterm.tui.episodes import Episodes
from dexterm.tui.series import Series
from dexterm.tui.words import label

POINTS_A_COIN = 2_000


class Recording:
    def __init__(self, path: Path) -> None:
        self.tape, self.episodes = Tape(path), Episodes()
        core = self.tape.header.core()
        self.strategy = core.rules.strategy
        for line in self.tape.without_trades():
            self.episodes.add(line)
        if not self.episodes.all:
            fix = f"See what it holds:  dexterm tape show {path}"
            raise DextermError(f"{path} has no ask, order or fill to step through.", fix)
        mints = {episode.mint for episode in self.episodes.all}
        self.caps: dict[str, Series] = defaultdict(lambda: Series(limit=POINTS_A_COIN))
        self._names: dict[str, Untrusted] = {mint: held.name for mint, held in core.book.positions.items()}
        self._names |= {mint: coin.symbol or coin.name for mint, coin in core.state.coins.items()}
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
                self._names[line.mint] = line.symbol or line.name or self._names.get(line.mint, NO_TEXT)
        self.equity = Series((point.t, point.lamports / LAMPORTS_PER_SOL) for point in curve.points)

    def name(self, mint: str) -> str:
        return label(self._names.get(mint, NO_TEXT), 16) or short(mint)
