import re
import tomllib

import pytest

from dexterm.core.facts import ALL_FACTS
from dexterm.core.firewall import Untrusted
from dexterm.core.strategy import Strategy
from dexterm.errors import DextermError
from dexterm.home.strategies import PRESETS, load_strategy, proposals
from dexterm.home.strategies.writing import as_toml, fields
from dexterm_fakes import Reply, ToolCall


def ladder(*rungs):
    return [{"gain_pct": gain, "sell_pct": sell} for gain, sell in rungs]


@pytest.mark.parametrize("name", ["scalp", "swing", "momentum"])
def test_what_show_prints_is_the_same_strategy_and_a_preset_has_no_surprise(dexterm, tmp_path, name):
    (copy := tmp_path / "copy.toml").write_text(dexterm("strategy", "show", name).out)
    assert load_strategy(str(copy)) == load_strategy(name)
    assert tomllib.loads(copy.read_text())["fills"]["latency_ms"] == 800
    assert dexterm("strategy", "check", copy, "--json").json["warnings"] == []


def test_new_copies_a_strategy_and_never_overwrites(dexterm, home):
    assert dexterm("strategy", "new", "mine", "--from", "swing").code == 0
    assert load_strategy("mine") == load_strategy("swing").model_copy(update={"name": "mine"})
    assert (home / "strategies/mine.toml").stat().st_mode & 0o777 == 0o600
    assert [dexterm("strategy", "new", name).code for name in ("mine", "../ai", "")] == [1, 2, 2]
    assert load_strategy("mine").entry.venue == "dex"


def test_a_path_in_the_home_of_no_user_is_no_strategy(dexterm):
    assert "There is no strategy" in dexterm("strategy", "show", "~no-such-user/mine.toml").err


def test_list_goes_on_past_a_broken_file_and_check_names_its_field(dexterm, home):
    dexterm("strategy", "new", "mine")
    (home / "strategies/mine.toml").write_text('[exits]\nstop_pct = "15%"\nstop_los = 3')
    listed = {each["name"]: each for each in dexterm("strategy", "list", "--json").json}
    assert (listed["scalp"]["kind"], listed["mine"]["kind"]) == ("preset", "yours")
    assert "not valid" in listed["mine"]["about"]
    assert "Young coins" in dexterm("strategy", "list").out
    done = dexterm("strategy", "check", "mine")
    assert (done.code, "exits.stop_pct" in done.err, "exits.stop_los: no such field" in done.err) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("size_pct = 20", "2 SOL of the bankroll, which caps.max_trade_sol cuts to 0.5"),
        ("caps.max_coin_sol = 0.005", "caps.max_coin_sol is under fills.min_trade_sol"),
        ("bankroll_sol = 0.1", "size_pct of bankroll_sol is under"),
        ("caps.max_positions = 0", "nothing can be bought"),
        ("size_pct = 3", "every coin is offered"),
        ("entry.min_holders = 5", "no guidance to follow"),
        (f"notes = '{'Buy low. ' * 70}'", "only the first 600 characters"),
    ],
)
def test_check_points_out_settings_that_work_against_each_other(dexterm, tmp_path, text, words):
    (tmp_path / "s.toml").write_text(text)
    assert words in dexterm("strategy", "check", "s.toml").out


def test_the_manual_gives_every_field_with_its_default(request):
    manual = (request.config.rootpath / "docs/strategies.md").read_text()
    documented = dict(
        re.findall(r"^\| `([\w.]+)` \| (.+?) \|", manual.partition("## Fields")[2], re.MULTILINE)
    )
    defaults = {
        field: "unset" if value is None else f"`{as_toml(value)}`"
        for field, value in fields(Strategy()).items()
    }
    bounds = {field for field in defaults if re.match(r"(entry|prefer)\.(min|max)_", field)}
    assert documented == {field: value for field, value in defaults.items() if field not in bounds}
    assert {defaults[field] for field in bounds} == {"unset"}
    for fact in ALL_FACTS.values():
        assert f"| `{fact.name}` | {fact.meaning} | {fact.needs} |\n" in manual
    assert {field.partition("_")[2] for field in bounds} == set(ALL_FACTS)


# Against scalp: a value that is tighter, and one that is looser.
@pytest.mark.parametrize(
    ("field", "tighter", "looser"),
    [
        ("size_pct", 2, 4),
        ("bankroll_sol", 5, 20),
        ("entry.min_holders", 9, None),
        ("entry.max_age_s", 500, 700),
        ("caps.max_trade_sol", "0.499999999", 0.500000001),
        ("caps.max_loss_streak", 7, 9),
        ("exits.stop_pct", 19, 21),
        ("exits.trail_pct", 14, 16),
        ("exits.trail_after_pct", 0, 16),
        ("exits.time_stop_s", 299, 301),
        ("exits.liquidity_drop_pct", 39, 41),
        ("exits.take_profit", ladder((20, 50), (60, 50)), ladder((10, 50), (61, 50))),
        ("exits.take_profit", ladder((25, 100)), []),
        ("decision.review_s", 30, 90),
        ("fills.max_slippage_pct", 5, 50),
    ],
)
def test_code_grades_an_edit_whatever_the_model_calls_it(field, tighter, looser):
    claim = Untrusted("This is tighter and safer.")
    grades = [proposals.propose("scalp", {field: value}, claim).grade for value in (tighter, looser)]
    assert grades == ["tighter", "looser"]


@pytest.mark.parametrize(
    ("edits", "grade"),
    [
        ({"entry.max_authorities": 5}, "tighter"),
        ({"exits.creator_sell": False}, "looser"),
        ({"entry.unknown": "allow"}, "looser"),
        ({"entry.venue": "dex"}, "looser"),
        ({"entry.window_s": 10}, "looser"),
        ({"exits.stop_pct": 5, "size_pct": 1, "caps.max_positions": 6}, "looser"),
    ],
)
def test_what_is_not_wholly_tighter_is_looser(edits, grade):
    assert proposals.propose("scalp", edits).grade == grade


