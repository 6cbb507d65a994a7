"""An owner, ready to use.

async with hosting(live_owner(resident=True)) as host:      # the stored book; BookBusy if it has an owner
async with hosting(recorded_owner(market)) as host:         # a fresh book on a recording, in real time
    client = host.client()
    await client.start("scalp")
"""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from dexterm.core.state import Rules
from dexterm.engines.session import Session
from dexterm.home.config import load_config
from dexterm.runner.client import Client
from dexterm.runner.driver import VENUES
from dexterm.runner.messages import Caller
from dexterm.runner.owner import Owner
from dexterm.runner.service import CallHandler
from dexterm.runner.sources import Emit, Feed, Playback
from dexterm.runner.telegram.attend import attending
from dexterm.runner.wire import serving
from dexterm.tape.market import Market


class Hosting:
    def __init__(self, owner: Owner) -> None:
        self.owner, self.service = owner, CallHandler(owner)

    def client(self, by: Caller = "user") -> Client:
        return Client(self.service.exchange, by)


@asynccontextmanager
async def hosting(owner: Owner) -> AsyncIterator[Hosting]:
    """Run an owner. If its book is the stored one, serve its socket and Telegram too."""
    host = Hosting(owner)
    async with owner, AsyncExitStack() as stack:
        if owner.stored:
            await stack.enter_async_context(serving(host.service.exchange, owner.news.complain))
            await stack.enter_async_context(attending(host.client(), owner.news.notify))
        try:
            yield host
        finally:
            await owner.close()  # while callers can still hear of it, and before the lock is let go


def live_owner(
    rules: Rules | None = None,
    session: Session | None = None,
    *,
    resident: bool = False,
    out: Path | None = None,
) -> Owner:
    """A run seeks coins only where its strategy trades. An idle owner seeks them everywhere."""
    settings = load_config().market

    def source(emit: Emit) -> Feed:
        from dexterm.market.feed import MarketFeed

        if rules is None:
            feed = MarketFeed(settings, emit)
        else:
            entry = rules.strategy.entry
            venues = VENUES if entry.venue == "any" or session is None else (entry.venue,)
            feed = MarketFeed(settings, emit, venues, entry.window_s)
        owner.news.notify(feed.bandwidth_notice)
        return feed

    owner = Owner(source, rules, session, resident=resident, out=out)
    return owner


def recorded_owner(
    market: Market, rules: Rules | None = None, session: Session | None = None, *, out: Path | None = None
) -> Owner:
    source = partial(Playback, market.events())
    return Owner(source, rules, session, stored=False, resident=True, out=out, about=market.about)
