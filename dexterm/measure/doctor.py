"""Everything that a set-up needs, looked at without generating or changing anything."""

import asyncio
import shlex
import shutil
import stat
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field

from dexterm.engines.choose import NoEngine, engine_for, every_engine, is_local, local_engine, on_engine
from dexterm.engines.engine import Engine
from dexterm.engines.programs import INSTALL
from dexterm.errors import DextermError
from dexterm.home import home
from dexterm.home.ai import SURFACES, AiSettings, load_settings
from dexterm.home.config import load_config
from dexterm.home.kill_switch import killed
from dexterm.home.market import MarketSettings
from dexterm.market.errors import MarketError, NotFound
from dexterm.measure.checks import Check
from dexterm.measure.probe.quick import quick_probe

TIMEOUT_S = 10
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
    engines = list(every_engine(AiSettings()))
    found.checks += await asyncio.gather(*(_program(engine) for engine in engines if engine.hosted))
    try:
        settings, market = load_settings(), load_config().market
        used: set[str] = set()
        with suppress(NoEngine):
            used = {engine_for(surface) for surface in SURFACES}
            found.unused = {engine.title for engine in engines if engine.name not in used}
    except DextermError as error:
        # No default stands in for a bad file, so nothing that it could have named is contacted.
        found.checks.append(Check.failed("Settings", error))
        found.unused = {engine.title for engine in engines}
    else:
        for name in sorted(filter(is_local, used)) or [local_engine(settings).name]:
            found.checks.append(await _local(local_engine(on_engine(settings, name)), found.warnings))
        found.checks += [] if offline else await _data_sources(market)
    found.checks += [_file_modes(), _kill_switch()]
    return found


async def _program(engine: Engine) -> Check:
    try:
        return Check(engine.title, True, f"{await engine.version()} runs; its login is not checked")
    except DextermError as error:
        return Check.failed(engine.title, error)


async def _local(engine: Engine, warnings: list[str]) -> Check:
    quick = await quick_probe(engine.settings)
    warnings += quick.warnings
    if quick.model:
        details = [*(check.detail for check in quick.checks), f"profile {quick.profile}"]
        return Check(engine.title, True, "; ".join(details))
    failed = quick.checks[-1]._replace(name=engine.title)
    is_missing = engine.name in INSTALL and not shutil.which(engine.name)
    if is_missing and not (quick.checks[0].ok or engine.notice):
        return failed._replace(fix=f"Install it:  {engine.install}\n{failed.fix}")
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
