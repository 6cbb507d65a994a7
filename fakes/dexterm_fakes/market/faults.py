"""What a fake service can be told to do wrong."""

import asyncio
from math import inf
from typing import Literal, get_args

from aiohttp import web

Service = Literal["stream", "rpc", "dexscreener", "geckoterminal", "rugcheck"]
Fault = Literal["drop", "refuse", "stall", "429", "garbage", "huge", "absurd"]

GARBAGE = "<html>502 Bad Gateway"
HUGE_BYTES = 9 * 2**20


class Faults:
    def __init__(self) -> None:
        self._set: dict[str, tuple[Fault, float]] = {}
        self._changed = asyncio.Event()

    def add(self, service: Service, fault: Fault, times: int | None) -> None:
        if service not in get_args(Service) or fault not in get_args(Fault):
            raise ValueError(f"A fault is one of {get_args(Fault)}, in one of {get_args(Service)}.")
        if fault == "absurd" and service != "dexscreener":
            raise ValueError("Only dexscreener gives absurd quotes.")
        self._set[service] = fault, inf if times is None else times

    def heal(self, service: Service | None) -> None:
        self._set = {name: fault for name, fault in self._set.items() if service not in (name, None)}
        self._changed.set()
        self._changed = asyncio.Event()

    def has(self, service: str, fault: Fault) -> bool:
        found, times = self._set.get(service, (None, 0))
        return found == fault and times > 0

    def spend(self, service: str, fault: Fault) -> bool:
        if active := self.has(service, fault):
            self._set[service] = fault, self._set[service][1] - 1
        return active

    async def spoil(self, service: str, request: web.Request) -> web.Response | None:
        """The wrong answer to a request, if one is due. A stalled request goes on once healed."""
        if self.spend(service, "stall"):
            await self._changed.wait()
        if self.spend(service, "drop") and request.transport:
            request.transport.abort()
            return web.Response()
        if self.spend(service, "refuse"):
            return web.Response(status=503, text=f"Cannot serve {request.url}")
        if self.spend(service, "429"):
            return web.Response(status=429, text="Too many requests", headers={"Retry-After": "1"})
        if self.spend(service, "garbage"):
            return web.Response(text=GARBAGE)
        if self.spend(service, "huge"):
            return web.Response(text="[" + " " * HUGE_BYTES + "]")
        return None
