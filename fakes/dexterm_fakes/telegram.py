"""A fake Telegram Bot API, with the people on the other side played by the test.

It serves getMe, getUpdates, sendMessage, editMessageText and answerCallbackQuery for one bot, as JSON over
POST. It is written from the Bot API's documentation, and has not been compared with the real service. It
delivers to no webhook, and has no files or rate limit of its own. Of markup it knows only that a lone marker
is refused.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from math import inf
from typing import Any, Literal, get_args

from aiohttp import web

from dexterm_fakes.serving import BackgroundServer

Json = dict[str, Any]
Fault = Literal["down", "drop", "stall", "429", "conflict", "webhook", "blocked", "late", "garbage", "huge"]

TOKEN = "1000001:" + "fake-token-" * 3
BOT = {"id": 1_000_001, "is_bot": True, "first_name": "Fake", "username": "fake_bot"}
USER = 42
MAX_TEXT_UNITS = 4_096
MAX_BUTTON_BYTES = 64

_REFUSALS: dict[str, tuple[int, str]] = {
    "down": (502, "Bad Gateway"),
    "429": (429, "Too Many Requests: retry after 1"),
    "conflict": (409, "Conflict: terminated by other getUpdates request"),
    "webhook": (
        409,
        "Conflict: can't use getUpdates method while webhook is active; "
        "use deleteWebhook to delete the webhook first",
    ),
    "late": (400, "Bad Request: query is too old and response timeout expired or query ID is invalid"),
    "blocked": (403, "Forbidden: bot was blocked by the user"),
}


@dataclass
class Sent:
    """A message from the bot, as it now stands. `buttons` maps each label to its callback data."""

    id: int
    chat: int
    text: str
    buttons: dict[str, str] = field(default_factory=dict)
    entities: list[Json] = field(default_factory=list)


class _Refused(Exception):
    pass


def _account(user: int) -> Json:
    return {"id": user, "is_bot": False, "first_name": "User", "username": f"user{user}"}


def _refusal(status: int, description: str) -> web.Response:
    advice = {"parameters": {"retry_after": 1}} if status == 429 else {}
    return web.json_response(
        {"ok": False, "error_code": status, "description": description} | advice, status=status
    )


def _content(call: Json) -> tuple[str, dict[str, str], list[Json]]:
    text, entities = str(call.get("text", "")), call.get("entities", [])
    units = len(text.encode("utf-16-le")) // 2
    rows = call.get("reply_markup", {}).get("inline_keyboard", [])
    buttons = {button["text"]: button["callback_data"] for row in rows for button in row}
    if not text.strip():
        raise _Refused("message text is empty")
    if units > MAX_TEXT_UNITS:
        raise _Refused("message is too long")
    unmatched = "Markdown" in call.get("parse_mode", "") and any(text.count(mark) % 2 for mark in "_*`")
    if unmatched or any(entity["offset"] + entity["length"] > units for entity in entities):
        raise _Refused("can't parse entities")
    if any(not 0 < len(data.encode()) <= MAX_BUTTON_BYTES for data in buttons.values()):
        raise _Refused("BUTTON_DATA_INVALID")
    return text.strip(), buttons, entities


class FakeTelegram(BackgroundServer):
    """`with FakeTelegram() as telegram:` serves the bot of `telegram.token` at `telegram.url`."""

    def __init__(self, port: int = 0) -> None:
        self.token = TOKEN
        self.sent: list[Sent] = []
        self.toasts: list[str] = []  # the answers to button presses
        self.calls: list[str] = []  # the method of each request
        self._updates: list[Json] = []
        self._numbers = count(1)
        self._faults: dict[str | None, tuple[Fault, float]] = {}
        self._changed = asyncio.Event()
        app = web.Application()
        app.add_routes([web.post("/bot{token}/{method}", self._serve)])
        super().__init__(app, port)

    def say(self, text: str, user: int = USER, **fields: Any) -> None:
        """`user` writes to the bot. `fields` replace those of the message, such as `chat` or `date`."""
        self.push(message=self._message(next(self._numbers), user, text) | {"from": _account(user)} | fields)

    def press(self, data: str, user: int = USER) -> None:
        """`user` presses a button. As with a changed client, the data need not be any real button's."""
        query = {"id": str(next(self._numbers)), "from": _account(user), "chat_instance": "1", "data": data}
        self.push(callback_query=query)

    def push(self, **update: Any) -> None:
        """Queue any update at all."""
        self._change(lambda: self._updates.append({"update_id": next(self._numbers), **update}))

    def fault(self, fault: Fault, times: int | None = None, method: str | None = None) -> None:
        """Spoil the next `times` requests, or all until `heal`, to one method or to any."""
        if fault not in get_args(Fault):
            raise ValueError(f"A fault is one of {get_args(Fault)}.")
        self._change(lambda: self._faults.update({method: (fault, inf if times is None else times)}))

    def heal(self) -> None:
        self._change(self._faults.clear)

    def _change(self, act: Callable[[], None]) -> None:
        async def acting() -> None:
            act()
            self._changed.set()
            self._changed = asyncio.Event()

        self.run(acting())

    def _message(self, number: int, chat: int, text: str) -> Json:
        place = {"id": chat, "type": "private"}
        return {"message_id": number, "date": int(time.time()), "chat": place, "from": BOT, "text": text}

    def _fault_for(self, method: str) -> Fault | None:
        for key in (method, None):
            fault, times = self._faults.get(key, (None, 0))
            if fault == "webhook" and method != "getUpdates":  # a bot with a webhook can still send
                continue
            if fault and times > 0:
                self._faults[key] = fault, times - 1
                return fault
        return None

    async def _serve(self, request: web.Request) -> web.Response:
        method = request.match_info["method"]
        self.calls.append(method)
        if request.match_info["token"] != self.token:
            return _refusal(401, "Unauthorized")
        match fault := self._fault_for(method):
            case "stall":
                while self._faults:
                    await self._changed.wait()
            case "drop" if request.transport:
                request.transport.abort()
                return web.Response()
            case "garbage" | "huge":
                return web.Response(text="<html>" * (1 if fault == "garbage" else 2**20))
            case str():
                return _refusal(*_REFUSALS[fault])
        try:
            result = await self._result(method, await request.json() if request.can_read_body else {})
        except _Refused as refused:
            return _refusal(400, f"Bad Request: {refused}")
        return (
            _refusal(404, "Not Found")
            if result is None
            else web.json_response({"ok": True, "result": result})
        )

    async def _result(self, method: str, call: Json) -> object:
        match method:
            case "getMe":
                return BOT
            case "getUpdates":
                return await self._poll(call.get("offset", 0), call.get("timeout", 0))
            case "answerCallbackQuery":
                self.toasts.append(call.get("text", ""))
                return True
            case "sendMessage":
                sent = Sent(next(self._numbers), call["chat_id"], *_content(call))
                self.sent.append(sent)
                return self._message(sent.id, sent.chat, sent.text)
            case "editMessageText":
                for sent in self.sent:
                    if (sent.chat, sent.id) == (call["chat_id"], call["message_id"]):
                        sent.text, sent.buttons, sent.entities = _content(call)
                        return self._message(sent.id, sent.chat, sent.text)
                raise _Refused("message to edit not found")
        return None

    async def _poll(self, offset: int, timeout_s: float) -> list[Json]:
        self._updates[:] = [update for update in self._updates if update["update_id"] >= offset]
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while not self._updates:
                    await self._changed.wait()
        return self._updates[:100]
