"""A run's funnel and a coin's answers, as a client gets them."""

from dexterm.core.events import Listing
from dexterm.core.firewall import Untrusted
from dexterm.core.prompts import Cards
from dexterm.core.records import Ask, Fill
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.home import folder
from dexterm.runner.client import Client
from dexterm.tape.parts import parts_in
from tests.runner.rig import MINT, OTHER, THIRD, Model, replayed


async def test_a_running_funnel_says_what_keeps_each_coin_out_and_ends_the_same(rig):
    strategy = {"entry": {"min_market_cap_sol": 40}, "caps": {"max_positions": 1}}
    live = await rig("rules", strategy, resident=True)
    for mint, sol in ((MINT, 40), (OTHER, 31), (THIRD, 45)):
        live.emit(Listing(live.clock.ms, mint))
        live.trade(mint, sol)
        await live.advance()
        await live.advance(900)
    running = await Client().funnel()
    assert [(step.coins, step.lost) for step in running if step.lost or step.step == "fills"] == [
        (2, {"min_market_cap_sol": 1}),
        (1, {"max_positions": 1}),
        (1, {}),
    ]
    await live.client.stop()
    live.emit(Listing(live.clock.ms, "D" * 40))
    assert await live.client.funnel() == running
    await live.client.start("scalp", "rules")
    assert (await live.client.funnel())[-1].coins == 0


async def test_an_answer_is_valid_only_while_the_coin_has_the_text_that_it_was_about(rig):
    model, strategy = Model(), {"questions": [{"ask": "Is it an animal?"}, {"ask": "Is it kind?"}]}
    model.briefing = Cards(Strategy(**strategy)).briefing()
    live = await rig(model, strategy)
    live.emit(Listing(live.clock.ms, MINT, Untrusted("Otter")))
    live.trade(MINT)
    model.answers.put_nowait("yes")
    await live.advance()
    detail = await live.client.detail(MINT)
    assert ([(each.question, each.passed) for each in detail.answers], detail.awaits_answer) == (
        [(1, True)],
        True,
    )
    live.emit(Listing(live.clock.ms, MINT, Untrusted("Bank")))
    assert (detail.still_valid, (await live.client.detail(MINT)).still_valid) == (1, 0)


async def test_a_second_run_judges_the_coins_that_were_listed_before_it(rig):
    live = await rig("rules", {"entry": {"min_market_cap_sol": 500}}, resident=True)
    live.emit(Listing(live.clock.ms, MINT, Untrusted("Otter")))
    live.trade(MINT)
    await live.client.stop()
    model, asks = Model(), Strategy(questions=[{"ask": "Is it an animal?"}], decision={"by": "rules"})
    model.briefing = Cards(asks).briefing()
    model.answers.put_nowait("yes")
    await live.owner.run.start(Rules(asks, RunnerCaps()), model)
    live.trade(MINT)
    await live.advance()
    await live.advance(900)
    await live.close()
    assert ["Otter" in ask.card for ask in live.of(Ask)] == [True]
    assert (len(live.of(Fill)), replayed(parts_in(folder("book"))[-1])) == (1, 1)


async def test_a_restarted_runner_does_not_count_the_last_ones_fills(rig):
    first = await rig("rules")
    first.trade(MINT)
    await first.advance()
    await first.advance(900)
    assert (await first.client.funnel())[-1].coins == 1
    await first.close()
    assert (await (await rig("rules")).client.funnel())[-1].coins == 0
