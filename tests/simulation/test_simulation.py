import ast
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from dexterm.core.events import Event
from dexterm.core.records import Record
from dexterm.tape import audit
from dexterm.tape.read import Tape
from dexterm.tape.survey import verify
from tests.simulation import faults
from tests.simulation.machine import simulate
from tests.simulation.world import Failure

FAILURES = Path(tempfile.gettempdir(), "dexterm-simulation")  # not tmp_path, which pytest clears
EVERY_KIND = {line.__struct_config__.tag for line in (*Event.__args__, *Record.__args__)}


@pytest.mark.parametrize(
    ("seed", "runs"), [(0, 40), *(pytest.param(seed, 1_000, marks=pytest.mark.slow) for seed in range(1, 11))]
)
def test_no_simulated_run_breaks_a_guarantee(seed, runs):
    seen = Counter()
    simulate(runs, FAILURES, seen, seed)
    assert seen["run", ""] >= runs
    too_rare = {"withdrawal"} if runs < 1_000 else set()
    wanted = (EVERY_KIND - too_rare) | {"restart", "rotation"}
    # Any edit to the moves reshuffles a seed's runs, and a few of them may lack a rare kind of line.
    for further in range(1, 6):
        if wanted - {kind for kind, _ in seen}:
            simulate(runs, FAILURES, seen, seed + 100 * further)
    assert {kind for kind, _ in seen} >= wanted


SLOW = pytest.mark.slow


@pytest.mark.parametrize(
    ("plant", "finding"),
    [
        (faults.clamp_forgets_the_trade_cap, r"caps \(max_trade_sol\)"),
        pytest.param(
            faults.clamp_forgets_pending_buys, r"caps \((max_\w+_sol|cash|mandate\.\w+)\)", marks=SLOW
        ),
        (faults.adds_pass_the_coin_cap, r"caps \(max_coin_sol\)"),
        pytest.param(faults.an_add_is_made_twice, r"caps \(adds\)", marks=SLOW),
        pytest.param(faults.an_add_lowers_the_stop, r"\(stop\)", marks=SLOW),
        pytest.param(partial(faults.reentry_ignores, rule="cooldown"), r"reentry\.cooldown_s", marks=SLOW),
        pytest.param(partial(faults.reentry_ignores, rule="reentry.times"), r"reentry\.times", marks=SLOW),
        (faults.kill_leaves_buys_pending, r"\((kill|paused)\)"),
        (faults.tighten_lowers_the_stop, "only tighter"),
        (partial(faults.without_exit, rule="time_stop"), r"exits never wait \(time_stop\)"),
        pytest.param(faults.exits_wait_for_the_model, "exits never wait", marks=SLOW),
        (faults.nonsense_counts_as_a_skip, "failure is no decision"),
        (faults.a_name_reaches_a_decision, r"text can only veto \(card\)"),
        (faults.a_veto_is_ignored, r"text can only veto \(unscreened\)"),
        pytest.param(faults.an_answer_outlasts_its_text, r"text can only veto \(stale\)", marks=SLOW),
        (faults.a_sale_loses_a_lamport, r"books \("),
        (faults.a_sale_ignores_the_real_sol, r"no invented price \(real_sol\)"),
        (faults.a_lost_price_still_fills, r"no invented price \(stale\)"),
        (faults.a_delayed_quote_fills_at_once, r"no invented price \(delayed\)"),
        pytest.param(faults.a_restart_changes_the_exits, "exits never wait|only tighter", marks=SLOW),
        (faults.a_fill_raises, "KeyError"),
    ],
)
def test_a_planted_fault_is_found_and_saved_as_a_test_of_it(plant, finding, tmp_path, dexterm):
    with pytest.MonkeyPatch.context() as planted:
        plant(planted)
        with pytest.raises(Failure, match=finding) as failure:
            simulate(500, tmp_path)
        tape = failure.value.tape
        assert dexterm("replay", tape).code == 1
    assert dexterm("replay", tape).code == 0
    assert verify(Tape(tape)) <= 20


RULES = {
    faults.without_ceiling: "runner.max_trade_sol max_coin_sol max_exposure_sol cash max_impact_pct "
    "mandate.trade mandate.coin mandate.total",
    faults.without_obstacle: "paused feed_gap max_entries_per_day max_positions max_daily_loss_sol "
    "max_drawdown_pct max_loss_streak mandate.daily_loss",
    faults.without_exit: "stop trail time_stop liquidity_drop creator_sell followed_sell take_profit",
}


@SLOW
@pytest.mark.parametrize(
    ("plant", "rule"), [(plant, rule) for plant in RULES for rule in RULES[plant].split()]
)
def test_the_loss_of_any_one_rule_is_found(plant, rule, tmp_path, monkeypatch):
    plant(monkeypatch, rule)
    with pytest.raises(Failure, match="Broken"):
        simulate(2_000, tmp_path)


def test_the_checker_takes_only_the_shapes_of_lines_from_the_core():
    trees = [ast.parse(path.read_text()) for path in Path(audit.__file__).parent.glob("*.py")]
    modules = {node.module for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    assert {name for name in modules if "core" in name} == {"dexterm.core.events", "dexterm.core.records"}
