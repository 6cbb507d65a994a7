"""What a coin is called in a list. Where coins share a ticker, each also gets the start of its address."""

from functools import lru_cache

from cachetools import LRUCache
from rich.cells import cell_len, set_cell_size

from dexterm.core.firewall import Untrusted
from dexterm.core.folding import folded
from dexterm.tape.describe import short
from dexterm.tui.words import label

TICKER_CELLS = 13
STEM_CELLS = 8  # tickers that begin alike would look alike in a narrow column
TICKERS_KEPT = 30_000
_SHARED = ""


@lru_cache(4_096)
def _stem(ticker: str) -> tuple[str, str]:
    """As it is shown, and as it is compared."""
    stem = set_cell_size(ticker, STEM_CELLS).rstrip() if cell_len(ticker) > STEM_CELLS else ticker
    return stem, folded(Untrusted(stem))


class Tickers:
    def __init__(self) -> None:
        self._by_mint: LRUCache[str, str] = LRUCache(TICKERS_KEPT)
        self._sole_user: LRUCache[str, str] = LRUCache(TICKERS_KEPT)

    def __contains__(self, mint: str) -> bool:
        return mint in self._by_mint

    def note(self, mint: str, words: Untrusted) -> None:
        if (ticker := label(words, 16)) and self._by_mint.get(mint) != ticker:
            self._by_mint[mint], (_, key) = ticker, _stem(ticker)
            self._sole_user[key] = mint if self._sole_user.get(key, mint) == mint else _SHARED

    def name(self, mint: str) -> str:
        if (ticker := self._by_mint.get(mint)) is None:
            return short(mint)
        stem, key = _stem(ticker)
        return ticker if self._sole_user.get(key) == mint else f"{stem}·{mint[:4]}"
