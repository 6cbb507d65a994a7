"""dexterm mcp"""

import asyncio
import signal
import sys
from typing import Literal

from cyclopts import App

from dexterm.cli.options import MarketAtEnd, Since, Until
from dexterm.cli.output.screen import say
from dexterm.home.ai import Profile
from dexterm.home.engine_table import EngineName

app = App(name="mcp", help="Serve dexterm's tools over MCP, or install the server in a client.")


@app.default
def serve(
    *,
    profile: Profile = "propose",
    engine: EngineName | None = None,
    market: MarketAtEnd = (),
    since: Since = None,
    until: Until = None,
) -> None:
    """Serve dexterm's tools over MCP, on standard input and output.

    Parameters
    ----------
    profile
        The most that the client may do.
    engine
        Whose model calls; by default the agent's engine. A local one is also held to `ai restrictions`.
    """
    from dexterm.analyst import server
    from dexterm.analyst.mcp_clients import profile_ceiling
    from dexterm.analyst.source import open_source
    from dexterm.analyst.tool import World
    from dexterm.analyst.toolbox import Toolbox
    from dexterm.tape.time_range import TimeRange

    ceiling = profile_ceiling(profile, engine)

    async def run() -> None:
        await ceiling()  # a bad ai.json is reported to the user now, not to a model later
        async with open_source(market, TimeRange(since, until)) as source:
            await server.serve(Toolbox(World(source), profile, ceiling))

    if sys.stdin.isatty():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # or Python would wait on the thread that reads input
        say(
            "Waiting for an MCP client; Ctrl-C ends it. To set one up:  dexterm mcp install claude",
            stderr=True,
        )
    asyncio.run(run())


@app.command
def install(
    client: Literal["claude", "codex"],
    /,
    *,
    profile: Profile = "propose",
    market: MarketAtEnd = (),
    since: Since = None,
    until: Until = None,
) -> None:
    """Add the server to Claude Code or Codex, for all your projects, or replace the one that is there.

    Parameters
    ----------
    client
        The program to set up.
    profile
        The most that it may do.
    """
    from dexterm.analyst.mcp_clients import install_server
    from dexterm.tape.time_range import TimeRange

    install_server(client, profile, market, TimeRange(since, until))
    say(f"✓ {client} now has dexterm's tools, at the {profile} profile.", "green")
    say(f"  To undo it:  {client} mcp remove dexterm")
