"""Questions in real time."""

from dexterm.core.events import Listing
from dexterm.core.firewall import Untrusted
from dexterm.core.prompts import Cards
from dexterm.core.records import Ask, Fill, Withdrawal
from dexterm.core.strategy import Strategy
from tests.runner.rig import ENTER, MINT, OTHER, THIRD, Model, replayed

STRATEGY = {"questions": [{"ask": "Is it an animal?"}]}


async def test_a_review_cuts_off_a_question_that_hangs_and_the_tape_replays(rig, tmp_path):
    model = Model()
    model.briefing = Cards(Strategy(**STRATEGY)).briefing()
    live = await rig(model, STRATEGY, out=tmp_path / "run.tape")

    async def launch(mint, name):
        live.emit(Listing(live.clock.ms, mint, Untrusted(name)))
        live.trade(mint)
        await live.advance()

    async def say(text):
        model.answers.put_nowait(text)
        await live.advance()

    await launch(MINT, "Otter")
    await say("yes")
    await say(ENTER)
    await live.advance(800)
    await live.advance(55_000)
    await launch(OTHER, "Think for ever")
    await live.advance(5_000)
    assert [each.mint for each in live.of(Withdrawal)] == [OTHER] and model.cancelled == 1
    await say('DECISION {"action": "exit"}')
    await say("no")
    await launch(THIRD, "Think for ever")
    await live.advance(800)
    await live.close()
    assert [ask.phase for ask in live.of(Ask)] == [
        "question",
        "candidate",
        "question",
        "position",
        "question",
    ]
    assert [(fill.mint, fill.reason) for fill in live.of(Fill)] == [(MINT, "enter"), (MINT, "exit")]
    assert replayed(tmp_path / "run.tape") == 2