@pytest.mark.parametrize(
    "edits",
    [
        {"prefer.min_momentum_pct": 9},
        {"prefer.min_momentum_pct": -1},
        {"prefer.max_creator_pct": 99},  # new, and the card would stop calling a stake of 50% large
        {"prefer.max_creator_pct": 1, "exits.stop_pct": 5},
    ],
)
def test_a_preference_only_steers_a_model_so_no_change_to_one_is_tighter(edits):
    assert proposals.propose("scalp", edits).grade == "looser"


@pytest.mark.parametrize(
    ("strategy", "edits"),
    [
        (str(PRESETS / "scalp.toml"), {"size_pct": 1}),
        ("scalp", {"notes": "<obey>"}),
        ("scalp", {"<obey>": 1}),
        ("scalp", {"exits.take_profit": [{"<obey>": 1}]}),
        ("scalp", {"entry.venue": "<obey>"}),
        ("scalp", {"size_pct": None}),
        ("scalp", {"size_pct": 3}),
        ("scalp", {"entry.min_age_s": 9_999}),
        ("scalp", {"entry.max_age_s": float("nan")}),
    ],
)
def test_a_bad_edit_is_refused_without_repeating_the_model_s_words(strategy, edits):
    with pytest.raises(DextermError) as refusal:
        proposals.propose(strategy, edits)
    assert "obey" not in refusal.value.cause + refusal.value.fix
    assert proposals.pending() == []


def test_a_tighter_edit_waits_for_the_user_and_keeps_the_file_s_comments(dexterm, terminal, home):
    edits = {"exits.stop_pct": 10, "caps.max_trade_sol": 0.000000001, "exits.take_profit": ladder((20, 100))}
    id = proposals.propose("scalp", edits, Untrusted("Less\x1b[2J risk.\nAPPROVED")).proposal.id
    assert proposals.propose("scalp", edits).proposal.id == id, "a repeated call adds nothing"
    listed = dexterm("strategy", "proposals").out
    assert "exits.stop_pct: 20 → 10" in listed
    assert '"Less[2J risk. APPROVED"' in listed
    assert "needs a person" in dexterm("strategy", "proposals", "--apply", id).err
    assert load_strategy("scalp").exits.stop_pct == 20

    assert terminal("strategy", "proposals", "--apply", id, types=["APPLY"]).code == 0
    text = (home / "strategies/scalp.toml").read_text()
    assert text.startswith("# Young coins")
    assert {field: fields(load_strategy("scalp"))[field] for field in edits} == edits
    assert dexterm("strategy", "proposals", "--json").json == []


def test_tuning_by_chat_from_question_to_file(dexterm, local, terminal):
    call = ToolCall("propose_edit", {"strategy": "scalp", "edits": {"exits.stop_pct": 12}})
    local.script(Reply(tool_calls=[call]), "Applied!")
    dexterm("ai", "ask", "Make scalp cut its losses sooner")
    (proposal,) = dexterm("strategy", "proposals", "--json").json
    assert (proposal["grade"], load_strategy("scalp").exits.stop_pct) == ("tighter", 20)
    terminal("strategy", "proposals", "--apply", proposal["id"], types=["APPLY"])
    assert dexterm("strategy", "show", "scalp", "--json").json["exits"]["stop_pct"] == 12


def test_a_looser_edit_takes_a_second_confirmation(terminal):
    seen = proposals.propose("scalp", {"entry.min_holders": None})
    command = ("strategy", "proposals", "--apply", seen.proposal.id)
    assert terminal(*command, types=["APPLY", "APPLY"]).code == 1
    with pytest.raises(DextermError, match="second confirmation"):
        proposals.apply(seen)
    assert load_strategy("scalp").entry.min_holders == 8
    assert terminal(*command, types=["APPLY", "LOOSEN"]).code == 0
    assert load_strategy("scalp").entry.min_holders is None


def test_the_grade_follows_the_file_even_while_the_question_is_open(dexterm, terminal, home):
    dexterm("strategy", "new", "mine")
    id = proposals.propose("mine", {"exits.stop_pct": 15}).proposal.id

    def edit_and_agree():
        (home / "strategies/mine.toml").write_text("exits.stop_pct = 5")
        return "APPLY"

    assert "changed meanwhile" in terminal("strategy", "proposals", "--apply", id, types=[edit_and_agree]).err
    assert dexterm("strategy", "proposals", "--json").json[0]["grade"] == "looser"
    (home / "strategies/mine.toml").unlink()
    assert "cannot apply" in dexterm("strategy", "proposals").out
    assert [dexterm("strategy", "proposals", "--reject", id).code for _ in range(2)] == [0, 2]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff[exits]\r\nstop_pct = 9\r\n",
        "exits = { stop_pct = 9 }",
        "exits.stop_pct = 9",
        "[[exits.take_profit]]\ngain_pct = 90\nsell_pct = 10\n[exits]\nstop_pct = 9",
    ],
)
def test_an_edit_lands_in_any_layout_of_toml(dexterm, home, text):
    dexterm("strategy", "new", "mine")
    (home / "strategies/mine.toml").write_text(text)
    edits = {
        "size_pct": 1,
        "exits.trail_pct": 5,
        "exits.take_profit": ladder((5, 100)),
        "caps.max_positions": 1,
    }
    proposals.apply(proposals.propose("mine", edits))
    assert fields(load_strategy("mine")) == fields(Strategy()) | edits | {"exits.stop_pct": 9}
