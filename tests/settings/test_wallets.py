"""Wallet lists, inline and in files as people save them."""

import json

import pytest

from dexterm.core.strategy import MAX_WALLETS
from dexterm.errors import DextermError
from dexterm.home import folder
from dexterm.home.strategies import load_strategy, proposals
from dexterm.tape.format import Header
from dexterm.tape.read import Tape
from dexterm.tape.write import write_tape
from tests.core.test_facts import LAUNCH, sized
from tests.scripted import BUYER, CREATOR, C

ONE = "7xKXtg2CW87d97TXJSDpbD5jBkheTqA83TZRuJosgAs1"
TWO = "9aBcDeFgHiJkMnPqRsTuVwXyZ23456789abcdefghijk"
COIN = "3mNoPqRsTuVwXyZ23456789AbCdEfGhJkLmNpQrspump"


def followed(text, tmp_path):
    (tmp_path / "whales.txt").write_bytes(text.encode())
    (tmp_path / "mine.toml").write_text('[wallets]\nfollow = "whales.txt"')
    return load_strategy(str(tmp_path / "mine.toml")).wallets.follow


@pytest.mark.parametrize(
    "text",
    [
        f"{ONE}\n{TWO}",
        f"\ufeff  {ONE} \r\n\r\n{TWO}\r\n{ONE}\r\n",
        f"{ONE}, {TWO}",
        f"# Whales\n{ONE}  # made it on {COIN}\n# {COIN}\n// {COIN}\n{TWO}",
        f"{ONE}:Alice\n{TWO}:Bob",
        f"#1 {ONE}\nWhale #2 {TWO}",
        f'My whales\n\nName;Wallet\n"Smith; Alice";{ONE}\n;\nBob;{TWO}\nTotal;2',
        f'#,Token Address,Wallet Address,PnL\n1,{COIN},{ONE},"1,200"\n2,{COIN},{TWO},9',
        f'name,wallet,token\n"Alice\nSmith",{ONE},{COIN}\nBob,{TWO},{COIN}',
        f"token\tTRADER\n{COIN}\t{ONE}\n{COIN}\t{TWO}",
        f"https://example.com/account/{ONE}#portfolio\nhttps://example.com/sol/address/ref_{TWO}?tab=1",
        f"[{ONE}, {TWO}]",
        json.dumps([ONE, TWO]),
        json.dumps({ONE: "Alice", TWO: {"name": "Bob", "best": COIN}}),
        json.dumps([{"trackedWalletAddress": each, "name": "7xKX...gAs1"} for each in (ONE, TWO)], indent=2),
        json.dumps({"wallets": [{"address": each, "mint": COIN} for each in (ONE, TWO)]}),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(text, tmp_path):
    assert followed(text, tmp_path) == (ONE, TWO)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wallet\n", "no wallet's address"),
        (f"{ONE}\n{TWO[:30]}", "line 2 has 30 characters"),
        (f"{ONE}\n{ONE}{TWO}", "line 2 has 88 characters"),
        (f"{ONE}\n{TWO[:-1]}0", "line 2 has an address with 0, O, I or l"),
        (f"{ONE}\n{TWO.lower()}", "line 2 has an address whose letter case"),
        (f"{ONE}\n7xKX…gAs1", "line 2 has a shortened address"),
        (f"name,wallet\nAlice,{ONE}\nBob,9aBc...hijk", "line 3 has a shortened address"),
        (f"Wallet,Token address\n9aBc...hijk,{COIN}", "only in a column of coins"),
        (f"0x{'ab' * 20}", "another chain"),
        (f"from,to\n{ONE},{TWO}", "addresses in 2 columns"),
        (f'["{ONE}", "{TWO}', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("x" * 10_000_001, "over 10,000,000 bytes"),
    ],
    ids=range(13),
)
def test_a_doubtful_list_is_refused_without_being_quoted(text, cause, tmp_path):
    with pytest.raises(DextermError, match=cause) as refusal:
        followed(text, tmp_path)
    assert TWO[:20] not in refusal.value.cause + refusal.value.fix


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[wallets]\nfollow = "gone.txt"', "no file of wallets"),
        ('[wallets]\nfollow = ["whales.txt"]', "entry 1 is not a Solana address"),
        (f'[wallets]\nfollow = ["{ONE}"]\navoid = "{ONE}"', "under both follow and avoid"),
        ("[entry]\nmin_followed = 1", "needs wallets.follow"),
        ("[prefer]\nmax_avoided_pct = 0\n[wallets]\navoid = []", "needs wallets.avoid"),
    ],
)
def test_a_strategy_whose_lists_cannot_work_says_why(text, cause, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(DextermError, match=cause):
        load_strategy(str(tmp_path / "mine.toml"))


@pytest.mark.lengthy
def test_full_lists_are_saved_and_read_back_and_longer_ones_refused(dexterm, tmp_path):
    wallets = [ONE[:39] + f"{number:05}".replace("0", "z") for number in range(2 * MAX_WALLETS)]
    for name, some in (("a", wallets[:MAX_WALLETS]), ("b", wallets[MAX_WALLETS:]), ("all", wallets)):
        (tmp_path / name).write_text("\n".join(some))
    assert (
        dexterm("strategy", "new", "big", "--set", "wallets.follow=a", "--set", "wallets.avoid=b").code == 0
    )
    assert load_strategy("big").wallets.avoid == tuple(wallets[MAX_WALLETS:])
    assert "over 10,000 wallets" in dexterm("strategy", "show", "big", "--set", "wallets.follow=all").err


@pytest.mark.parametrize(("wallet", "buys"), [(BUYER, 1), (C, 0)])
def test_a_run_follows_a_file_and_replays_without_it(dexterm, tmp_path, wallet, buys):
    market = [LAUNCH, *sized((CREATOR, 4), (BUYER, 9), (CREATOR, 1), (CREATOR, 1))]
    write_tape(tmp_path / "market.tape", Header(holds="market"), market)
    followed(wallet, tmp_path)
    flags = [
        "--set",
        "entry.min_followed=1",
        "--engine",
        "rules",
        "--market",
        "market.tape",
        "--out",
        "run.tape",
    ]
    assert dexterm("autotrade", "run", "mine.toml", "--paper", *flags, "--json").json["buys"] == buys

    (tmp_path / "whales.txt").unlink()

    assert dexterm("replay", "run.tape").code == 0
    assert Tape(tmp_path / "run.tape").header.strategy["wallets"] == {"follow": [wallet]}


def test_a_proposal_cannot_touch_the_lists_and_leaves_their_files_named(tmp_path):
    (tmp_path / "w").write_text(TWO)
    (folder("strategies") / "whales.txt").write_text(ONE)
    (folder("strategies") / "mine.toml").write_text('[wallets]\nfollow = "whales.txt"\n')
    for edit in ({"wallets.follow": "w"}, {"wallets.avoid": None}, {"wallets": "w"}):
        with pytest.raises(DextermError, match="not one that can be edited"):
            proposals.propose("mine", edit)
    review = proposals.propose("mine", {"entry.min_followed": 1, "entry.max_name_copies": 0})
    assert review.grade == "tighter"
    assert 'follow = "whales.txt"' in proposals.apply(review).read_text()
