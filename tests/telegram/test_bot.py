"""The bot beside a running owner, with the fake Telegram in between."""

import asyncio
import logging

import pytest

from dexterm.core.events import Listing, Tap
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Fill, Refusal
from dexterm.home import kill_switch
from dexterm.runner.messages import RunNotice
from dexterm.runner.telegram.link import BotAccount, link_file, save_link
from dexterm.runner.telegram.outbox import Outbox
from dexterm_fakes.telegram import USER
from tests.runner.rig import MINT, OTHER, SOL, replayed, rig, until  # noqa: F401

STRANGER = 666


@pytest.fixture
def paired(telegram, rig):  # noqa: F811
    async def open_owner(*arguments, **options):
        save_link(BotAccount(token=telegram.token, api_url=telegram.url, account=USER))
        calls = len(telegram.calls)
        live = await rig(*arguments, **options)
        await until(lambda: len(telegram.calls) > calls)
        return live

    return open_owner


async def said(telegram, words):
    return (await until(lambda: [sent for sent in telegram.sent if words in sent.text]))[-1]


async def offer(live, telegram, mint=MINT):
    live.trade(mint)
    await live.advance()
    return dict((await said(telegram, mint)).buttons)


async def heard(telegram):
    """Wait until the bot has dealt with all that it was sent."""
    answers = sum("/positions" in sent.text for sent in telegram.sent)
    telegram.say("/help")
    await until(lambda: sum("/positions" in sent.text for sent in telegram.sent) > answers)


async def test_a_tap_buys_once_at_the_price_and_caps_of_now(paired, telegram, tmp_path):
    live = await paired(
        "rules", {"size_pct": 50, "caps": {"max_trade_sol": 5}}, approvals=True, out=tmp_path / "t"
    )
    buttons = await offer(live, telegram)
    assert "Buy 0.9878 SOL" in telegram.sent[0].text  # 40 SOL x (sqrt(1.05) - 1), the cap on impact
    live.trade(sol=32)
    telegram.press(buttons["Buy"])
    telegram.press(buttons["Buy"])
    await heard(telegram)
    await live.advance(800)
    telegram.press(buttons["Buy"])
    await heard(telegram)
    [fill] = live.of(Fill)
    assert (fill.pool.sol, fill.lamports) == (32 * SOL, pytest.approx(32 * SOL * (1.05**0.5 - 1), abs=1))
    assert len(live.of(Tap)) == 1
    assert (await said(telegram, "Bought.")).buttons == {}
    await said(telegram, "bought for 0.7902 SOL")
    await live.close()
    assert replayed(tmp_path / "t") == 1
    assert telegram.token not in (tmp_path / "t").read_text()


async def test_a_forged_or_foreign_tap_trades_nothing_and_spoils_nothing(paired, telegram):
    live = await paired("rules", approvals=True)
    first, second = await offer(live, telegram), await offer(live, telegram, OTHER)
    (_, nonce, digest), (_, _, other_digest) = first["Buy"].split(":"), second["Buy"].split(":")
    telegram.press(first["Buy"], user=STRANGER)
    forgeries = [
        f"y:{nonce}:{other_digest}",
        f"y:{'A' * 22}:{digest}",
        "y" + first["Skip"][1:],
        f"y:{nonce}:",
        "é",
        "",
    ]
    for data in forgeries:
        telegram.press(data)
    await heard(telegram)
    assert not live.of(Tap)
    assert len(telegram.toasts) == len(forgeries)
    telegram.press(first["Skip"])
    telegram.press(first["Buy"])
    await heard(telegram)
    await live.advance(800)
    assert ([refusal.reason for refusal in live.of(Refusal)], live.of(Fill)) == (["declined"], [])


@pytest.mark.parametrize("ending", ["expiry", "restart", "kill"])
async def test_a_button_dies_with_its_order(paired, telegram, ending):
    live = await paired("rules", approvals=True)
    buttons = await offer(live, telegram)
    if ending == "expiry":
        await live.advance(60_000)
        await said(telegram, "Skipped: no answer.")
    elif ending == "kill":
        await live.client.control("kill")
    else:
        await live.close()
        telegram.sent.clear()
        live = await paired("rules", approvals=True)
        await offer(live, telegram)
    telegram.press(buttons["Buy"])
    await heard(telegram)
    await live.advance(800)
    assert (live.of(Tap), live.of(Fill)) == ([], [])


