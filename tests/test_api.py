"""The calls of docs/python.md, and a function as an engine."""

import asyncio
import json
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import dexterm as api
from dexterm.api.blocking import wait_for
from dexterm.core.events import Trade
from dexterm.home import kill_switch
from dexterm.home.ai import change_settings
from dexterm.home.runs import recent_runs
from dexterm.tape.read import Tape
from dexterm.tape.write import write_tape
from dexterm_fakes.market import simulate
from tests.measure.markets import write_market
from tests.scripted import A, B, at

PAGE = Path(__file__).parents[1] / "docs/python.md"
ROWS = [f"{at(0)},{A},50", f"{at(1)},{B},40", f"{at(5)},{A},50", f"{at(30)},{A},55", f"{at(100)},{A},55"]
TRADES = "\n".join(["time,mint,market_cap_sol", *ROWS, ""])
RUN = ("autotrade", "run", "mine.toml", "--paper", "--market", "small.tape")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, market_tape):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("trades.csv").write_text(TRADES)
    Path("small.tape").symlink_to(market_tape(TRADES))
    Path("mine.toml").write_text('caps.max_trade_sol = "0.4"')


def backtest(decide=None, **options):
    return api.backtest("mine.toml", "small.tape", decide=decide, **options)


def all_in_on_a(ask):
    if ask.phase == "position":
        return {"action": "hold"}
    return {"action": "enter", "size_pct": 100} if ask.mint == A else {"action": "skip"}


def test_the_pages_examples_run(fake_ollama, capsys):
    unsealed = Tape(write_market(Path("unsealed.tape"), [simulate(seed=1, duration_s=300)]))
    write_tape(Path("trades.tape"), unsealed.header, unsealed)
    change_settings(engine="ollama", host=fake_ollama.url, model="fake-tools")
    fake_ollama.script("It could.")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL):
        exec(example, names)
    assert names["result"].counts["fill"] >= len(names["run"].trades) > 0
    assert "It could." in capsys.readouterr().out


def test_a_function_can_only_ask_and_its_tape_stands_without_it(dexterm):
    run = backtest(all_in_on_a, out="run.tape")
    assert [(trade["mint"], trade["paid_lamports"]) for trade in run.trades] == [(A, 400_000_000)]
    assert run.trades == dexterm("report", "run.tape", "--json").json["trades"]
    assert api.replay("run.tape", guarantees=True).matches
    assert recent_runs() == [Path("run.tape").resolve()]
    assert dexterm("parity", "run.tape").code == 0


def test_without_out_the_result_is_the_same_and_nothing_is_written(home):
    assert backtest(all_in_on_a).report == backtest(all_in_on_a, out="run.tape").report
    assert not list(home.rglob("*.tape*"))


def test_a_function_sees_the_past_and_no_more():
    asks = []
    backtest(lambda ask: asks.append(ask) or all_in_on_a(ask))
    first, review = (ask for ask in asks if ask.mint == A)
    assert (first.facts["market_cap_sol"], first.facts["holders"]) == (pytest.approx(50), None)
    assert ([trade.t for trade in first.trades], first.position) == ([at(0)], None)
    assert [trade.t for trade in review.trades] == [at(0), at(5), at(30)]
    assert type(review.trades[0]) is Trade and review.position["held_s"] == pytest.approx(60, abs=1)


def test_an_exception_is_no_decision_and_shows_only_the_users_frames_once(capsys):
    run = backtest(lambda ask: 1 / 0)
    assert (run.trades, run.summary["failures"]) == ([], {"engine_error": 2})
    said = capsys.readouterr().err
    assert re.findall(r'File "(.*?)"', said) == [__file__]
    assert "ZeroDivisionError" in run.failure and run.failure in said


@pytest.mark.parametrize("wrong", [None, "enter", {"action": "buy"}, {"action": {1}}])
def test_what_is_not_a_decision_buys_nothing(wrong):
    run = backtest(lambda ask: wrong)
    assert run.failure and not run.trades


@pytest.mark.lengthy
def test_a_backtest_waits_for_a_slow_function_and_says_so(monkeypatch):
    Path("mine.toml").write_text("decision.window_s = 1")
    said, told = [], threading.Event()
    monkeypatch.setattr(sys.stderr, "write", lambda text: said.append(text) or told.set())
    slow = backtest(lambda ask: told.wait(30) and all_in_on_a(ask))
    assert "longer than decision.window_s" in said[0]
    assert slow.trades == backtest(all_in_on_a).trades != []


async def test_an_async_function_decides_on_one_loop_for_the_run():
    loops = set()

    async def decide(ask):
        loops.add(asyncio.get_running_loop())
        await asyncio.sleep(0)
        return all_in_on_a(ask)

    assert backtest(decide).trades == backtest(all_in_on_a).trades != []
    assert len(loops) == 1


def test_an_async_functions_traceback_has_only_the_users_frames(capsys):
    async def decide(ask):
        raise KeyError("holders")

    assert "KeyError" in backtest(decide).failure
    assert re.findall(r'File "(.*?)"', capsys.readouterr().err) == [__file__]


@pytest.mark.parametrize(("size", "paid"), [(2.0, [200_000_000]), (2.5, []), (float("nan"), [])])
def test_a_whole_float_is_a_size(size, paid):
    run = backtest(lambda ask: {"action": "enter", "size_pct": size} if ask.t == at(0) else {})
    assert [trade["paid_lamports"] for trade in run.trades] == paid


