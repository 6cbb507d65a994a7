"""A seeded pump.fun: launches, pumps, rugs and graduations, as the lines of a tape."""

from collections.abc import Iterator, Mapping
from heapq import heappop, heappush, heapreplace
from itertools import count
from random import Random
from typing import Literal, get_args

from dexterm_fakes.market.curve import FIRST_SLOT, SLOT_MS, Line
from dexterm_fakes.market.lives import Life
from dexterm_fakes.market.traits import Regulars, Traits

Edge = Literal["none", "planted"]

START_MS = 1_767_268_800_000  # noon UTC on 1 January 2026
FATES: Mapping[str, float] = {"dud": 0.70, "pump": 0.17, "rug": 0.12, "graduate": 0.01}


def simulate(
    seed: int,
    duration_s: float,
    start_ms: int = START_MS,
    launches_per_min: float = 30,
    fates: Mapping[str, float] = FATES,
    hostile_share: float = 0.03,
    pairs: int = 0,
    traits: Mapping[str, float] | None = None,
    edge: Edge | None = None,
) -> Iterator[Line]:
    """Lines in time order. `duration_s` may be infinite.

    `fates` weighs how launches end, and `pairs` adds that many DEX pairs that are already old at the start.
    `traits` gives the share of launches with each trait, as `TRAITS` does, and puts slots on the lines.
    `edge` replaces the fates with random walks: fair ones, or ones that the creator's stake foretells.
    """
    if edge not in (None, *get_args(Edge)):
        raise ValueError('The edge is "none" or "planted".')
    random, regulars = Random(seed), Regulars(seed, traits or {})
    end_ms = start_ms + duration_s * 1000
    living: list[tuple[int, int, Line, Iterator[Line]]] = []
    for number in range(-pairs, 0):
        lines = Life(Random(f"{seed} {number}"), start_ms, Traits(), hostile_share).established()
        heappush(living, (start_ms, number, next(lines), lines))
    launch_ms = start_ms
    for number in count():
        [fate] = random.choices(list(fates), list(fates.values()))
        life = Life(Random(random.getrandbits(64)), launch_ms, regulars.draw(), hostile_share)
        regulars.names.append((life.name, life.symbol))
        lines = life.fated(fate) if edge is None else life.walk(planted=edge == "planted")
        if traits is not None:
            lines = _with_slots(lines, start_ms)
        heappush(living, (launch_ms, number, next(lines), lines))
        launch_ms += round(random.expovariate(launches_per_min / 60_000))
        while living and living[0][0] <= min(launch_ms, end_ms):
            _, order, line, lines = living[0]
            yield line
            if following := next(lines, None):
                heapreplace(living, (following["t"], order, following, lines))
            else:
                heappop(living)
        if launch_ms > end_ms:
            return


def _with_slots(lines: Iterator[Line], start_ms: int) -> Iterator[Line]:
    for line in lines:
        if "side" in line or "launch" in line:
            line["slot"] = FIRST_SLOT + (line["t"] - start_ms) // SLOT_MS
        yield line
