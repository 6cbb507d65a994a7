"""Stepping through a tape."""

from pathlib import Path

import pytest

from dexterm.cli.main import run as dexterm
from dexterm.core.records import Balance, Fill
from dexterm.home import kill_switch
from dexterm.tape.read import Tape, tape_files
from dexterm.tui.recording import Recording
from dexterm.tui.stepper import Stepper
from dexterm.tui.story import asked, outcome, story
from tests.scripted import A, B, C, fails, listing, quote, run, says
from tests.tui.user import using

HEADERS = {path: Tape(path).header for path in tape_files(Path(__file__).parents[2] / "tapes")}
RUNS = [path for path, header in HEADERS.items() if (header.holds, header.expects) == ("run", "records")]


@pytest.fixture
def recording(tmp_path):
    """Otter is bought and stopped out, Plum is skipped, and Kite gets no answer."""
    events = [
        listing(0, A, "[b]Otter"),
        quote(0, 40),
        quote(1, 41),
        quote(5, 45),
        quote(20, 25),
        quote(22, 24),
    ]
    events += [
        listing(60, B, "Plum"),
        quote(60, 50, B),
        listing(120, C, "Kite"),
        quote(120, 50, C),
        quote(130, 50, C),
    ]
    played = run(events, [says("enter", size_pct=20), says("skip"), fails("\x1b[2Jdown")])
    return Recording(played.save(tmp_path / "run.tape"))


async def test_each_step_shows_the_card_the_reply_and_what_the_core_did(recording, snapshot):
    async with using(Stepper(recording)) as user:
        assert await user.sees("1 of 5") == snapshot(name="first")
        await user.press("f")
        assert await user.sees("2 of 5") == snapshot(name="stopped out")
        await user.press("r")
        await user.sees("4 of 5", "No answer")
        await user.press("t")
        await user.enter("12:00:30")
        await user.sees("3 of 5")
        await user.press("left_square_bracket", "left", "b")
        await user.sees("THE BRIEFING ─", "You help a trader")
        await user.press("ctrl+k")
        await user.sees("kill switch is on", "1 of 5")
    assert kill_switch.killed()


def test_a_failure_is_never_shown_as_a_skip_nor_a_stop_as_the_models_doing(recording):
    assert [(asked(step).plain, outcome(step).plain.split()[-1]) for step in recording.episodes.all] == [
        ("enter", "0.5000"),
        ("by rule", "stop"),
        ("skip", "skip"),
        ("no decision", "engine_error"),
        ("", "open"),
    ]


@pytest.mark.parametrize("path", RUNS, ids=lambda path: path.name)
def test_every_card_and_fill_of_a_bundled_tape_is_in_some_step(path):
    lines, steps = list(Tape(path)), Recording(path).episodes.all
    told = "\n".join(story(step).plain for step in steps)
    assert [line.card for line in lines if getattr(line, "card", "") not in told] == []
    assert {step.last(Fill) for step in steps} - {None} == {line for line in lines if type(line) is Fill}


@pytest.mark.parametrize("arguments", [[], ["demo", "--tui"]], ids=str)
def test_without_a_terminal_the_app_says_so(arguments, capsys):
    assert dexterm(arguments) == 2
    assert "needs a terminal" in capsys.readouterr().err


async def test_a_step_shows_its_own_equity_even_where_the_chart_was_thinned(tmp_path, monkeypatch):
    events = [listing(0, A, "Otter"), *(quote(t, 40 + (t > 10) * (-1) ** t / 10) for t in range(30))]
    path = run(events, [says("enter", size_pct=20), *[says("hold")] * 9]).save(tmp_path / "run.tape")
    monkeypatch.setattr("dexterm.tape.report.equity.MAX_POINTS", 8)
    async with using(Stepper(Recording(path))) as user:
        await user.sees("1 of", "bought 0.5000")
        assert "9.98" in user.rows[0]  # 10 SOL, less 1.25% of 0.5 each way and the network's fee
    recording = Recording(path)
    ends = [recording.equity_until(step)[-1][1] for step in recording.episodes.all]
    assert ends == [recording.equity_after[step.lines[-1]] / 10**9 for step in recording.episodes.all]
    assert 9.98 < ends[0] < 9.99


async def test_the_price_after_a_sale_is_shown_until_it_is_hidden(tmp_path):
    events = [
        listing(0, A, "Otter"),
        quote(0, 40),
        quote(5, 40),
        quote(20, 28),
        quote(30, 56),
        quote(900, 99),
    ]
    path = run(events, [says("enter", size_pct=20)]).save(tmp_path / "run.tape")
    async with using(Stepper(Recording(path))) as user:
        await user.press("f")
        await user.sees("2 of 3", "next 5m: ▲+100% ▼0.0%", "56.0┤")
        await user.press("a")
        assert not any(words in user.screen for words in ("next 5m", "56.0┤"))


async def test_a_run_with_days_of_silence_is_charted_sought_and_closed_as_its_report_has_it(tmp_path):
    later = 3 * 86_400 - 3_600  # 11:00, on the fourth day
    events = [listing(0, A, "Otter"), quote(0, 40), quote(5, 40), quote(20, 28), quote(22, 28)]
    for mint, start in ((B, later), (C, later + 30)):
        events += [listing(start, mint, mint[:4]), quote(start, 50, mint), quote(start + 5, 50, mint)]
    played = run([*events, quote(later + 40, 55, C)], [says("enter", size_pct=20)] * 3)
    closing = next(line for line in played.lines if type(line) is Balance)
    async with using(Stepper(Recording(played.save(tmp_path / "run.tape"))), (160, 30)) as user:
        await user.press("t")
        await user.enter("11:00:20")
        assert "11:00:30" in user.rows[0]
        await user.press("G")
        screen = await user.sees("the end, with 2 open", "long pauses left out", "about the whole run")
        assert screen.count(f"{closing.equity_lamports / 10**9:.4f} SOL") == 3  # the header, chart and story


async def test_a_narrow_stepper_shows_the_equity_on_request(recording):
    async with using(Stepper(recording)) as user:
        assert "EQUITY" not in await user.sees("1 of 5")
        await user.press("v")
        await user.sees("EQUITY")
