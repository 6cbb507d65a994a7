"""Records the chat in tapes/ again: `python -m tests.analyst.record`."""

import asyncio
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from dexterm.analyst.conversation import open_conversation
from dexterm.analyst.source import open_source
from dexterm.analyst.tool import World
from dexterm.home.ai import change_settings
from dexterm_fakes import FakeOllama, Reply, ToolCall
from tests.analyst import coins
from tests.parity.scenarios import TAPES

TAPE = TAPES / "chat-with-a-tool-error.tape"


async def record(folder):
    calls = [ToolCall("top_holders", {"mint": coins.RUG}), ToolCall("coin_dossier", {"mint": coins.UNKNOWN})]
    with FakeOllama() as fake:
        fake.script(Reply(tool_calls=calls), "Its creator holds 25%, and it has 900 fans.")
        change_settings(host=fake.url, model="fake-tools", restrictions="observe")
        async with (
            open_source(coins.save(folder / "market.tape")) as source,
            open_conversation("ollama", World(source), lambda _: None, tape=folder / "chat.tape") as chat,
        ):
            await chat.ask("Who holds it?", mint=coins.RUG)
    return (folder / "chat.tape").read_bytes()


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ["DEXTERM_HOME"] = home
        TAPE.write_bytes(asyncio.run(record(Path(home))))
