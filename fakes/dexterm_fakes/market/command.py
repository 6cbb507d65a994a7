"""`dexterm-fakes market`."""

import json
from math import inf
from pathlib import Path
from typing import get_args

import click

from dexterm_fakes import options
from dexterm_fakes.market.quirks import NO_QUIRKS, PUBLIC
from dexterm_fakes.market.simulator import Edge, simulate
from dexterm_fakes.market.traits import TRAITS

ESTABLISHED_PAIRS = 8
RATE = click.FloatRange(0, 100_000, min_open=True)


@click.command("market")
@options.port
@click.option("--tape", type=options.FILE, help="A dexterm tape to play instead of the simulator.")
@click.option("--seed", default=1, help="Chooses the simulated market.")
@click.option("--speed", type=RATE, default=1, help="How many times faster than life it plays.")
@click.option("--launches-per-min", type=RATE, default=30, help="How many coins the simulator launches.")
@click.option(
    "--noise",
    type=click.IntRange(0, 100),
    default=1,
    help="Failed and foreign transactions sent with each trade. The real stream has about 6.",
)
@click.option(
    "--traits",
    is_flag=True,
    help="Add snipers, bundles, serial creators, name copies, mayhem coins and holder-reward coins.",
)
@click.option(
    "--edge",
    type=click.Choice(get_args(Edge)),
    help="Make prices random walks: fair ones, or ones that rise where the creator holds at most 3%.",
)
@click.option(
    "--quirks",
    is_flag=True,
    help="As the public services do, close the socket, lose and repeat trades, and cache quotes.",
)
def serve(
    *,
    port: int,
    tape: Path | None,
    seed: int,
    speed: float,
    launches_per_min: float,
    noise: int,
    traits: bool,
    edge: Edge | None,
    quirks: bool,
) -> None:
    """Serve a simulated market, or a tape's.

    It answers as Solana's RPC, DexScreener, GeckoTerminal and RugCheck. After its URL it prints the
    config.json that points dexterm at it. Play starts with the first client.
    """
    from dexterm_fakes.market.server import FakeMarket
    from dexterm_fakes.serving import announce_and_wait

    lines = tape or simulate(
        seed,
        inf,
        launches_per_min=launches_per_min,
        pairs=ESTABLISHED_PAIRS,
        traits=TRAITS if traits else None,
        edge=edge,
    )
    with FakeMarket(lines, speed, noise, port, PUBLIC if quirks else NO_QUIRKS) as market:
        announce_and_wait(f"{market.url}\n{json.dumps({'market': market.urls}, indent=2)}")
