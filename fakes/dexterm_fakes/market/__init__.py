"""A simulated market, and a server that plays it (or a tape) in the real services' protocols."""

from typing import TYPE_CHECKING

from dexterm_fakes.market.quirks import PUBLIC, Quirks
from dexterm_fakes.market.simulator import FATES, simulate
from dexterm_fakes.market.traits import TRAITS

if TYPE_CHECKING:
    from dexterm_fakes.market.server import FakeMarket

__all__ = ["FATES", "PUBLIC", "TRAITS", "FakeMarket", "Quirks", "simulate"]


def __getattr__(name: str) -> object:
    # The server brings in aiohttp, which those who only simulate should not wait for.
    if name != "FakeMarket":
        raise AttributeError(name)
    from dexterm_fakes.market.server import FakeMarket

    return FakeMarket
