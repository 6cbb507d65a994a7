import asyncio
import io
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dexterm.core.firewall import Untrusted
from dexterm.errors import DextermError
from dexterm.home import watchlist
from dexterm.runner import mandates
from tests.runner.rig import MINT, OTHER, rig  # noqa: F401

CAPS = {"total_sol": "1", "trade_sol": "0.1", "coin_sol": "0.3", "daily_loss_sol": "0.000000007"}


def draft(dexterm, **changes):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in (CAPS | changes).items()]
    return dexterm("mandate", "draft", *flags, "--json")


def armed(dexterm):
    return dexterm("mandate", "list", "--json").json["armed"]


def test_only_words_typed_at_a_terminal_arm_a_draft(dexterm, terminal, monkeypatch):
    id = draft(dexterm, tier="alone", hours=2).json["id"]
    monkeypatch.setattr("sys.stdin", io.StringIO("ARM\n"))
    assert "needs a person" in dexterm("mandate", "arm", id).err
    assert terminal("mandate", "arm", id, types=["y"]).code == 1
    assert armed(dexterm) is None

    before = time.time()
    shown = terminal("mandate", "arm", id, types=["ARM"]).out.partition("Type ARM")[0]
    assert all(words in shown for words in ("acts alone", "0.1 SOL", "0.3 SOL", "0.000000007 SOL", "2 h"))
    mandate = armed(dexterm)
    assert [mandate[f"{cap}_lamports"] for cap in ("total", "trade", "coin", "daily_loss")] == [
        10**9,
        10**8,
        3 * 10**8,
        7,
    ]
    assert before - 1 < mandate["expires_ms"] / 1000 - 7200 < time.time() + 1
    assert terminal("mandate", "arm", id, types=["ARM"]).code == 2, "a draft is used up"


def test_what_is_armed_is_what_was_shown(dexterm, terminal, home):
    id = draft(dexterm).json["id"]

    def widen_and_agree():
        path = home / "mandates.json"
        path.write_text(path.read_text().replace('"approve"', '"alone"').replace('"0.1"', '"0.3"'))
        return "ARM"

    terminal("mandate", "arm", id, types=[widen_and_agree])
    assert (armed(dexterm)["tier"], armed(dexterm)["trade_lamports"]) == ("approve", 10**8)


def test_revoking_needs_no_terminal(dexterm, terminal):
    first, second = (draft(dexterm).json["id"] for _ in range(2))
    terminal("mandate", "arm", first, types=["ARM"])
    assert dexterm("mandate", "revoke", second).out.startswith("Dropped")
    assert f"{first}  armed" in dexterm("mandate", "list").out
    assert dexterm("mandate", "revoke").out.startswith("Revoked")
    assert dexterm("mandate", "list").out == "No mandate is armed.\n"


async def test_a_running_owner_enforces_the_mandate_from_arming_to_expiry(dexterm, terminal, rig):  # noqa: F811
    live = await rig()
    live.trade()
    await live.client.control("agent_on")

    async def buy():
        return await live.settle(live.agent.order(MINT, "buy", lamports=10**9))

    id = mandates.draft(**CAPS | {"daily_loss_sol": 1}, tier="alone", hours=0.01).id
    assert (await buy()).refusal.reason == "no_mandate"
    await asyncio.to_thread(terminal, "mandate", "arm", id, types=["ARM"])
    assert (await buy()).fill.lamports == 10**8
    await live.advance(36_000)
    assert (await buy()).refusal.reason == "mandate_expired"
    listed = await asyncio.to_thread(armed, dexterm)
    assert (listed["spent_lamports"], listed["expired"]) == (10**8, True)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"total_sol": "-1"}, "total_sol"),
        ({"trade_sol": "0,1"}, "trade_sol"),
        ({"coin_sol": "nan"}, "coin_sol"),
        ({"trade_sol": "0.5"}, "trade_sol may not pass coin_sol"),
        ({"hours": "inf"}, "hours"),
    ],
)
def test_bad_terms_are_named(dexterm, changes, named):
    done = draft(dexterm, **changes)
    assert (done.code, named in done.err, mandates.drafts()) == (1, True, [])


def test_writers_at_once_lose_nothing_and_stop_at_the_limit():
    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(lambda _: mandates.draft(**CAPS, note=Untrusted("x" * 10**5)).id, range(20)))
    with pytest.raises(DextermError, match="full"):
        mandates.draft(**CAPS)
    assert {(each.id, each.note) for each in mandates.drafts()} == {(id, Untrusted("x" * 400)) for id in ids}


def test_a_model_cannot_touch_the_user_s_part_of_the_watchlist():
    watchlist.watch(MINT, Untrusted("mine"), by="user")
    for mint in (MINT, OTHER, OTHER):
        watchlist.watch(mint, Untrusted("theirs"))
    assert [(coin.mint, coin.note.raw) for coin in watchlist.watched()] == [(MINT, "mine"), (OTHER, "theirs")]
    assert [watchlist.unwatch(MINT), watchlist.unwatch(OTHER), watchlist.unwatch(MINT, by="user")] == [
        False,
        True,
        True,
    ]
    with pytest.raises(DextermError, match="base58"):
        watchlist.watch(MINT[:-1] + "\n")
