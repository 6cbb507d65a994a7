"""Loaded models, their slots and prefix caches, and what work costs."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from operator import eq
from typing import Any

from dexterm_fakes.ollama.models import Model

KEEP_ALIVE_S = 300.0
_FOREVER_S = 2**63 / 1e9
_RELOADING_OPTIONS = ("num_batch", "num_gpu", "main_gpu", "num_thread", "use_mmap", "shift")


@dataclass(frozen=True)
class Costs:
    """Seconds to load a model, read an uncached prompt token and write a token.

    They always show in the reported durations. With `wait` they also pass on the clock.
    """

    load_s: float = 0.5
    read_s: float = 0.001
    write_s: float = 0.01
    wait: bool = False

    async def spend(self, seconds: float) -> None:
        if self.wait:
            await asyncio.sleep(seconds)


@dataclass
class Slot:
    tokens: list[str] = field(default_factory=list)
    # Reading a prompt cannot be interrupted, so it holds the slot even after its client has gone.
    reading_until: float = 0

    def shared_with(self, prompt: list[str]) -> int:
        # The last token is always read again, to have something to sample from.
        alike = map(eq, self.tokens, prompt[:-1])
        return [*alike, False].index(False)


@dataclass
class Runner:
    model: Model
    window: int
    settings: tuple[Any, ...]
    free: list[Slot]
    vacancies: asyncio.Semaphore
    keep_alive_s: float = KEEP_ALIVE_S
    expires_at: float = 0
    users: int = 0
    idle: asyncio.Event = field(default_factory=asyncio.Event)

    @asynccontextmanager
    async def slot(self, prompt: list[str]) -> AsyncIterator[Slot]:
        """Wait, without limit, for the free slot that holds most of the prompt."""
        async with self.vacancies:
            slot = max(self.free, key=lambda each: each.shared_with(prompt))
            self.free = [each for each in self.free if each is not slot]
            try:
                await asyncio.sleep(slot.reading_until - time.monotonic())
                yield slot
            finally:
                self.free.append(slot)


class Scheduler:
    def __init__(self, window: int, slots: int, costs: Costs) -> None:
        self.window, self.slots, self.costs = window, slots, costs
        self.skipped_s = 0.0
        self._runners: dict[str, Runner] = {}
        self._loading: dict[str, asyncio.Lock] = {}

    def now(self) -> float:
        return time.time() + self.skipped_s

    def loaded(self) -> list[Runner]:
        return [each for each in self._runners.values() if each.users or each.expires_at > self.now()]

    def unload(self, model: Model) -> None:
        if runner := self._runners.get(model.full_name):
            runner.keep_alive_s = runner.expires_at = 0

    @asynccontextmanager
    async def use(
        self, model: Model, options: Mapping[str, Any], keep_alive_s: float | None
    ) -> AsyncIterator[tuple[Runner, bool]]:
        """The model's runner, and whether it had to be loaded. A reload waits for current users."""
        window = min(max(options.get("num_ctx", self.window), 4), model.context_length)
        settings = (window, *map(options.get, _RELOADING_OPTIONS))
        async with self._loading.setdefault(model.full_name, asyncio.Lock()):
            runner = next((each for each in self.loaded() if each.model is model), None)
            fresh = runner is None or runner.settings != settings
            if runner is None or fresh:
                if runner and runner.users:
                    await runner.idle.wait()
                await self.costs.spend(self.costs.load_s)
                slots = [Slot() for _ in range(self.slots)]
                runner = Runner(model, window, settings, slots, asyncio.Semaphore(self.slots))
                self._runners[model.full_name] = runner
        if keep_alive_s is not None:
            runner.keep_alive_s = min(keep_alive_s, _FOREVER_S)
        runner.users += 1
        runner.idle.clear()
        runner.expires_at = self.now() + runner.keep_alive_s
        try:
            yield runner, fresh
        finally:
            runner.users -= 1
            runner.expires_at = self.now() + runner.keep_alive_s
            if not runner.users:
                runner.idle.set()
