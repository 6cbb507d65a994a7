"""The fake Telegram keeps the Bot API's documented rules."""

import httpx
import pytest

from dexterm_fakes.telegram import USER, FakeTelegram


@pytest.fixture
def telegram():
    with FakeTelegram() as fake, httpx.Client(trust_env=False, verify=False) as http:
        fake.call = lambda method, **call: http.post(f"{fake.url}/bot{fake.token}/{method}", json=call).json()
        yield fake


def test_an_update_is_repeated_until_a_higher_offset_confirms_it(telegram):
    telegram.say("hello")
    [update] = telegram.call("getUpdates")["result"]
    assert (update["message"]["text"], update["message"]["from"]["id"]) == ("hello", USER)
    assert telegram.call("getUpdates")["result"] == [update]
    assert telegram.call("getUpdates", offset=update["update_id"] + 1)["result"] == []
    assert telegram.call("getUpdates")["result"] == []


@pytest.mark.parametrize(
    ("message", "description"),
    [
        ({"text": "🐸" * 2_049}, "message is too long"),
        ({"text": " "}, "message text is empty"),
        ({"text": "a_b", "parse_mode": "Markdown"}, "can't parse entities"),
        (
            {"text": "a", "reply_markup": {"inline_keyboard": [[{"text": "b", "callback_data": "é" * 33}]]}},
            "BUTTON",
        ),
    ],
)
def test_what_telegram_refuses_is_refused(telegram, message, description):
    answer = telegram.call("sendMessage", chat_id=USER, **message)
    assert (answer["error_code"], description in answer["description"], telegram.sent) == (400, True, [])


def test_a_fault_strikes_its_method_so_many_times(telegram):
    telegram.fault("429", times=1, method="getMe")
    assert telegram.call("getUpdates")["ok"]
    assert telegram.call("getMe")["parameters"] == {"retry_after": 1}
    assert telegram.call("getMe")["ok"]
    assert telegram.call("sendDice")["error_code"] == 404
