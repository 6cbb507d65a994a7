"""Where the tools read the market."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal

from dexterm.analyst.dossier import Dossier, Figures
from dexterm.tape.time_range import WHOLE, TimeRange

Ranking = Literal["trending", "new"]
Period = Literal["1m", "5m", "1h", "1d"]
MAX_ROWS = 12


class Source(ABC):
    """Each list has at most MAX_ROWS rows. What a source cannot give is a DextermError."""

    about: str

    @abstractmethod
    async def dossier(self, mint: str) -> Dossier: ...

    @abstractmethod
    async def coins(self, ranking: Ranking) -> list[Dossier]: ...

    @abstractmethod
    async def search(self, words: str) -> list[Dossier]: ...

    @abstractmethod
    async def candles(self, mint: str, period: Period) -> list[Figures]:
        """Oldest first."""

    @abstractmethod
    async def trades(self, mint: str) -> list[Figures]:
        """Newest first."""

    @abstractmethod
    async def holders(self, mint: str) -> list[Figures]:
        """Largest first."""


@asynccontextmanager
async def open_source(
    market: Path | Sequence[Path] | None, time_range: TimeRange = WHOLE
) -> AsyncIterator[Source]:
    """A recorded market as it stands at its end, or else the live one."""
    time_range.require_market(market)
    if market:
        from dexterm.analyst.recorded import RecordedSource
        from dexterm.tape.market import open_market

        recording = open_market(market, time_range=time_range)
        yield RecordedSource(recording.events(), recording.about)
    else:
        from dexterm.analyst.live import LiveSource
        from dexterm.home.config import load_config
        from dexterm.market.lookups import Lookups

        async with Lookups(load_config().market) as lookups:
            yield LiveSource(lookups)