def test_a_run_says_when_only_some_asks_failed(capsys):
    run = backtest(lambda ask: None if ask.mint == B else all_in_on_a(ask))
    assert (run.failure, len(run.trades)) == (None, 1)
    assert "no decision: 1. The last failure: decide returned None." in capsys.readouterr().err


def test_a_run_that_the_days_cap_stopped_says_so(claude_shim, home, capsys):
    claude_shim.script('DECISION {"action": "skip"}')
    home.mkdir(exist_ok=True)
    (home / "config.json").write_text(json.dumps({"runner": {"max_turns_per_day": 1}}))
    run = backtest(engine="claude")
    assert "runner.max_turns_per_day in config.json" in run.caveats[0]
    assert run.caveats[0] in capsys.readouterr().err


@pytest.mark.parametrize(("file", "said"), [("no.csv", "No such file"), ({"time": [1]}, "of type dict")])
def test_a_file_that_cannot_be_read_is_a_dexterm_error_that_shows_its_fix(file, said):
    for call in (
        lambda: api.backtest("mine.toml", file, decide=all_in_on_a),
        lambda: api.replay(file),
        lambda: api.ask("Hi", market=file),
    ):
        with pytest.raises(api.DextermError, match=said) as raised:
            call()
        assert raised.value.__notes__ == [raised.value.fix]


async def test_the_calls_work_inside_a_running_loop():
    assert len(backtest(all_in_on_a).trades) == 1


@pytest.mark.parametrize("heard_by", [threading.main_thread, threading.current_thread])
async def test_an_interrupt_inside_a_running_loop_seals_the_tape(heard_by):
    """A signal that another thread takes wakes the waiting one no more than one that came too early."""
    released, before = threading.Event(), signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupt(ask):
        signal.pthread_kill(heard_by().ident, signal.SIGINT)
        assert released.wait(20)

    with pytest.raises(KeyboardInterrupt):
        backtest(interrupt, out="run.tape")
    released.set()
    signal.signal(signal.SIGINT, before)
    assert api.replay("run.tape").condition == "intact"
    assert "AssertionError" not in Path("run.tape").read_text()


async def test_an_interrupt_waits_for_the_clearing_up_though_a_thread_is_slow_to_start(monkeypatch):
    start, cleared = threading.Thread.start, []
    monkeypatch.setattr(threading.Thread, "start", lambda thread: start(thread) or time.sleep(0.05))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)

    async def work():
        try:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.02)
            cleared.append(True)

    with pytest.raises(KeyboardInterrupt):
        wait_for(work())
    signal.signal(signal.SIGINT, before)
    assert cleared


def test_a_file_is_an_engine_whose_prints_leave_the_json_whole(dexterm):
    Path("mine.py").write_text('def decide(ask):\n    print("seen")\n    return {"action": "skip"}\n')
    done = dexterm(*RUN, "--engine", "mine.py", "--json", "--out", "run.tape")
    assert (done.json["decisions"], "seen" in done.err) == ({"skip": 2}, True)
    assert Tape(Path("run.tape")).header.model == "mine.py"


@pytest.mark.parametrize(
    ("text", "said"), [(None, "no file"), ("x = 1", "no function named decide"), ("1 +", "SyntaxError")]
)
def test_a_file_that_cannot_decide_says_why(dexterm, text, said):
    if text:
        Path("mine.py").write_text(text)
    done = dexterm(*RUN, "--engine", "mine.py")
    assert (done.code, said in done.err) == (1, True)


def test_a_mistyped_engine_is_an_error_and_reaches_no_other(codex_shim):
    for call in (
        lambda: backtest(engine="Ollama"),
        lambda: api.ask("Hi", market="trades.csv", engine="Ollama"),
    ):
        with pytest.raises(api.DextermError, match='"Ollama", which is not an engine'):
            call()
    assert not codex_shim.requests


def test_python_meets_the_kill_switch_before_and_during_a_run():
    released = threading.Event()
    with pytest.raises(api.DextermError, match="kill switch stopped"):
        backtest(lambda ask: kill_switch.throw() or released.wait())
    released.set()
    with pytest.raises(api.DextermError, match="kill switch is on"):
        backtest(all_in_on_a)


def test_importing_the_package_imports_nothing_more():
    code = "import sys, dexterm; print([m for m in sys.modules if m.startswith(('dexterm.', 'pydantic'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_list_of_files_is_one_market():
    for name, rows in (("a.csv", ROWS[:2]), ("b.csv", ROWS[2:])):
        Path(name).write_text("\n".join(["time,mint,market_cap_sol", *rows, ""]))
    joined = api.backtest("mine.toml", ["a.csv", "b.csv"], decide=all_in_on_a)
    assert joined.trades == backtest(all_in_on_a).trades


def test_a_market_that_was_cut_short_is_warned_of():
    backtest(all_in_on_a, out="run.tape")
    Path("cut.tape").write_text("".join(Path("run.tape").read_text().splitlines(keepends=True)[:-2]))
    with pytest.warns(UserWarning, match="cut.tape"):
        api.backtest("mine.toml", "cut.tape", decide=all_in_on_a)
