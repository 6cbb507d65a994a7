"""dexterm mcp"""

import asyncio
import os
import signal
import sys
from pathlib import Path
from typing import Literal

from cyclopts import App

from dexterm.cli.output.screen import say
from dexterm.core.firewall import Untrusted
from dexterm.engines.children import Finished, run_to_end
from dexterm.engines.choose import NoEngine, engine_for, is_local
from dexterm.engines.programs import INSTALL, find_program
from dexterm.errors import DextermError
from dexterm.home import home
from dexterm.home.ai import Profile
from dexterm.home.engine_table import EngineName

INSTALL_TIMEOUT_S = 60

app = App(name="mcp", help="Serve dexterm's tools over MCP, or install the server in a client.")


def _is_local(engine: EngineName | None) -> bool:
    try:
        return is_local(engine_for("agent", engine))
    except NoEngine:
        return False


@app.default
def serve(
    *, profile: Profile = "propose", engine: EngineName | None = None, market: Path | None = None
) -> None:
    """Serve dexterm's tools over MCP, on standard input and output.

    Parameters
    ----------
    profile
        The most that the client may do.
    engine
        Whose model calls; by default the agent's engine. Ollama is also held to `ai restrictions`.
    market
        Read a recorded market, as it stands at its end, in place of the live one.
    """
    from dexterm.analyst import server
    from dexterm.analyst.source import open_source
    from dexterm.analyst.tool import World
    from dexterm.analyst.toolbox import Toolbox
    from dexterm.engines.choose import current_profile

    began_local = _is_local(engine)  # a client that is connected stays what it is, whatever is chosen later

    async def ceiling() -> Profile:
        # claude-ollama sets these, and Claude Code hands its environment to its servers.
        if os.environ.get("ANTHROPIC_AUTH_TOKEN") == "ollama":
            return await current_profile(os.environ.get("ANTHROPIC_MODEL") or "(unnamed)")
        return await current_profile() if began_local or _is_local(engine) else profile

    async def run() -> None:
        await ceiling()  # a bad ai.json is reported to the user now, not to a model later
        async with open_source(market) as source:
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
    client: Literal["claude", "codex"], /, *, profile: Profile = "propose", market: Path | None = None
) -> None:
    """Add the server to Claude Code or Codex, for all your projects, or replace the one that is there.

    Parameters
    ----------
    client
        The program to set up.
    profile
        The most that it may do.
    market
        Have it read a recorded market in place of the live one.
    """
    program = find_program(client)
    # -P: a folder named dexterm in the client's project must not stand in for this one.
    command = [sys.executable, "-P", "-m", "dexterm", "mcp", "--profile", profile, "--engine", client]
    command += ["--market", str(market.resolve(strict=True))] if market else []
    scope = ["--scope", "user"] if client == "claude" else []
    # Codex gives a server few of its variables, so the home is spelled out.
    variable = ["--env", f"DEXTERM_HOME={home().absolute()}"]

    def configure(*words: str) -> Finished:
        if (ran := asyncio.run(run_to_end([program, "mcp", *words], INSTALL_TIMEOUT_S))).status is None:
            raise DextermError(f"`{client} mcp` did not finish in {INSTALL_TIMEOUT_S} s.")
        return ran

    if client == "claude":  # it refuses to replace a server, where Codex does so
        configure("remove", "dexterm", *scope)
    added = configure("add", "dexterm", *scope, *variable, "--", *command)
    if added.status:
        said = Untrusted((added.stderr or added.stdout).decode(errors="replace")).shown(400)
        raise DextermError(f"`{client} mcp add` failed: {said}", f"Update it:  {INSTALL[client]}")
    say(f"✓ {client} now has dexterm's tools, at the {profile} profile.", "green")
    say(f"  To undo it:  {client} mcp remove dexterm")
