"""The owner in real time: asks, the kill switch, clocks and restarts."""

import asyncio
import json
from functools import partial

import pytest

from dexterm.core.events import Gap, Listing, Reply, Trade
from dexterm.core.records import Ask, Fill, Refusal
from dexterm.engines.engine import EngineError
from dexterm.engines.spending import spending, spent_today
from dexterm.errors import DextermError
from dexterm.home import kill_switch
from dexterm.runner import clock, store
from dexterm.runner.client import Client
from dexterm.runner.live import hosting, recorded_owner
from dexterm.runner.messages import RunNotice
from dexterm.runner.owner import Owner
from dexterm.runner.sources import Playback
from dexterm.tape.market import Market
from dexterm_fakes import FakeOllama
from tests.runner.rig import CURVE_K, ENTER, MINT, OTHER, SOL, THIRD, Model, replayed, until

CREATOR = "D" * 40


async def buy(live, mint=MINT, **options):
    live.trade(mint)
    return await live.settle(live.client.order(mint, "buy", lamports=SOL // 10, **options))


async def test_a_stop_has_its_coins_price_checked_before_it_fills(rig):
    live = await rig()
    await buy(live)
    live.trade(sol=31)
    assert (live.checked, MINT in (await live.client.status()).book.positions) == (MINT, True)


async def test_an_ask_that_times_out_gets_one_reply_and_frees_its_slot(rig, tmp_path):
    model = Model()
    live = await rig(model, out=tmp_path / "run.tape")
    live.trade(MINT)
    await live.advance(15_000)
    live.trade(OTHER)
    await live.advance(6_000)
    model.answers.put_nowait(ENTER)
    await live.advance()
    await live.advance(800)
    await live.close()
    asks, replies = live.of(Ask), live.of(Reply)
    assert [(reply.mint, reply.latency_ms) for reply in replies] == [(MINT, 20_001), (OTHER, 999)]
    assert [reply.t - reply.latency_ms for reply in replies] == [ask.t for ask in asks]
    assert (live.of(Refusal)[0].reason, model.cancelled) == ("late_reply", 1)
    assert replayed(tmp_path / "run.tape") == 1


async def test_the_panic_file_stops_sessions_and_pending_buys_on_a_silent_feed_while_exits_go_on(
    rig, tmp_path
):
    model = Model()
    live = await rig(model, out=tmp_path / "run.tape")
    for mint in (MINT, OTHER):
        model.answers.put_nowait(ENTER)
        live.trade(mint)
        await live.advance(0)
        await live.advance(800 * (mint == MINT))
    live.trade(THIRD)
    await live.advance()
    kill_switch.switch_file().touch()
    await until(lambda: model.cancelled, wait_s=1)  # by the owner's own timer
    assert {(r.mint, r.reason) for r in live.of(Refusal)} == {(OTHER, "killed"), (THIRD, "killed")}

    kill_switch.switch_file().unlink()
    live.trade(MINT, sol=31)
    await live.advance(800)
    assert [fill.reason for fill in live.of(Fill)] == ["enter", "stop"]
    assert (await buy(live)).refusal.reason == "killed"
    await live.client.control("release")
    assert (await buy(live)).fill
    await live.close()
    assert replayed(tmp_path / "run.tape") == 3


async def test_an_idle_model_is_warmed_again_but_not_a_busy_one(rig):
    model = Model()
    live = await rig(model, {"decision": {"window_s": 100}})
    await live.advance(29_000)
    assert model.warmed == 1
    await live.advance(1_000)
    assert model.warmed == 2
    live.trade()
    await live.advance(60_000)
    assert model.warmed == 2


async def test_a_hosted_turn_is_charged_before_the_next_is_asked(rig):
    model = type("Hosted", (Model,), {"hosted": True})()
    with spending() as today:
        today.add_usd(0.5)
    live = await rig(model, caps={"max_usd_per_day": 1})
    live.trade(MINT)
    live.trade(OTHER)
    model.answers.put_nowait(ENTER)
    await until(lambda: live.of(Reply))
    assert [ask.mint for ask in live.of(Ask)] == [MINT]
    assert (await live.client.status()).spent_usd == spent_today().usd == 1.25
    assert live.owner.core.state.coins[OTHER].obstacle == "max_usd_per_day"


async def test_after_the_machine_sleeps_a_due_exit_waits_for_a_fresh_price(rig):
    live = await rig()
    await buy(live)
    live.clock.leapt = True
    await live.advance(3_600_000)
    assert len(live.of(Fill)) == 1
    live.trade(sol=38)
    assert (live.of(Fill)[1].reason, live.of(Fill)[1].pool.sol) == ("time_stop", 38 * SOL)
    assert (await live.client.status()).gaps == []


def test_the_clock_keeps_its_pace_when_the_systems_is_set_back(monkeypatch):
    now = {"wall": 100_000, "steady": 7}
    monkeypatch.setattr(clock, "time_ns", lambda: now["wall"] * 10**6)
    monkeypatch.setattr(clock, "monotonic_ns", lambda: now["steady"] * 10**6)
    ours = clock.Clock()
    now.update(wall=50_000, steady=507)
    assert (ours.now_ms(), ours.leapt) == (100_500, False)
    now.update(wall=900_000, steady=508)
    assert (ours.now_ms(), ours.leapt) == (900_000, True)


async def test_a_restart_keeps_positions_caps_and_the_ids_of_orders(rig):
    strategy = {"caps": {"max_entries_per_day": 1}}
    first = await rig(strategy=strategy)
    bought = await buy(first, id="once")
    with pytest.raises(store.BookBusy):
        await rig()
    await first.close()
    second = await rig(strategy=strategy)
    assert second.watched == {MINT}
    assert (await buy(second, id="once")).fill == bought.fill
    assert (await buy(second, OTHER)).refusal.reason == "max_entries_per_day"
    assert (await second.client.status()).book.cash_lamports == 10 * SOL - SOL // 10


async def test_a_restart_keeps_the_days_turns_spent(rig):
    first = await rig(Model(), caps={"max_turns_per_day": 1})
    first.trade(MINT)
    await first.close()
    second = await rig(Model(), caps={"max_turns_per_day": 1})
    second.trade(OTHER)
    assert second.owner.core.state.coins[OTHER].obstacle == "max_turns_per_day"


async def test_a_timer_that_rings_late_is_taped_before_the_trade_that_overtook_it(rig):
    live = await rig("rules")
    live.trade(sol=40)
    await live.advance()
    live.clock.ms += 900
    live.trade(sol=41)
    await live.close()
    assert live.of(Fill)[0].pool.sol == 40 * SOL
    assert store.restore().book.positions[MINT].pool.sol == 41 * SOL


@pytest.mark.parametrize("cause", ["flatten", "creator"])
async def test_a_sale_that_a_restart_interrupts_still_happens(rig, cause):
    first = await rig()
    first.emit(Listing(0, MINT, creator=CREATOR))
    await buy(first)
    await first.advance(1)
    if cause == "flatten":
        await first.client.control("flatten")
    else:
        first.emit(Trade(0, MINT, 40 * SOL, CURVE_K // (40 * SOL), "sell", 1, 1, CREATOR))
    await first.close()
    await Client().control("revoke")
    await (await rig()).close()
    last = await rig()
    last.trade()
    await last.advance(800)
    assert [fill.side for fill in first.of(Fill) + last.of(Fill)] == ["buy", "sell"]


async def test_no_entry_happens_in_a_gap(rig):
    live = await rig()
    live.emit(Gap(0, "curve", True, "lost"))
    assert (await buy(live)).refusal.reason == "feed_gap"
    live.emit(Gap(0, "curve", False))
    assert (await buy(live)).fill


async def test_a_recording_plays_as_if_it_were_now(home):
    events = [Listing(5_000, MINT, born_ms=2_000), Trade(5_020, MINT, 40 * SOL, CURVE_K // (40 * SOL))]
    async with hosting(recorded_owner(Market("A recording", 1, 1, lambda: events))) as host:
        await until(lambda: host.owner.recent.trades)
        assert 3 <= (await host.client().coin(MINT)).facts["age_s"] < 13
    assert not home.exists()


async def test_a_recording_that_opens_with_a_gap_starts_at_its_first_trade():
    trade = Trade(36_000_000, MINT, 40 * SOL, CURVE_K // (40 * SOL))
    events, heard = [Gap(0, "curve", True), Gap(trade.t, "curve", False), trade], []
    await asyncio.wait_for(Playback(events, heard.append).run(), 30)
    assert heard == events


async def test_a_broken_feed_ends_the_run_with_its_cause_and_frees_the_book():
    def events():
        raise DextermError("The feed broke.")
        yield

    with pytest.raises(DextermError, match="The feed broke"):
        async with Owner(partial(Playback, events())) as owner:
            await asyncio.wait_for(owner.wait(), 5)
    assert await store.reset()


class Down(Model):
    """Its server refuses until `up` is set."""

    up = False

    async def __aenter__(self):
        if not self.up:
            raise EngineError("Nothing answers.")
        return self


class Loading(Model):
    async def warm(self):
        self.warmed += 1
        await asyncio.Event().wait()


async def test_a_restart_minds_the_exits_while_the_model_is_down_and_trades_once_it_is_back(rig, monkeypatch):
    monkeypatch.setattr("dexterm.runner.run.RETRY_MODEL_S", 0.001)
    first = await rig()
    await buy(first)
    await first.close()
    model = Down()
    live = await rig(model, ready=False)
    live.trade(OTHER)
    live.trade(MINT, sol=31)
    await live.advance(800)
    assert ([fill.reason for fill in live.of(Fill)], live.of(Ask)) == (["stop"], [])
    assert (await live.client.status()).awaits_model
    model.up = True
    await live.owner.ready()
    live.trade(OTHER)
    assert [ask.mint for ask in live.of(Ask)] == [OTHER]
    await live.close()
    assert replayed(live.owner.journal.parts.path) == 1


async def test_with_nothing_held_a_model_that_is_down_ends_the_run_and_leaves_no_copy(rig, tmp_path):
    live = await rig(Down(), ready=False, out=tmp_path / "run.tape")
    with pytest.raises(EngineError, match="Nothing answers"):
        await live.owner.wait()
    await live.close()
    assert not (tmp_path / "run.tape").exists()


async def test_status_and_stop_work_while_the_model_loads_and_the_settings_are_broken(rig, home):
    live = await rig(Loading(), ready=False)
    (home / "config.json").write_text("{,}")
    status = await Client().status()
    assert (status.running, status.awaits_model) == (True, True)
    stopping = asyncio.create_task(Client().stop_and_wait())
    await live.owner.wait()
    await live.close()
    assert await stopping == 0


async def test_stop_gives_up_a_model_that_the_app_is_loading(rig):
    live, model = await rig(resident=True), Loading()
    starting = asyncio.create_task(live.owner.run.start(live.owner.core.rules._replace(slots=1), model))
    await until(lambda: model.warmed)
    await live.client.stop()
    with pytest.raises(DextermError, match="stopped while its model loaded"):
        await starting


async def test_a_restart_takes_up_an_ollama_that_was_stopped(rig, home, monkeypatch):
    monkeypatch.setattr("dexterm.runner.run.RETRY_MODEL_S", 0.01)
    first = await rig()
    await buy(first)
    await first.close()
    with FakeOllama() as gone:
        url = gone.url
    (home / "ai.json").write_text(json.dumps({"host": url, "model": "fake-tools", "restrictions": "paper"}))
    live = await rig("ollama", ready=False)
    await until(lambda: any("not answering" in notice.text for notice in live.of(RunNotice)))
    with FakeOllama(port=int(url.rpartition(":")[2])) as back:
        back.respond_with(lambda _: "ok")
        await asyncio.wait_for(live.owner.ready(), 10)
        assert not (await live.client.status()).awaits_model
