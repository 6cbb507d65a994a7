"""Whether the server reads the briefing once, or again for every ask."""

import secrets
import time
from typing import NamedTuple

from dexterm.core.prompts import Cards
from dexterm.engines.local import LocalEngine
from dexterm.engines.local_session import LocalSession
from dexterm.measure.cases import OPPOSITES, following

# A card is a twentieth of the prompt, so a cached ask is far below this share of a cold one.
CACHED_SHARE = 0.5
# Under this, the round trip outweighs the reading, and a cache would save little.
TOO_QUICK_TO_TELL_MS = 200


class TwoAsks(NamedTuple):
    first_ms: int
    second_ms: int

    @property
    def cached(self) -> bool | None:
        if self.second_ms < self.first_ms * CACHED_SHARE:
            return True
        return None if self.second_ms < TOO_QUICK_TO_TELL_MS else False


async def time_two_asks(engine: LocalEngine) -> TwoAsks:
    """One briefing and two cards, each answered with one token. The model is already loaded."""
    briefing = Cards(following(OPPOSITES[0].wants_high)).briefing()
    # An opening that no earlier run left in the cache.
    session = LocalSession(engine, briefing._replace(rules=f"{secrets.token_hex(4)}\n{briefing.rules}"))
    times_ms = []
    for card in briefing.spread[:2]:
        started = time.perf_counter()
        await engine.warm(session.request("candidate", card))
        times_ms.append(round((time.perf_counter() - started) * 1000))
    return TwoAsks(*times_ms)
