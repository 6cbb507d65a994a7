"""A model is asked about each text once, whatever the number of settings."""

from collections import Counter

import pytest

from dexterm.home.ai import change_settings
from dexterm_fakes import Reply
from tests.scripted import listing, quote
from tests.sweep.markets import as_tape

STRATEGY = """
[[questions]]
ask = "Is this coin about an animal?"
[decision]
by = "rules"
[caps]
max_positions = 9
"""
NAMES = ["Otter", "Tax", "Otter", "Heron", "Bridge"]


@pytest.fixture
def sweep(dexterm, tmp_path, fake_ollama):
    change_settings(host=fake_ollama.url, restrictions="paper")
    (tmp_path / "animals.toml").write_text(STRATEGY)
    events = []
    for number, name in enumerate(NAMES):
        mint = "ABCDE"[number] * 40
        events += [
            listing(number * 60, mint, name),
            quote(number * 60, 40, mint),
            quote(number * 60 + 50, 41, mint),
        ]
    command = ["sweep", "animals.toml", "--market", as_tape(tmp_path / "market.tape", events), "--holdout", 0]
    return lambda *flags: dexterm(*command, "--engine", "ollama", "--model", "fake-tools", "--json", *flags)


def name_in(request):
    return next((name for name in NAMES if f">{name}<" in request.text and "animal?" in request.text), None)


def knows_animals(request):
    return "yes" if name_in(request) in ("Otter", "Heron") else "no"


def test_every_setting_and_every_later_sweep_reuses_an_answer(sweep, fake_ollama):
    fake_ollama.respond_with(knows_animals)
    grid = ("--set", "caps.max_entries_per_day=1,9", "--set", "questions.0.min_confidence=0.5,0")
    summary = sweep(*grid, "--jobs", 2).json
    buys = {tuple(run["set"].values()): run["train"]["buys"] for run in summary["runs"]}
    assert buys == {(1, 0.5): 1, (1, 0): 1, (9, 0.5): 3, (9, 0): 5}
    later = sweep("--set", "questions.0.want=false").json
    assert (later["runs"][0]["train"]["buys"], later["questions_asked"], summary["questions_asked"]) == (
        2,
        0,
        4,
    )
    assert Counter(filter(None, map(name_in, fake_ollama.requests))) == dict.fromkeys(NAMES, 1)


def test_a_failure_keeps_its_coin_out_is_said_and_is_not_saved(sweep, fake_ollama):
    fake_ollama.respond_with(knows_animals)
    fake_ollama.script(Reply(fault="error", when=">Heron<"))
    first, second = (sweep("--set", "exits.stop_pct=10,20").json for _ in range(2))
    assert [run["train"]["buys"] for run in first["runs"] + second["runs"]] == [2, 2, 3, 3]
    assert "no valid answer" in first["notices"][0] and not second["notices"]


def test_a_model_that_keeps_failing_stops_the_sweep(sweep, fake_ollama):
    fake_ollama.respond_with(lambda request: Reply(fault="error") if name_in(request) else "no")
    done = sweep("--set", "exits.stop_pct=10,20")
    assert done.code == 1 and "failed 3 times in a row" in done.err
