"""A Solana node: its stream of pump.fun's logs, and its curve accounts.

The node's URL can hold a key. So this uses aiohttp, which logs no URL (httpx does), and every failure
is put in our own words.
"""

import asyncio
from base64 import b64decode
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager

import aiohttp
import msgspec
from msgspec import Struct

from dexterm.home.market import MarketSettings
from dexterm.market.errors import MarketError
from dexterm.market.pump import PROGRAM, curve_address

MAX_ACCOUNTS = 100
MAX_MESSAGE_BYTES = 2**20


class Transaction(Struct, gc=False):
    logs: list[str] | None
    err: object


class _Result(Struct, gc=False):
    value: Transaction


class _Params(Struct, gc=False):
    result: _Result


class _Frame(Struct, gc=False):
    params: _Params | None = None
    result: int | None = None
    error: object = None


class _Account(Struct):
    owner: str
    data: tuple[str, str]


class _Accounts(Struct):
    value: list[_Account | None]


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


class Rpc:
    def __init__(self, settings: MarketSettings, http: aiohttp.ClientSession, silence_s: float) -> None:
        self._settings, self._http, self._silence_s = settings, http, silence_s

    async def transactions(self) -> AsyncGenerator[Transaction | None]:
        """One subscription, which ends in a `MarketError`. None stands for a frame that cannot be read."""
        clock = asyncio.get_running_loop().time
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
                deadline = clock() + self._silence_s
                while True:
                    # A floor, so that frames which queued up while this process was busy are not silence.
                    async with asyncio.timeout_at(max(deadline, clock() + self._silence_s / 10)):
                        message = await socket.receive()
                    if message.type not in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
                        raise MarketError("the RPC node closed the connection")
                    frame = _read_frame(message.data)
                    if frame.params:
                        deadline = clock() + self._silence_s
                        yield frame.params.result.value
                    elif frame.error:
                        raise MarketError("the RPC node refused logsSubscribe")
                    elif clock() > deadline:
                        raise TimeoutError
                    elif frame.result is None:
                        yield None

    async def curves(self, mints: Sequence[str]) -> list[bytes]:
        """Each coin's curve account, or no bytes where it has none."""
        options = {"encoding": "base64", "commitment": "confirmed"}
        call = _call("getMultipleAccounts", [curve_address(mint) for mint in mints], options)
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
            accounts = msgspec.json.decode(body, type=_AccountsAnswer).result.value
            return [
                b64decode(account.data[0]) if account and account.owner == PROGRAM else b""
                for _, account in zip(mints, accounts, strict=True)
            ]


def _read_frame(data: str | bytes) -> _Frame:
    try:
        return _FRAME.decode(data)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return _Frame()
