"""A Solana node: its stream of pump.fun's logs, and its accounts.

The node's URL can hold a key. So this uses aiohttp, which logs no URL (httpx does), and every failure
is put in our own words.
"""

import asyncio
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import closing, contextmanager
from time import monotonic

import aiohttp
import msgspec
from aiolimiter import AsyncLimiter
from msgspec import Struct

from dexterm.home.market import MarketSettings
from dexterm.market.errors import HungUp, MarketError
from dexterm.market.pace import Pace
from dexterm.market.pump import PROGRAM

MAX_ACCOUNTS = 100
MAX_MESSAGE_BYTES = 2**20
_DATA = (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY)


class Transaction(Struct, gc=False):
    signature: str
    logs: list[str] | None
    err: object


class _Context(Struct, gc=False):
    slot: int


class Notification(Struct, gc=False):
    context: _Context
    value: Transaction


class _Params(Struct, gc=False):
    result: Notification


class _Frame(Struct, gc=False):
    params: _Params | None = None
    result: int | None = None
    error: object = None


class ChainAccount(Struct, frozen=True):
    """One that does not exist has no owner and no data."""

    owner: str = ""
    data: bytes = b""

    def owned_by(self, program: str) -> bytes:
        return self.data if self.owner == program else b""


class _Encoded(Struct):
    owner: str
    data: tuple[bytes, str]  # msgspec reads base64 as bytes


class _Accounts(Struct):
    context: _Context
    value: list[_Encoded | None]


class _AccountsAnswer(Struct):
    result: _Accounts


_FRAME = msgspec.json.Decoder(_Frame)


def _call(method: str, *params: object) -> dict[str, object]:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


@contextmanager
def _in_our_words(silence_s: float) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise MarketError(f"the RPC node was silent for {silence_s:g} s") from None
    except aiohttp.ClientResponseError as error:
        raise MarketError(f"the RPC node answered HTTP {error.status}") from None
    except (aiohttp.ClientError, OSError):
        raise MarketError("the RPC node could not be reached") from None
    except (ValueError, RecursionError, msgspec.DecodeError):
        raise MarketError("the RPC node sent an answer that cannot be read") from None


class _Watchdog:
    """Hangs up on a socket that brings no news. A timer for each frame would cost a fifth of reading it."""

    def __init__(self, socket: aiohttp.ClientWebSocketResponse, silence_s: float) -> None:
        self._socket, self._silence_s = socket, silence_s
        self._deadline = self._hangs_up_at = monotonic() + silence_s
        self._has_hung_up = False
        self._task = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        while (left_s := self._hangs_up_at - monotonic()) > 0:  # noqa: ASYNC110 (it sleeps until the moment)
            await asyncio.sleep(left_s)
        self._has_hung_up = True
        await self._socket.close()

    async def receive(self) -> str | bytes:
        # A floor, so that frames which queued up while this process was busy are not silence.
        self._hangs_up_at = max(self._deadline, monotonic() + self._silence_s / 10)
        message = await self._socket.receive()
        if self._has_hung_up:
            raise TimeoutError
        if message.type not in _DATA:
            raise HungUp("the RPC node closed the connection")
        data: str | bytes = message.data
        return data

    def reset(self) -> None:
        self._deadline = monotonic() + self._silence_s

    @property
    def has_run_out(self) -> bool:
        return monotonic() > self._deadline

    def close(self) -> None:
        self._task.cancel()


class Rpc:
    def __init__(self, settings: MarketSettings, http: aiohttp.ClientSession, pace: Pace) -> None:
        self._settings, self._http, self._silence_s = settings, http, pace.silence_s
        self._limit = AsyncLimiter(1, pace.poll_s / 6)  # under the node's 4 calls a second

    async def transactions(self) -> AsyncGenerator[Notification | None]:
        """One subscription, which ends in a `MarketError`. None stands for a frame that cannot be read."""
        with _in_our_words(self._silence_s):
            async with asyncio.timeout(self._silence_s):
                socket = await self._http.ws_connect(
                    self._settings.rpc_as("ws"),
                    max_msg_size=MAX_MESSAGE_BYTES,
                    timeout=aiohttp.ClientWSTimeout(ws_close=0.2),
                )
            async with socket:
                await socket.send_json(
                    _call("logsSubscribe", {"mentions": [PROGRAM]}, {"commitment": "confirmed"})
                )
                with closing(_Watchdog(socket, self._silence_s)) as watchdog:
                    while True:
                        frame = _read_frame(await watchdog.receive())
                        if frame.params:
                            watchdog.reset()
                            yield frame.params.result
                        elif frame.error:
                            raise MarketError("the RPC node refused logsSubscribe")
                        elif watchdog.has_run_out:
                            raise TimeoutError
                        elif frame.result is None:
                            yield None

    async def accounts(self, addresses: Sequence[str]) -> tuple[int, dict[str, ChainAccount]]:
        """The slot at which they were read, and each account by its address."""
        options = {"encoding": "base64", "commitment": "confirmed"}
        call = _call("getMultipleAccounts", addresses, options)
        await self._limit.acquire()
        with _in_our_words(self._silence_s):
            body = bytearray()
            async with (
                asyncio.timeout(self._silence_s),
                self._http.post(self._settings.rpc_as("http"), json=call, raise_for_status=True) as response,
            ):
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > MAX_MESSAGE_BYTES:
                        raise ValueError("too long")
            result = msgspec.json.decode(body, type=_AccountsAnswer).result
            accounts = (
                ChainAccount(each.owner, each.data[0]) if each else ChainAccount() for each in result.value
            )
            return result.context.slot, dict(zip(addresses, accounts, strict=True))


def _read_frame(data: str | bytes) -> _Frame:
    try:
        return _FRAME.decode(data)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return _Frame()
