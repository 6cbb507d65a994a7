"""A thinned part keeps every decision and fill, and still replays and verifies."""

import gzip
from random import Random

import pytest
from msgspec import structs

from dexterm.core.events import Reply, Trade
from dexterm.core.records import Ask, Clamp, Fill
from dexterm.home.strategies import load_strategy
from dexterm.tape.format import RunLine, TapeError, decoder, encode
from dexterm.tape.parts import parts_in
from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay
from dexterm.tape.thin import thin
from dexterm_fakes.market import simulate
from tests.runner.rig import MINT, OTHER, THIRD, configure, replayed


def decisions(part):
    return [line for line in Tape(part) if isinstance(line, Ask | Reply | Clamp | Fill)]


def trades(part):
    return [line for line in Tape(part) if type(line) is Trade]


async def test_each_part_of_a_simulated_run_is_smaller_and_means_the_same(rig, home):
    configure(tapes={"part_minutes": 1})
    live = await rig("rules", load_strategy("scalp").model_dump())
    events = [decoder(RunLine).decode(encode(line)) for line in simulate(5, duration_s=180)]
    start_ms = live.clock.ms - events[0].t
    for event in events:
        if event.t + start_ms - live.clock.ms > 200:
            await live.advance(event.t + start_ms - live.clock.ms)
        born = {"born_ms": live.clock.ms} if getattr(event, "born_ms", None) else {}
        live.emit(structs.replace(event, **born))
    await live.close()
    parts = parts_in(home / "book")
    before = [(decisions(part), trades(part)) for part in parts]
    for part, (decided, traded) in zip(parts, before, strict=True):
        thin(Tape(part), lambda: None)
        result = Replay(Tape(part), audit=True).run()
        assert (result.difference, result.changed_prompts, result.condition) == (None, 0, "intact")
        asked = {line.mint for line in decided}
        assert decisions(part) == decided
        assert [t for t in trades(part) if t.mint in asked] == [t for t in traded if t.mint in asked]
    assert len(parts) > 2 and len(live.of(Fill)) > 2
    assert sum(len(trades(part)) for part in parts) < sum(len(traded) for _, traded in before)


@pytest.fixture
async def part(rig, home):
    """Two coins fail the gates, and minutes of sweeps later a third is bought."""
    live = await rig("rules", {"entry": {"min_liquidity_sol": 5}})
    live.trade(OTHER, sol=31)
    live.trade(THIRD, sol=31)
    await live.advance(200_000)
    live.trade(MINT)
    await live.advance(800)
    await live.close()
    return parts_in(home / "book")[0]


def test_an_order_keeps_its_id_though_the_coins_before_it_go(part):
    thin(Tape(part), lambda: None)
    assert ([trade.mint for trade in trades(part)], replayed(part)) == ([OTHER, MINT], 1)


def test_an_edited_part_is_not_given_new_seals(part):
    edited = gzip.compress(gzip.decompress(part.read_bytes()).replace(b"The live market", b"Another market"))
    part.write_bytes(edited)
    with pytest.raises(TapeError, match="stays whole"):
        thin(Tape(part), lambda: None)
    assert part.read_bytes() == edited


def test_a_cut_part_stays_cut(part):
    part.write_bytes(gzip.compress(b"".join(gzip.decompress(part.read_bytes()).splitlines(True)[:-1])))
    thin(Tape(part), lambda: None)
    assert Replay(Tape(part)).run().condition == "cut"


@pytest.mark.parametrize("seed", range(4))
async def test_parts_thin_across_silences_in_which_every_coin_is_forgotten(rig, home, seed):
    configure(tapes={"part_minutes": 45})
    chance, mints = Random(seed), [letter * 44 for letter in "ABCDEFGHJKLMNPQRSTUVWXYZ"]
    live = await rig("rules", {"entry": {"min_liquidity_sol": 9}, "decision": {"review_s": 600}})
    for _ in range(40):
        for mint in chance.sample(mints, 2):
            live.trade(mint, sol=chance.choice([31, 32, 33, 34, 35, 36, 37, 40]))
        await live.advance(chance.choice([0, 800, 800, 800, 61_000, 600_000, 2_000_000]))
    await live.close()
    parts = parts_in(home / "book")
    fills = [replayed(part) for part in parts]
    for part in parts:
        thin(Tape(part), lambda: None)
    assert [replayed(part) for part in parts] == fills
    assert sum(fills) > 1
