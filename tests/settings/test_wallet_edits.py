"""Following and avoiding a wallet, as the app does it."""

import pytest

from dexterm.errors import DextermError
from dexterm.home import folder
from dexterm.home.strategies import load_strategy
from dexterm.home.strategies.wallet_edits import USES, add, remove

ONE, TWO = "W" * 40, "X" * 40
ONLY_THEIRS, SELL_WITH_THEM, PREFER = USES["follow"]
KEEP_OUT = USES["avoid"][0]


def own(text):
    (path := folder("strategies") / "mine.toml").write_text(text)
    return path


def test_a_preset_is_copied_and_gains_the_gate_that_acts_on_the_list_until_the_list_is_empty():
    preset = load_strategy("scalp")
    saved = add("scalp", ONE, "avoid", KEEP_OUT)
    assert (saved.path, saved.uses) == (folder("strategies") / "scalp.toml", {"entry.max_avoided_pct": 0})
    assert saved.path.read_text().startswith("# Young coins")
    add("scalp", TWO, "avoid", None)
    assert load_strategy("scalp").wallets.avoid == (ONE, TWO)
    assert remove("scalp", ONE).uses == {"entry.max_avoided_pct": 0}
    remove("scalp", TWO)
    assert load_strategy("scalp").model_dump() == preset.model_dump()


def test_a_wallet_changes_lists_and_a_bound_of_the_users_own_is_kept():
    own(f'[wallets]\nfollow = "{TWO}"\navoid = ["{ONE}"]\n[entry]\nmin_followed = 2\nmax_avoided_pct = 3')
    add("mine", ONE, "follow", ONLY_THEIRS)
    mine = load_strategy("mine")
    assert (mine.wallets.follow, mine.wallets.avoid) == ((TWO, ONE), None)
    assert (mine.entry.min_followed, mine.entry.max_avoided_pct) == (2, None)


def test_a_file_of_wallets_is_still_read_and_is_never_rewritten():
    (whales := folder("strategies") / "whales.csv").write_text(f"label,wallet\nbig,{TWO}\n")
    own('[wallets]\nfollow = "whales.csv"')
    add("mine", ONE, "follow", SELL_WITH_THEM)
    with pytest.raises(DextermError, match=r"is in whales\.csv"):
        remove("mine", TWO)
    assert whales.read_text() == f"label,wallet\nbig,{TWO}\n"
    whales.write_text("Y" * 40)
    assert load_strategy("mine").wallets.follow == ("Y" * 40, ONE)


@pytest.mark.parametrize(
    ("text", "use", "cause"),
    [
        ("size_pct = 1", None, "does not act on its follow list"),
        ('entry.venue = "dex"', ONLY_THEIRS, "not known who holds"),
        ('decision.by = "rules"', PREFER, "asks no model"),
    ],
)
def test_a_list_that_could_do_nothing_is_not_saved(text, use, cause):
    path = own(text)
    with pytest.raises(DextermError, match=cause):
        add("mine", ONE, "follow", use)
    assert path.read_text() == text
