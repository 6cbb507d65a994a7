"""The look-up services' routes. Each service is under a path of its own name."""

from collections.abc import Callable
from itertools import islice
from time import monotonic

from aiohttp import web
from aiohttp.typedefs import Handler

from dexterm_fakes.market import answers
from dexterm_fakes.market.ledger import Coin, Ledger

PAGE = 20
MAX_MINTS = 30
_SPANS_S = {
    "minute": {"1": 60, "5": 300, "15": 900},
    "hour": {"1": 3_600, "4": 14_400, "12": 43_200},
    "day": {"1": 86_400},
}


def _gecko_error(status: int, title: str) -> web.Response:
    return web.json_response({"errors": [{"status": str(status), "title": title}]}, status=status)


class Routes:
    """`inflation` gives the factor by which the answer being made overstates prices."""

    def __init__(self, ledger: Ledger, inflation: Callable[[], int], cached_s: float) -> None:
        self._coins, self._inflation = ledger.coins, inflation
        self._cached_s = cached_s

    def table(self) -> list[web.RouteDef]:
        gecko = "/geckoterminal/api/v2/networks/solana"
        handlers: dict[str, Handler] = {
            "/dexscreener/tokens/v1/solana/{mints}": self._pairs,
            "/dexscreener/token-pairs/v1/solana/{mints}": self._pairs,
            "/dexscreener/latest/dex/search": self._search,
            "/dexscreener/token-profiles/latest/v1": self._profiles,
            "/dexscreener/token-boosts/{order:latest|top}/v1": self._profiles,
            gecko + "/{order:new|trending}_pools": self._pools,
            gecko + "/pools/{pool}/ohlcv/{period:minute|hour|day}": self._candles,
            gecko + "/pools/{pool}/trades": self._swaps,
            "/rugcheck/v1/tokens/{mint}/report{summary:(/summary)?}": self._report,
        }
        return [web.get(path, handler) for path, handler in handlers.items()]

    def _traded(self) -> list[Coin]:
        """The most recently active first."""
        return [coin for coin in reversed(self._coins.values()) if coin.marks]

    def _in_pool(self, request: web.Request) -> Coin | None:
        return next((coin for coin in self._traded() if coin.pool == request.match_info["pool"]), None)

    async def _pairs(self, request: web.Request) -> web.Response:
        mints = request.match_info["mints"].split(",")
        if len(mints) > MAX_MINTS:
            raise web.HTTPBadRequest
        coins = [coin for mint in mints if (coin := self._coins.get(mint)) and coin.marks]
        inflation = self._inflation()
        return web.json_response([self._pair(coin, inflation) for coin in coins])

    def _pair(self, coin: Coin, inflation: int) -> answers.Json:
        if monotonic() >= coin.cached_until:
            coin.cached, coin.cached_until = answers.pair(coin, inflation), monotonic() + self._cached_s
        return coin.cached

    async def _search(self, request: web.Request) -> web.Response:
        words = request.query.get("q", "").lower()
        found = (coin for coin in self._traded() if words in f"{coin.name} {coin.symbol} {coin.mint}".lower())
        pairs = [answers.pair(coin) for coin in islice(found, MAX_MINTS)]
        return web.json_response({"schemaVersion": "1.0.0", "pairs": pairs or None})

    async def _profiles(self, request: web.Request) -> web.Response:
        return web.json_response([answers.profile(coin) for coin in self._traded()[:MAX_MINTS]])

    async def _pools(self, request: web.Request) -> web.Response:
        coins = self._traded()
        if request.match_info["order"] == "new":
            coins.sort(key=lambda coin: -(coin.pooled_s or coin.born_s))
        else:
            coins = [coin for coin in coins if coin.pooled_s]
        return web.json_response({"data": [answers.pool(coin) for coin in coins[:PAGE]]})

    async def _candles(self, request: web.Request) -> web.Response:
        spans = _SPANS_S[request.match_info["period"]]
        span_s, limit = spans.get(request.query.get("aggregate", "1")), request.query.get("limit", "100")
        if span_s is None:
            return _gecko_error(400, f"Invalid aggregate. Allowed values: {', '.join(spans)}")
        if not limit.isdecimal() or int(limit) > 1_000:
            return _gecko_error(400, "Invalid limit")
        if coin := self._in_pool(request):
            return web.json_response(answers.candles(coin, span_s, int(limit)))
        return _gecko_error(404, "Not Found")

    async def _swaps(self, request: web.Request) -> web.Response:
        if coin := self._in_pool(request):
            return web.json_response(
                {"data": [answers.swap(mark) for mark in reversed(coin.marks) if mark.side]}
            )
        return _gecko_error(404, "Not Found")

    async def _report(self, request: web.Request) -> web.Response:
        coin = self._coins.get(request.match_info["mint"])
        if coin is None or not coin.marks:
            return web.json_response({"error": "not found"}, status=400)
        return web.json_response((answers.summary if request.match_info["summary"] else answers.report)(coin))
