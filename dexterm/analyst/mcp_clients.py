"""The programs that call the MCP server: how much one may do, and adding the server to one."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Literal

from dexterm.core.firewall import Untrusted
from dexterm.engines.children import Finished, run_to_end
from dexterm.engines.choose import NoEngine, current_profile, engine_for, is_local
from dexterm.engines.programs import INSTALL, find_program
from dexterm.errors import DextermError
from dexterm.home import home
from dexterm.home.ai import Profile
from dexterm.home.engine_table import EngineName
from dexterm.tape.time_range import TimeRange

INSTALL_TIMEOUT_S = 60


def _is_local(engine: EngineName | None) -> bool:
    try:
        return is_local(engine_for("agent", engine))
    except NoEngine:
        return False


def profile_ceiling(profile: Profile, engine: EngineName | None) -> Callable[[], Awaitable[Profile]]:
    began_local = _is_local(engine)  # a client that is connected stays what it is, whatever is chosen later

    async def ceiling() -> Profile:
        # claude-ollama sets these, and Claude Code hands its environment to its servers.
        if os.environ.get("ANTHROPIC_AUTH_TOKEN") == "ollama":
            return await current_profile(os.environ.get("ANTHROPIC_MODEL") or "(unnamed)")
        return await current_profile(engine=engine) if began_local or _is_local(engine) else profile

    return ceiling


def install_server(
    client: Literal["claude", "codex"], profile: Profile, market: Sequence[Path], time_range: TimeRange
) -> None:
    program = find_program(client)
    # -P: a folder named dexterm in the client's project must not stand in for this one.
    command = [sys.executable, "-P", "-m", "dexterm", "mcp", "--profile", profile, "--engine", client]
    for path in market:
        command += ["--market", str(path.resolve(strict=True))]
    time_range.require_market(market)
    ends = {"--from": time_range.since, "--until": time_range.until}
    command += [f"{flag}={moment}" for flag, moment in ends.items() if moment is not None]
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
