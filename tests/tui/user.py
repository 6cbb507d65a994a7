"""A person at the app: presses keys, and reads the screen as text."""

import asyncio
from contextlib import asynccontextmanager

from rich.cells import cell_len
from textual import events

from dexterm.core.events import Listing, Trade
from dexterm.core.firewall import Untrusted
from tests.runner.rig import CURVE_K, SOL

PATIENCE_S = 30
CREATOR = "D" * 40


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def rows(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(row.rstrip() for row in self.rows)

    def is_square(self):
        return {cell_len(row) for row in self.rows} == {self.app.size.width}

    async def settle(self):
        """Pilot's own waits watch for an idle processor, which is slow on a busy machine."""
        for _ in range(3):
            await self.pilot.pause(0)

    async def burst(self, *keys):
        """Keys that all arrive before the app has acted on the first."""
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await self.settle()

    async def press(self, *keys):
        for key in keys:
            await self.burst(key)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def enter(self, text):
        await self.paste(text)
        await self.press("enter")

    async def until(self, holds, meanwhile=None, within_s=PATIENCE_S):
        """The screen, once something is true."""
        deadline = asyncio.get_running_loop().time() + within_s
        while not holds():
            assert asyncio.get_running_loop().time() < deadline, f"It never happened:\n{self.screen}"
            if meanwhile:
                await meanwhile()
            if link := getattr(self.app, "link", None):
                link.hurry()
            await self.pilot.pause(0.005)
        await self.settle()
        return self.screen

    async def sees(self, *words, meanwhile=None):
        return await self.until(lambda: all(each in self.screen for each in words), meanwhile)

    async def reads(self, *sentences):
        """For a message with a path in it, whose length decides where the lines break."""
        return await self.until(lambda: all(each in " ".join(self.screen.split()) for each in sentences))


@asynccontextmanager
async def using(app, size=(80, 24)):
    async with app.run_test(size=size) as pilot:
        yield User(app, pilot)


def launch(live, mint, name, symbol, *reserves_sol):
    """A coin whose creator buys first. Each trade leaves the curve holding the next amount."""
    live.emit(Listing(live.clock.ms, mint, Untrusted(name), Untrusted(symbol), CREATOR, launch=True))
    before = 30 * SOL
    for number, sol in enumerate(reserves_sol):
        live.clock.ms += 1_000
        after = round(sol * SOL)
        side, wallet = (
            "buy" if after > before else "sell",
            "E" * 39 + "abcdefgh"[number] if number else CREATOR,
        )
        units = abs(CURVE_K // before - CURVE_K // after)
        live.emit(
            Trade(live.clock.ms, mint, after, CURVE_K // after, side, abs(after - before), units, wallet)
        )
        before = after
