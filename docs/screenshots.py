"""Draw the pictures of the app:  python docs/screenshots.py

Three come from a simulated market, played for two minutes with the rules engine trading it.
The fourth steps into the bundled demo tape.
"""

import asyncio
import io
import json
import os
import re
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI, TerminalTheme
from textual.app import App

from dexterm.cli.demo import TAPE
from dexterm.core.events import MarketEvent
from dexterm.tape.format import decoder
from dexterm.tape.market import Market
from dexterm.tui.app import Terminal
from dexterm.tui.recording import Recording
from dexterm.tui.stepper import Stepper
from dexterm_fakes.market import TRAITS, simulate

DOCS = Path(__file__).parent
SIZE = (156, 38)
PLAY_S = 110
TITLE = "dexterm, on a simulated market"
WINDOW = TerminalTheme((15, 18, 27), (213, 218, 230), [MONOKAI.ansi_colors[number] for number in range(8)])


def save(app: App[Exception], name: str, title: str) -> None:
    console = Console(width=SIZE[0], file=io.StringIO(), record=True, color_system="truecolor")
    console.print(app.screen._compositor.render_update(full=True, simplify=True))
    svg = console.export_svg(title=title, theme=WINDOW, unique_id="t")
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)  # Rich would fetch a font from the web
    svg = svg.replace("Fira Code, monospace", "Menlo, 'DejaVu Sans Mono', Consolas, monospace")
    (DOCS / name).write_text(svg, encoding="utf-8")


async def coins() -> None:
    decode = decoder(MarketEvent).decode
    events = [
        decode(json.dumps(line))
        for line in simulate(5, 600, hostile_share=0, traits=TRAITS, launches_per_min=40)
    ]
    app = Terminal(Market("A simulated market.", 0, 0, lambda: events))
    async with app.run_test(size=SIZE) as pilot:
        await pilot.pause(1)
        await app.link.client.start("scalp", "rules")
        await pilot.pause(PLAY_S)
        traded = [fill.mint for fill in app.link.picture.episodes.fills]
        busiest = max(app.view.mints, key=traded.count)
        while app.view.mint != busiest:
            await pilot.press("j")
        await pilot.pause(0.2)
        save(app, "screenshot.svg", TITLE)
        for keys, name in ((["3"], "screenshot-autotrade.svg"), (["2", "enter"], "screenshot-coin.svg")):
            await pilot.press(*keys)
            await pilot.pause(1.5)
            save(app, name, TITLE)


async def replay() -> None:
    app = Stepper(Recording(TAPE))
    async with app.run_test(size=SIZE) as pilot:
        await pilot.press("G", "up", "up", "up", "up")
        await pilot.pause(0.2)
        save(app, "screenshot-replay.svg", "dexterm demo --tui")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["DEXTERM_HOME"] = home
        os.environ.pop("NO_COLOR", None)
        asyncio.run(replay())
        asyncio.run(coins())
