"""The few calls that dexterm makes to the Bot API. The token is in each URL, so no error quotes one."""

import asyncio
import logging
import re
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import suppress
from typing import Any, Self

import httpx
import msgspec
from msgspec import Struct, field

from dexterm.core.firewall import Untrusted
from dexterm.errors import DextermError
from dexterm.net import body_within, trusted
from dexterm.runner.telegram.link import BotAccount

MAX_ANSWER_BYTES = 4 * 2**20
MAX_TEXT_CHARS = 2_048  # Telegram takes 4,096 UTF-16 units, and a character may need two
CALL_TIMEOUT_S = 10
LONG_POLL_S = 25
FIRST_RETRY_S = 0.5
LAST_RETRY_S = 30
NEEDLESS = ("query is too old", "message is not modified")  # refusals that leave nothing to put right


# httpx logs each URL once a program turns logging on.
logging.getLogger("httpx").addFilter(lambda record: not re.search(r"/bot\d+:", record.getMessage()))


class TelegramError(DextermError):
    lasting = False  # the same request would fail again
    wait_s = 0.0


class BotUser(Struct):
    id: int
    first_name: str = ""
    username: str = ""


class BotChat(Struct):
    id: int
    type: str


class BotMessage(Struct):
    message_id: int
    date: int
    chat: BotChat
    sender: BotUser | None = field(name="from", default=None)
    text: str = ""
    forward_origin: Any = None

    @property
    def author(self) -> BotUser | None:
        """Who typed this to the bot in private, if anyone did."""
        return self.sender if self.chat.type == "private" and self.forward_origin is None else None


class Press(Struct):
    id: str
    sender: BotUser = field(name="from")
    data: str = ""


class _Numbered(Struct):
    update_id: int
    message: Any = None
    callback_query: Any = None


class _Advice(Struct):
    retry_after: float = 0


class _Envelope(Struct):
    ok: bool
    result: Any = None
    description: str = ""
    parameters: _Advice = field(default_factory=_Advice)


def retry_waits() -> Iterator[float]:
    wait_s = FIRST_RETRY_S
    while True:
        yield wait_s
        wait_s = min(wait_s * 2, LAST_RETRY_S)


def pieces(text: str) -> Iterator[str]:
    """`text` in messages that fit, cut between lines where it can be."""
    while len(text) > MAX_TEXT_CHARS:
        cut = text.rfind("\n", 1, MAX_TEXT_CHARS) + 1 or MAX_TEXT_CHARS
        yield text[:cut]
        text = text[cut:]
    yield text


def inert(text: str) -> dict[str, Any]:
    """Even in plain text Telegram makes links of addresses and /commands, but not inside a `pre` block."""
    text = text.strip()
    whole = {"type": "pre", "offset": 0, "length": len(text.encode("utf-16-le")) // 2}
    return {"text": text, "entities": [whole], "link_preview_options": {"is_disabled": True}}


class BotApi:
    def __init__(self, link: BotAccount) -> None:
        self._link = link
        self._http = httpx.AsyncClient(trust_env=False, verify=trusted(), timeout=None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._http.aclose()

    async def call(self, method: str, shape: Any = Any, **arguments: Any) -> Any:
        try:
            async with asyncio.timeout(CALL_TIMEOUT_S + arguments.get("timeout", 0)):
                status, body = await self._post(method, arguments)
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError):
            raise TelegramError("Telegram could not be reached.", "Check the network.") from None
        try:
            answer = msgspec.json.decode(body, type=_Envelope)
            if answer.ok:
                return msgspec.convert(answer.result, shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise TelegramError(f"Telegram's answer (HTTP {status}) cannot be read.") from None
        if shape is Any and any(words in answer.description for words in NEEDLESS):
            return None
        raise self._refusal(status, answer)

    async def _post(self, method: str, arguments: dict[str, Any]) -> tuple[int, bytes]:
        url = f"{self._link.api_url}/bot{self._link.token}/{method}"
        async with self._http.stream("POST", url, json=arguments) as response:
            too_large = TelegramError(f"Telegram's answer is over {MAX_ANSWER_BYTES >> 20} MB.")
            return response.status_code, await body_within(response, MAX_ANSWER_BYTES, too_large)

    def _refusal(self, status: int, answer: _Envelope) -> TelegramError:
        said = Untrusted(answer.description.replace(self._link.token, "TOKEN")).shown()
        webhook = status == 409 and "webhook" in said.lower()
        if status in (401, 404):
            fix = "Get it from @BotFather, then:  dexterm telegram setup"
            error = TelegramError("Telegram does not accept the bot's token.", fix)
        elif webhook:
            fix = "Give dexterm a bot of its own, or remove the webhook with the Bot API's deleteWebhook."
            error = TelegramError("This bot has a webhook, and Telegram sends its messages only there.", fix)
        elif status == 409:
            fix = "Stop that program, or give dexterm a bot of its own."
            error = TelegramError("Another program is reading this bot's messages.", fix)
        else:
            error = TelegramError(f"Telegram answered {status}: {said}")
        error.lasting = webhook or status in (400, 401, 403, 404)
        error.wait_s = min(answer.parameters.retry_after, 3_600)
        return error

    async def updates(
        self, trouble: Callable[[TelegramError | None], None]
    ) -> AsyncGenerator[BotMessage | Press]:
        """Messages and button presses, for ever. `trouble` hears how each poll went, and may raise."""
        offset, waits = 0, retry_waits()
        while True:
            try:
                batch = await self.call(
                    "getUpdates",
                    list[_Numbered],
                    offset=offset,
                    timeout=LONG_POLL_S,
                    allowed_updates=["message", "callback_query"],
                )
            except TelegramError as error:
                trouble(error)
                await asyncio.sleep(max(error.wait_s, next(waits)))
                continue
            trouble(None)
            waits = retry_waits()
            for update in batch:
                offset = update.update_id + 1
                with suppress(msgspec.ValidationError):  # one odd update must not hide those behind it
                    if update.message:
                        yield msgspec.convert(update.message, BotMessage)
                    else:
                        yield msgspec.convert(update.callback_query, Press)
