"""The stored book under rotation, a disk budget, a full disk and damage."""

import errno
import gzip
import os

import pytest

from dexterm.core.events import Trade
from dexterm.core.records import Fill
from dexterm.errors import DextermError
from dexterm.runner import store
from dexterm.runner.messages import RunNotice
from dexterm.tape.parts import parts_in
from dexterm.tape.read import Tape
from tests.runner.rig import ENTER, MINT, OTHER, SOL, Model, configure, replayed, until


@pytest.fixture
def disk(monkeypatch, home):
    """Writes fail once `room` bytes are used, the last of them half way. Deleting the reserve may help."""

    class Disk:
        room, reserve_helps = float("inf"), True

    real = os.write

    def write(descriptor, block):
        if Disk.reserve_helps and not (home / "book" / ".reserve").exists():
            return real(descriptor, block)
        if not Disk.room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        taken = real(descriptor, block[: min(len(block), Disk.room)])
        Disk.room -= taken
        return taken

    monkeypatch.setattr(os, "write", write)
    return Disk


async def holding_one(rig):
    live = await rig("rules")
    live.trade()
    await live.advance(800)
    return live


async def test_each_part_replays_alone_and_rotation_waits_for_the_model(rig, home):
    configure(tapes={"part_minutes": 0.05})
    model = Model()
    live = await rig(model)
    live.trade()
    await live.advance(4_000)
    assert len(parts_in(home / "book")) == 1
    model.answers.put_nowait(ENTER)
    await live.advance()  # with the buy on its way
    await live.advance(800)
    await live.advance(3_000)
    live.trade(sol=31)
    await live.advance(800)
    await live.close()
    assert [replayed(part) for part in parts_in(home / "book")] == [0, 1, 1]
    buy, sale = live.of(Fill)
    assert store.restore().book.cash_lamports == 10 * SOL - buy.lamports + sale.lamports


async def test_past_the_budget_market_only_parts_go_and_the_others_are_thinned(rig, home):
    configure(tapes={"part_minutes": 0.05, "budget_mb": 0.001})
    live = await rig()
    for number in range(1, 6):
        live.trade()
        live.trade(OTHER)
        if number in (2, 4):
            await live.settle(live.client.order(MINT, "buy", lamports=SOL // 10))
        await live.advance(3_000)

    def told(words):
        return sum(words in notice.text for notice in live.of(RunNotice))

    await until(lambda: (told("was deleted"), told("was thinned")) == (3, 2) and told("decisions or fills"))
    parts = parts_in(home / "book")
    assert [(int(part.name[:8]), replayed(part)) for part in parts] == [(2, 1), (4, 1), (6, 0)]
    assert {line.mint for line in Tape(parts[1]) if type(line) is Trade} == {MINT}
    assert told("decisions or fills") == 1


async def test_a_full_disk_stops_entries_and_still_records_an_exit(rig, home, disk):
    live = await holding_one(rig)
    disk.room = 10
    live.trade()
    await live.advance()
    assert "No space left on device. Entries are stopped" in live.of(RunNotice)[0].text
    live.trade(OTHER)
    live.trade(MINT, sol=31)
    await live.advance(800)
    assert [(fill.mint, fill.reason) for fill in live.of(Fill)] == [(MINT, "enter"), (MINT, "stop")]
    assert not store.restore().book.positions
    assert (await live.client.status()).disk_full
    assert (await live.client.order(MINT, "buy", lamports=SOL)).refusal.reason == "feed_gap"

    disk.room = float("inf")
    await live.advance(2_000)
    live.trade(OTHER)
    await live.advance(800)
    await live.close()
    assert [replayed(part) for part in parts_in(home / "book")] == [3]


async def test_on_a_full_disk_a_quiet_coins_time_stop_is_on_time(rig, disk):
    live = await holding_one(rig)
    disk.room = 0
    live.trade()
    await live.advance()
    await live.advance(900_800)
    bought, sold = live.of(Fill)
    assert (sold.reason, sold.t - bought.t) == ("time_stop", 900_800)


async def test_a_copy_that_cannot_be_written_stops_entries_but_hides_no_exit(rig, tmp_path, monkeypatch):
    live = await rig("rules", out=tmp_path / "run.tape")
    live.trade()
    await live.advance(800)
    real, copy = os.write, (tmp_path / "run.tape").stat()

    def write(descriptor, block):
        if os.path.samestat(os.fstat(descriptor), copy):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(descriptor, block)

    monkeypatch.setattr(os, "write", write)
    live.trade(sol=31)
    await live.advance(800)
    assert (live.of(Fill)[1].reason, (await live.client.status()).disk_full) == ("stop", True)
    with pytest.raises(DextermError, match="No space left"):
        await live.close()


async def test_a_fill_that_cannot_be_stored_is_not_reported_until_it_is(rig, home, disk):
    live = await holding_one(rig)
    disk.room, disk.reserve_helps = 10, False
    live.trade(sol=31)
    await live.advance(800)
    assert len(live.of(Fill)) == 1
    with pytest.raises(DextermError, match="No space left"):
        await live.client.status()
    disk.room = float("inf")
    await live.advance()
    assert live.of(Fill)[1].reason == "stop"
    await live.close()
    tape = Tape(*parts_in(home / "book"))
    assert ([line for line in tape if type(line) is Fill], tape.condition) == (live.of(Fill), "intact")


async def test_a_run_cannot_start_on_a_full_disk_and_the_book_is_unharmed(rig, disk):
    await (await holding_one(rig)).close()
    disk.room, disk.reserve_helps = 10, False
    with pytest.raises(DextermError, match="No space left"):
        await rig()
    assert list(store.restore().book.positions) == [MINT]


@pytest.mark.parametrize("tail", [b"", bytes(4_096)], ids=["a crash", "a power cut"])
async def test_a_part_cut_anywhere_after_a_reported_fill_still_holds_it(rig, home, tail):
    live = await holding_one(rig)
    [part] = parts_in(home / "book")
    reported_at = part.stat().st_size
    await live.client.control("pause")
    paused_at = part.stat().st_size
    await live.close()
    whole = part.read_bytes()
    for size in [*range(reported_at, len(whole), 5), paused_at]:
        part.write_bytes(whole[:size] + tail)
        assert store.restore().book.cash_lamports == 10 * SOL - 300_000_000
    assert (await (await rig()).client.status()).paused


async def test_an_edited_book_is_refused_and_reset_keeps_it(rig, home):
    await (await holding_one(rig)).close()
    [part] = parts_in(home / "book")
    edited = gzip.compress(gzip.decompress(part.read_bytes()).replace(b":300000000,", b":1,"))
    part.write_bytes(edited)
    with pytest.raises(DextermError, match=r"cannot be restored.*edited"):
        await rig()
    assert (await store.reset() / part.name).read_bytes() == edited
    assert (await (await rig()).client.status()).book.cash_lamports == 10 * SOL
