import tomllib

import pytest

from dexterm.core.strategy import Strategy
from dexterm.errors import DextermError
from dexterm.home.config import load_config
from dexterm.home.strategies.overrides import with_flags
from dexterm.home.strategies.writing import with_values


def test_a_json_key_given_twice_is_refused_and_widens_nothing(dexterm, home):
    home.mkdir()
    (home / "ai.json").write_text('{"restrictions": "observe", "restrictions": "paper"}')
    outcome = dexterm("ai", "restrictions")
    assert outcome.code == 1 and '"restrictions" is given twice' in outcome.err


def test_a_broken_link_to_the_settings_does_not_lift_their_caps(home):
    home.mkdir()
    (home / "config.json").symlink_to(home / "moved.json")
    with pytest.raises(DextermError, match=r"config\.json cannot be read"):
        load_config()


def test_an_edit_does_not_run_on_from_a_last_line_that_has_no_break():
    edited = with_values("entry.min_holders = 5", {"fills.latency_ms": 900, "size_pct": 2})
    assert tomllib.loads(edited) == {"entry": {"min_holders": 5}, "fills": {"latency_ms": 900}, "size_pct": 2}


@pytest.mark.parametrize("flag", ["exits.stop_pct=true", "size_pct=true", "entry.max_top10_pct=false"])
def test_true_and_false_are_no_numbers(flag):
    with pytest.raises(DextermError, match="takes a number, and not true or false"):
        with_flags(Strategy(), [flag])
