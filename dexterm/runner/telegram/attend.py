"""Keeping a bot running beside the owner for as long as an account is paired."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib import import_module

from dexterm.errors import DextermError
from dexterm.runner.client import Client
from dexterm.runner.tasks import Tasks
from dexterm.runner.telegram.link import BotAccount, paired_link

RECHECK_S = 1
FAREWELL_S = 1.5


@asynccontextmanager
async def attending(client: Client, notify: Callable[[str], None]) -> AsyncIterator[None]:
    """Pairing or revoking takes effect in a running owner. Close the owner before leaving the block."""

    def failed(failure: BaseException) -> None:
        notify(f"Telegram has stopped, on an unexpected fault: {failure!r}")

    bots, watching = Tasks(failed), Tasks(failed)

    async def start(link: BotAccount) -> None:
        # In a thread, since importing httpx would hold the exits up.
        module = await asyncio.to_thread(import_module, "dexterm.runner.telegram.bot")
        await module.Bot(link, client, notify).run()

    async def watch() -> None:
        current = None
        while True:
            link = None
            with suppress(DextermError, OSError):  # `telegram status` says what is wrong with the file
                link = paired_link()
            if link != current:
                await bots.close()
                if current := link:
                    bots.spawn(start(link))
            await asyncio.sleep(RECHECK_S)

    watching.spawn(watch())
    try:
        yield
    finally:
        await watching.close()
        await bots.close(FAREWELL_S)
