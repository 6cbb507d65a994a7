"""dexterm telegram setup, pair, status and revoke."""

import io
import stat

import pytest

from dexterm.runner.telegram import pairing
from dexterm_fakes.telegram import TOKEN, USER

CODE = "0123456789abcdef"


@pytest.fixture
def setup(dexterm, telegram, monkeypatch):
    monkeypatch.setattr(pairing, "new_code", lambda: CODE)

    def call(typed=TOKEN, url=telegram.url):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        return dexterm("telegram", "setup", "--api-url", url)

    return call


def test_the_account_that_sends_the_code_in_private_is_paired(dexterm, telegram, setup, home):
    outcomes = [setup(f"\ufeff {TOKEN}\r\n")]
    telegram.say("/start guess", user=666)
    telegram.say(f"/start {CODE}", user=667, chat={"id": -1, "type": "group"})
    telegram.say(f"/start {CODE}")
    outcomes += [
        dexterm("telegram", "pair"),
        dexterm("telegram", "status"),
        dexterm("telegram", "status", "--json"),
    ]
    assert f"https://t.me/fake_bot?start={CODE}" in outcomes[1].out
    assert (outcomes[3].json["account"], [sent.chat for sent in telegram.sent]) == (USER, [USER])
    assert all(each.code == 0 and TOKEN not in each.out + each.err for each in outcomes)
    assert stat.S_IMODE((home / "telegram.json").stat().st_mode) == 0o600
    assert "paired already" in dexterm("telegram", "pair").err
    dexterm("telegram", "revoke")
    assert dexterm("telegram", "status", "--json").json["bot"] is None


def test_a_bad_token_or_address_is_refused_and_nothing_is_saved(setup, telegram, home):
    assert "not a bot token" in setup(f"{TOKEN}/../x").err
    assert "does not accept the bot's token" in setup("1:" + "x" * 35).err
    assert "must be https" in setup(url=telegram.url.replace("http", "ftp")).err
    assert "Port out of range" in setup(url="http://127.0.0.1:99999").err
    telegram.fault("drop")
    assert setup().err.splitlines()[0] == "✗ Telegram could not be reached."
    assert not (home / "telegram.json").exists()


def test_pairing_that_fails_says_why(dexterm, telegram, setup, monkeypatch):
    monkeypatch.setattr(pairing, "PAIRING_S", 0.3)
    assert "No Telegram bot is set up" in dexterm("telegram", "pair").err
    setup()
    telegram.fault("conflict")
    assert "Another program is reading" in dexterm("telegram", "pair").err


def test_a_webhook_is_named_at_the_first_refusal(dexterm, telegram, setup):
    telegram.fault("webhook")
    assert setup().code == 0
    refused = dexterm("telegram", "pair")
    assert (refused.code, telegram.calls.count("getUpdates")) == (1, 1)
    assert "has a webhook" in refused.err
