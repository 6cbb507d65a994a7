"""Background work gives way to keys. A key takes many turns of the loop, and would wait for it at each."""

import asyncio
from time import monotonic

KEY_S = 0.05  # by when a key has been drawn


class TypingPauses:
    def __init__(self) -> None:
        self._key_s = monotonic() - KEY_S

    def note_key(self) -> None:
        self._key_s = monotonic()

    @property
    def idle_s(self) -> float:
        return monotonic() - self._key_s

    async def give_way(self) -> None:
        """For one key only, so that a key held down cannot freeze the prices."""
        await asyncio.sleep(0.001)  # a key that has been read is a few turns from being noted
        if self.idle_s < KEY_S:
            await asyncio.sleep(KEY_S - self.idle_s)
