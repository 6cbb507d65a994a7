"""`dexterm-fakes market`."""

import json
from math import inf
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from dexterm_fakes.cli import Port
from dexterm_fakes.market.simulator import simulate

ESTABLISHED_PAIRS = 8

Rate = Annotated[float, Parameter(validator=validators.Number(gt=0, lte=100_000))]


def serve(
    *,
    port: Port = 0,
    tape: Path | None = None,
    seed: int = 1,
    speed: Rate = 1,
    launches_per_min: Rate = 30,
    noise: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=100))] = 1,
) -> None:
    """Serve a simulated market, or a tape's, as Solana's RPC, DexScreener, GeckoTerminal and RugCheck.

    After its URL it prints the config.json that points dexterm at it. Play starts with the first client.

    Parameters
    ----------
    port
        0 takes a free port.
    tape
        A dexterm tape to play instead of the simulator.
    seed
        Chooses the simulated market.
    speed
        How many times faster than life it plays.
    launches_per_min
        How many coins the simulator launches.
    noise
        Failed and foreign transactions sent with each trade. The real stream has about 6.
    """
    from dexterm_fakes.market.server import FakeMarket
    from dexterm_fakes.serving import announce_and_wait

    lines = tape or simulate(seed, inf, launches_per_min=launches_per_min, pairs=ESTABLISHED_PAIRS)
    with FakeMarket(lines, speed, noise, port) as market:
        announce_and_wait(f"{market.url}\n{json.dumps({'market': market.urls}, indent=2)}")
