"""How the public services are reported to behave even when they work."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Quirks:
    """Times are the market's own, so they shrink with its speed."""

    closes_after_s: tuple[float, float] | None = None  # each socket lasts a random time in this range
    connect_s: float = 0.0  # from a client's request to its first frame
    truncated_share: float = 0.0  # of trades, whose event `Log truncated` hides
    stray_share: float = 0.0  # of trades, followed by a repeat, a stale frame or one that never landed
    cached_s: float = 0.0  # how long DexScreener keeps its answer about a coin
    calls_in_10_s: float = inf  # of `getMultipleAccounts`, past which the node answers 429


NO_QUIRKS = Quirks()
PUBLIC = Quirks(
    closes_after_s=(10, 30),
    connect_s=0.5,
    truncated_share=0.003,
    stray_share=0.01,
    cached_s=30,
    calls_in_10_s=40,
)
