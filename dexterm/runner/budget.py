"""Keeping the book's folder of parts within its disk budget, oldest part first."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from threading import Event

from dexterm.core.events import Arm, Request
from dexterm.core.records import Ask, Fill, Halt
from dexterm.errors import DextermError, explained
from dexterm.runner.parts import past_budget
from dexterm.tape.read import Tape
from dexterm.tape.thin import THINNED, thin

WORTH_KEEPING = frozenset({Ask, Request, Fill, Halt, Arm})


class Budget:
    def __init__(self, folder: Path, budget_mb: float, notify: Callable[[str], None]) -> None:
        self._folder, self._budget_mb, self._notify = folder, budget_mb, notify
        self._tried: set[Path] = set()
        self._due, self._ending = asyncio.Event(), Event()

    def check_soon(self) -> None:
        self._due.set()

    async def run(self) -> None:
        """Until cancelled. Thinning an hour takes seconds, so it is done in a thread, beside the exits."""
        warned = False
        over = f"The tapes in {self._folder} passed their budget of {self._budget_mb:,g} MB."
        try:
            while True:
                for part in [part for part in self._past_budget() if part not in self._tried]:
                    self._tried.add(part)
                    if done := await asyncio.to_thread(self._shrink, part):
                        self._notify(f"{over} {done}")
                        if not self._past_budget():
                            break
                if self._past_budget() and not warned:
                    fix = "Move any but the newest away, or raise tapes.budget_mb in config.json."
                    self._notify(f"{over} What is left holds decisions or fills, so it stays. {fix}")
                warned = bool(self._past_budget())
                await self._due.wait()
                self._due.clear()
        finally:
            self._ending.set()

    def _past_budget(self) -> list[Path]:
        return past_budget(self._folder, self._budget_mb)

    def _check_in(self) -> None:
        if self._ending.is_set():
            raise DextermError("The run ended.")

    def _shrink(self, part: Path) -> str | None:
        try:
            tape = Tape(part)
            if tape.header.about.endswith(THINNED):
                return None
            if WORTH_KEEPING.isdisjoint(map(type, tape.without_trades())):
                part.unlink()
                return f"{part.name} held only the market, and was deleted."
            thin(tape, self._check_in)
        except (DextermError, OSError) as error:
            return explained(error).cause
        except Exception as fault:  # tidying up must never end the exits
            return f"{part.name} stays whole, after an unexpected fault: {fault!r}"
        return f"{part.name} was {THINNED}."
