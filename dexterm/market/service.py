"""One keyless JSON service, asked within its rate limit, through a cache, for answers of a bounded size."""

import asyncio
import json
from collections.abc import Callable
from time import monotonic
from typing import Any, TypeVar

import httpx
from aiolimiter import AsyncLimiter
from cachetools import TTLCache

from dexterm.market.errors import MarketError, NotFound, RateLimited
from dexterm.market.fields import amount
from dexterm.net import body_within

MAX_ANSWER_BYTES = 8 * 2**20
CACHED_ANSWERS = 256
REST_S = 15.0  # after a 429 that does not say how long
MAX_REST_S = 300.0

T = TypeVar("T")


class Service:
    def __init__(
        self,
        name: str,
        url: str,
        http: httpx.AsyncClient,
        limit: AsyncLimiter,
        keep_s: float,
        timeout_s: float,
    ) -> None:
        self._name, self._url, self._http, self._limit, self._timeout_s = name, url, http, limit, timeout_s
        # Tasks, not values, so that those who ask the same thing at once share one request.
        self._answers: TTLCache[str, asyncio.Task[Any]] = TTLCache(CACHED_ANSWERS, keep_s)
        self._running: set[asyncio.Task[Any]] = set()
        self._resting_until = 0.0

    async def get(self, path: str, read: Callable[[object], T], fresh: bool = False) -> T:
        task: asyncio.Task[T] | None = None if fresh else self._answers.get(path)
        if task is None or (task.done() and task.exception()):
            task = self._answers[path] = asyncio.create_task(self._ask(path, read))
            self._running.add(task)
            task.add_done_callback(self._finished)
        return await asyncio.shield(task)

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled():
            task.exception()  # or asyncio would print the failure of a request whose asker has left

    async def _ask(self, path: str, read: Callable[[object], T]) -> T:
        await self._take_turn()
        fix = f"Try again later, or check market.{self._name.lower()}_url in config.json."
        try:
            async with asyncio.timeout(self._timeout_s):
                body = await self._download(path, fix)
        except TimeoutError:
            raise MarketError(f"{self._name} did not answer in {self._timeout_s:g} s.", fix) from None
        except (httpx.HTTPError, httpx.InvalidURL):
            raise MarketError(f"{self._name} could not be reached.", fix) from None
        try:
            return read(json.loads(body))
        except (ValueError, RecursionError):
            raise MarketError(f"{self._name} sent an answer that cannot be read.", fix) from None

    async def _take_turn(self) -> None:
        try:
            async with asyncio.timeout(self._timeout_s):
                if monotonic() >= self._resting_until:
                    await self._limit.acquire()
        except TimeoutError:
            raise self._rate_limited() from None
        if monotonic() < self._resting_until:
            raise self._rate_limited()

    def _rate_limited(self) -> RateLimited:
        return RateLimited(f"{self._name}'s rate limit is used up.", "Try again in a minute.")

    async def _download(self, path: str, fix: str) -> bytes:
        async with self._http.stream("GET", self._url + path) as response:
            too_large = MarketError(f"{self._name}'s answer is over {MAX_ANSWER_BYTES >> 20} MB.", fix)
            body = await body_within(response, MAX_ANSWER_BYTES, too_large)
        status = response.status_code
        if status == 429:
            rest_s = amount(response.headers.get("Retry-After"))
            self._resting_until = monotonic() + min(MAX_REST_S, REST_S if rest_s is None else rest_s)
            raise self._rate_limited()
        if status == 404 or (status == 400 and b"not found" in body):
            raise NotFound(
                f"{self._name} does not know that address.", "A new coin can take minutes to appear."
            )
        if status != 200:
            raise MarketError(f"{self._name} answered HTTP {status}.", fix)
        return body
