"""Everything that a set-up needs, looked at without generating or changing anything."""

import asyncio
import shlex
import shutil
import stat
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field

from dexterm.core.firewall import Untrusted
from dexterm.engines.choose import Engine, NoEngine, engine_for
from dexterm.engines.process import inherited
from dexterm.engines.programs import INSTALL, missing
from dexterm.errors import DextermError
from dexterm.home import home
from dexterm.home.ai import SURFACES, AiSettings, host_notice, load_settings
from dexterm.home.config import load_config
from dexterm.home.kill_switch import killed
from dexterm.home.market import MarketSettings
from dexterm.market.errors import MarketError, NotFound
from dexterm.measure.checks import Check
from dexterm.measure.probe.quick import quick_probe

TIMEOUT_S = 10
NAMES: dict[Engine, str] = {"claude": "Claude", "codex": "Codex", "ollama": "Ollama (local AI)"}
_WRAPPED_SOL = "So11111111111111111111111111111111111111112"


@dataclass
class Findings:
    checks: list[Check] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unused: set[str] = field(default_factory=set)  # engines that no surface runs on

    @property
    def faults(self) -> list[str]:
        return [check.name for check in self.checks if not check.ok and check.name not in self.unused]


async def examine(*, offline: bool) -> Findings:
    found = Findings()
    found.checks += await asyncio.gather(_program("claude"), _program("codex"))
    try:
        settings, market = load_settings(), load_config().market
        with suppress(NoEngine):
            used = {engine_for(surface) for surface in SURFACES}
            found.unused = {name for engine, name in NAMES.items() if engine not in used}
    except DextermError as error:
        # No default stands in for a bad file, so nothing that it could have named is contacted.
        found.checks.append(Check.failed("Settings", error))
        found.unused = set(NAMES.values())
    else:
        found.checks.append(await _ollama(settings, found.warnings))
        found.checks += [] if offline else await _data_sources(market)
    found.checks += [_file_modes(), _kill_switch()]
    return found


async def _program(engine: Engine) -> Check:
    name = NAMES[engine]
    if not (program := shutil.which(engine)):
        return Check.failed(name, missing(engine))
    with suppress(OSError, TimeoutError):
        process = await asyncio.create_subprocess_exec(
            program, "--version", env=inherited(), stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL
        )
        try:
            output, _ = await asyncio.wait_for(process.communicate(), TIMEOUT_S)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        if process.returncode == 0:
            version = Untrusted(output.decode(errors="replace")).shown(60)
            return Check(name, True, f"{version} runs; its login is not checked")
    return Check(name, False, f"`{program} --version` fails.", f"Install it again:  {INSTALL[engine]}")


async def _ollama(settings: AiSettings, warnings: list[str]) -> Check:
    quick = await quick_probe(settings)
    warnings += quick.warnings
    if quick.model:
        details = [*(check.detail for check in quick.checks), f"profile {quick.profile}"]
        return Check(NAMES["ollama"], True, "; ".join(details))
    failed = quick.checks[-1]._replace(name=NAMES["ollama"])
    if not (quick.checks[0].ok or shutil.which("ollama") or host_notice(settings.host)):
        return failed._replace(fix=f"{missing('ollama').fix}\n{failed.fix}")
    return failed


async def _data_sources(settings: MarketSettings) -> list[Check]:
    import aiohttp

    from dexterm.market.lookups import Lookups
    from dexterm.market.pace import Pace
    from dexterm.market.rpc import Rpc

    async with Lookups(settings, TIMEOUT_S) as lookups, aiohttp.ClientSession() as http:
        rpc = Rpc(settings, http, Pace(silence_s=TIMEOUT_S))
        asked = await asyncio.gather(
            _source("Solana RPC", "rpc_url", rpc.accounts([_WRAPPED_SOL])),
            _source("DexScreener", "dexscreener_url", lookups.pairs([_WRAPPED_SOL])),
            _source("GeckoTerminal", "geckoterminal_url", lookups.new_pools()),
            _source("RugCheck", "rugcheck_url", lookups.summary(_WRAPPED_SOL)),
        )
    return list(asked)


async def _source(name: str, setting: str, answer: Awaitable[object]) -> Check:
    try:
        await answer
    except NotFound:
        return Check(name, True, "answers, though it does not know the coin asked about")
    except MarketError as error:
        return Check(name, False, error.cause, f"Check the network, and market.{setting} in config.json.")
    return Check(name, True, "answers")


def _file_modes() -> Check:
    """Nothing deeper can be reached by others while the folders above it are closed."""
    if not (place := home()).is_dir():
        return Check("File modes", not place.exists(), f"{place} is not a folder yet")
    paths = [place, *sorted(path for path in place.iterdir() if path.exists())]
    if exposed := [str(path) for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]:
        fix = f"Close them:  chmod go-rwx {shlex.join(exposed)}"
        return Check(
            "File modes", False, f"{len(exposed)} of dexterm's files and folders are open to others.", fix
        )
    return Check("File modes", True, f"{place} is private")


def _kill_switch() -> Check:
    if killed():
        return Check(
            "Kill switch", False, "It is on, so nothing can be bought.", "Release it:  dexterm kill --release"
        )
    return Check("Kill switch", True, "off")
