"""A coin's page: its facts, its answers, its holders and a position's exits."""

from functools import partial

from dexterm.analyst.dossier import Dossier, merged, unknown_in
from dexterm.core.events import Hole, Listing
from dexterm.core.firewall import Untrusted
from dexterm.core.prompts import Cards
from dexterm.core.records import Fill
from dexterm.core.strategy import Strategy
from dexterm.home.strategies import load_strategy
from dexterm.tui.app import Terminal
from tests.runner.rig import MINT, OTHER, SOL, Model
from tests.tui.user import CREATOR, launch, using


async def test_each_questions_answer_is_shown_and_every_pane_scrolls_by_keyboard(rig):
    asks = [{"ask": "An animal?"}, {"ask": "A scam?", "want": False}, {"ask": "Funny?"}]
    model = Model()
    model.briefing = Cards(Strategy(questions=asks)).briefing()
    live = await rig(model, {"questions": asks})
    for word in ("yes", "yes"):
        model.answers.put_nowait(word)
    launch(live, MINT, "Otter", "OTTER", 31, 33, 36, 35, 40, 41, 42)
    async with using(Terminal(), (80, 16)) as user:
        await user.sees("OTTER")
        await user.press("enter")
        screen = await user.sees("✓ Yes (yes at 1.00, needs 0.50): An animal?", "✗ Kept out (no at 0.00")
        assert not any(words in screen for words in ("name copies", "Funny"))
        await user.press("tab", "tab", "G")
        await user.sees("name copies")
        await user.press("tab", "down")
        await user.sees("· Not asked: Funny?")


async def test_the_answer_that_a_coin_was_bought_on_outlasts_the_arrival_of_its_description(rig):
    asks, model = [{"ask": "An animal?"}], Model()
    model.briefing = Cards(Strategy(questions=asks)).briefing()
    live = await rig(model, {"questions": asks, "decision": {"by": "rules"}})
    model.answers.put_nowait("yes")
    launch(live, MINT, "Otter", "OTTER", 40)
    async with using(Terminal(), (160, 40)) as user:
        await user.until(lambda: live.owner.core.book.positions, partial(live.advance, 800))
        live.emit(Listing(live.clock.ms, MINT, description=Untrusted("It swims.")))
        await user.sees("OTTER")
        await user.press("enter")
        await user.sees("✓ Yes (yes at 1.00, needs 0.50, before its text changed): An animal?")


async def test_what_missing_trades_leave_open_is_a_range_and_no_certain_red_flag(rig):
    live = await rig(resident=True)
    launch(live, MINT, "Otter", "OTTER", 31)  # its creator buys 3.5% of the supply
    live.emit(Hole(live.clock.ms, MINT, "buy", 220_000_000 * 10**6))  # 22%
    async with using(Terminal(), (160, 40)) as user:
        await user.sees("OTTER", "≤25%", "≥1")
        await user.press("enter")
        await user.sees(
            "creator's share      3–25%", "trades are missing, so it may be that its creator holds"
        )
        dossier = await user.app.link.source.dossier(MINT)
    assert "creator_pct_at_least=3.461" in dossier.as_text()
    assert "creator_pct" in unknown_in(dossier.as_text())[MINT]
    for looked_up, flags in ((3, ()), (30, ("its creator holds 20% or more",))):
        assert Dossier(MINT, facts=merged(dossier.facts, {"creator_pct": looked_up})).red_flags == flags


async def test_a_mayhem_coin_that_a_run_would_refuse_does_not_pass_the_gates(rig):
    live = await rig("rules", {"entry": {"min_market_cap_sol": 40}})
    live.emit(Listing(live.clock.ms, MINT, Untrusted("Otter"), mayhem=True))
    live.trade(MINT, 50)
    async with using(Terminal(), (160, 40)) as user:
        assert "passes" not in await user.sees("gate mayhem", "! a mayhem coin")


async def test_an_avoided_holder_keeps_its_coins_out_of_the_strategys_next_run(rig):
    live = await rig(resident=True)
    launch(live, MINT, "Otter", "OTTER", 31)
    async with using(Terminal(), (160, 40)) as user:
        await user.sees("OTTER")
        await user.press("enter")
        await user.sees(f"{CREATOR}     creator")
        await user.press("x", "right", "right", "enter")
        await user.reads("narrative avoids DDDD…DDDD from its next run", "entry.max_avoided_pct = 0")
        await user.sees(f"{CREATOR}     avoided")
        await live.client.start("narrative", "rules")
        launch(live, OTHER, "Whale", "WHALE", 35, 45)
        await user.press("3")
        await user.sees("-1 max_avoided_pct")
        await user.press("1", "x", "ctrl+y")
        await user.reads("narrative drops", "This run keeps its lists")
    assert load_strategy("narrative").wallets.avoid is None


async def test_a_position_shows_the_stop_and_the_target_that_then_sell_it(rig):
    exits = {"stop_pct": 20, "trail_pct": 10, "trail_after_pct": 20, "time_stop_s": 600}
    live = await rig(strategy={"exits": exits})
    tick = partial(live.advance, 800)
    launch(live, MINT, "Otter", "OTTER", 40)  # a cap of 49.7 SOL, which goes with the square of the reserve
    await live.settle(live.client.order(MINT, "buy", lamports=SOL // 10))
    async with using(Terminal()) as user:
        await user.press("2")
        await user.sees("-20%    +50%")
        live.trade(MINT, 50)  # a cap of 77.7, which is past the first rung
        await user.sees("trail -10%    +28%", meanwhile=tick)
        await user.press("enter")
        await user.sees("stop   trail -10% at 69.9", "target +28% at 99.4, sells 50%", "time left 9m")
        live.trade(MINT, 47.5)  # 70.1
        await user.sees("trail -0.3% at 69.9", meanwhile=tick)
        await user.press("escape")
        await user.sees("FILLS")  # the book, from which the page was opened
        live.trade(MINT, 47.4)  # 69.8
        await user.until(lambda: not live.owner.core.book.positions, tick)
    assert [fill.reason for fill in live.of(Fill)] == ["user", "take_profit", "trail"]