async def test_only_the_paired_account_is_obeyed_and_only_to_tighten(paired, telegram, home):
    live = await paired()
    telegram.say("/kill", user=STRANGER)
    telegram.say("/kill", chat={"id": -5, "type": "group"})
    telegram.say("/kill", forward_origin={"type": "hidden_user"})
    telegram.say("/kill", date=1)
    telegram.push(message={"text": ["/kill"]})
    telegram.push(poll={})
    await heard(telegram)
    assert (kill_switch.killed(), [sent.chat for sent in telegram.sent]) == (False, [USER])

    for text in (" /Pause@fake_bot ", "/kill now", "/resume", "/release", "/status"):
        telegram.say(text)
    await said(telegram, "stopped by the kill switch and a pause")
    assert kill_switch.killed()
    assert not (home / "config.json").exists()
    assert (await live.client.status()).paused


async def test_revoking_deafens_a_running_bot(paired, telegram):
    live = await paired("rules", approvals=True)
    buttons = await offer(live, telegram)
    link_file().unlink()
    telegram.press(buttons["Buy"])
    telegram.say("/kill")
    await until(
        lambda: (
            not any(
                "Bot." in repr(task) or "attending.<locals>.start" in repr(task)
                for task in asyncio.all_tasks()
            )
        )
    )
    assert (live.of(Tap), kill_switch.killed()) == ([], False)


async def test_names_are_inert_and_long_answers_are_split(paired, telegram):
    live = await paired(strategy={"caps": {"max_positions": 99, "max_entries_per_day": 99}})
    mints = [f"{first}{second}" * 20 for first in "ABCDEFGH" for second in "abcdefgh"]
    for mint in mints:
        live.emit(Listing(0, mint, Untrusted("/kill_me *x.io " + "🐸" * 50)))
        live.trade(mint)
        await live.client.order(mint, "buy", lamports=SOL // 50, wait_s=0)
    await live.advance(800)
    telegram.say("/positions")
    await until(lambda: sum(sent.text.count("cost 0.0200 SOL") for sent in telegram.sent) == len(mints))
    for sent in telegram.sent:
        assert sent.entities == [
            {"type": "pre", "offset": 0, "length": len(sent.text.encode("utf-16-le")) // 2}
        ]


@pytest.mark.parametrize("fault", ["down", "drop", "garbage", "huge"])
async def test_a_halt_arrives_once_after_an_outage(paired, telegram, fault):
    live = await paired("rules", {"caps": {"max_loss_streak": 1}})
    telegram.fault(fault, times=2, method="sendMessage")
    for sol in (40, 31):
        live.trade(sol=sol)
        await live.advance(800)
    await said(telegram, "Halted by max_loss_streak")
    assert [sent.text.split()[1] for sent in telegram.sent] == ["bought", "sold", "by"]
    assert len([notice for notice in live.of(RunNotice) if "working again" not in notice.text]) == 1


async def test_a_refused_message_is_not_sent_again(paired, telegram):
    live = await paired()
    telegram.fault("blocked", times=1, method="sendMessage")
    await live.client.control("pause")
    await live.client.control("resume")
    await said(telegram, "Resumed")
    assert (telegram.calls.count("sendMessage"), len(telegram.sent)) == (2, 1)


async def test_a_tap_that_is_answered_too_late_still_buys_and_alarms_nobody(paired, telegram):
    live = await paired("rules", approvals=True)
    buttons = await offer(live, telegram)
    telegram.fault("late", method="answerCallbackQuery")
    telegram.press(buttons["Buy"])
    await heard(telegram)
    await live.advance(800)
    assert (len(live.of(Fill)), telegram.toasts, live.of(RunNotice)) == (1, [], [])


async def test_the_token_reaches_no_log(paired, telegram, caplog):
    caplog.set_level(logging.DEBUG)
    await paired()
    await heard(telegram)
    await heard(telegram)
    assert caplog.text and telegram.token not in caplog.text


async def test_a_flood_of_messages_is_held_after_a_burst():
    outbox, sent = Outbox(lambda _: None), asyncio.Queue()
    for _ in range(30):
        outbox.post(lambda: sent.put(None))
    sending = asyncio.create_task(outbox.run())
    await sent.get()
    sending.cancel()
    assert 1 + sent.qsize() == 10
