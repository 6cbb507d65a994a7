"""Tape lines, servers and a running feed for the market's tests."""

import asyncio
import gzip
import json
from contextlib import asynccontextmanager, suppress
from hashlib import sha256

from aiohttp import web
from aiohttp.test_utils import TestServer
from based58 import b58encode
from msgspec import structs

from dexterm.home.market import MarketSettings
from dexterm.market.feed import MarketFeed
from dexterm.market.pace import Pace
from tests.runner.rig import until

SOL = 10**9
QUICK = Pace(
    first_retry_s=0.01,
    lasted_s=600,
    last_retry_s=0.05,
    poll_s=0.01,
    candidate_s=0.02,
    watched_repeat_s=60,
    discover_s=0.02,
    report_s=0.01,
)


def address(word):
    return b58encode(sha256(str(word).encode()).digest()).decode()


MINT = address("mint")


def launch(mint=MINT, name="Otter"):
    return {"kind": "listing", "t": 0, "mint": mint, "name": name, "symbol": "OTR", "launch": True}


def trade(sol, mint=MINT, **fields):
    """A buy that leaves a standard curve with this many virtual SOL."""
    line = {"kind": "trade", "t": 0, "mint": mint, "sol": sol * SOL, "tokens": 32_190 * 10**12 // sol}
    return line | {"side": "buy", "lamports": SOL, "units": 10**12, "wallet": address(sol)} | fields


def pooled(sol, mint=MINT, **fields):
    line = {"kind": "trade", "t": 0, "mint": mint, "sol": sol * SOL, "tokens": 200 * 10**12, "venue": "dex"}
    return line | fields


def migration(mint=MINT):
    return {"kind": "migration", "t": 0, "mint": mint}


def load(path):
    """A capture: one JSON value, or a list of them for JSON Lines."""
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in text.splitlines()] if ".jsonl" in path.name else json.loads(text)


class Heard(list):
    def of(self, kind, **fields):
        found = (event for event in self if type(event) is kind)
        return [event for event in found if all(getattr(event, k) == v for k, v in fields.items())]

    async def next(self, kind, **fields):
        return (await until(lambda: self.of(kind, **fields)))[0]


@asynccontextmanager
async def running(urls, venues=("curve",), watch=(), window_s=300, **pace):
    heard = Heard()
    feed = MarketFeed(MarketSettings(**urls), heard.append, venues, window_s, structs.replace(QUICK, **pace))
    feed.watch(watch)
    heard.feed = feed
    task = asyncio.create_task(feed.run())
    try:
        yield heard
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


@asynccontextmanager
async def answering(answer):
    """Every service's URL, at a server that gives `answer(path)`: JSON, or a whole response."""

    async def handle(request):
        found = answer(request.path)
        return found if isinstance(found, web.Response) else web.json_response(found)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", handle)
    async with TestServer(app) as server:
        yield dict.fromkeys(MarketSettings.model_fields, str(server.make_url("")))
