"""What strangers wrote about a coin. Only a question ever shows it to a trading model."""

from msgspec import Struct

from dexterm.core.events import Listing
from dexterm.core.firewall import MAX_CHARS, NO_TEXT, Kind, Untrusted, wrap

MAX_LINKS = 4


def _as_shown(text: Untrusted, kind: Kind) -> Untrusted:
    return Untrusted(text.shown(MAX_CHARS[kind]))


class CoinText(Struct, frozen=True, omit_defaults=True):
    name: Untrusted = NO_TEXT
    symbol: Untrusted = NO_TEXT
    description: Untrusted = NO_TEXT
    links: tuple[Untrusted, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.name or self.symbol or self.description or self.links)

    def with_listing(self, listing: Listing) -> "CoinText":
        """Only what a model would be shown is kept. What the listing leaves out stays as it was."""
        links = (_as_shown(link, "social") for link in listing.links[:MAX_LINKS])
        return CoinText(
            _as_shown(listing.name, "name") or self.name,
            _as_shown(listing.symbol, "symbol") or self.symbol,
            _as_shown(listing.description, "description") or self.description,
            tuple(link for link in links if link) or self.links,
        )

    def wrapped(self) -> str:
        parts: list[tuple[Untrusted, Kind]] = [
            (self.name, "name"),
            (self.symbol, "symbol"),
            (self.description, "description"),
        ]
        for link in self.links:
            parts.append((link, "social"))
        return "\n".join(wrap(text, kind) for text, kind in parts if text)
