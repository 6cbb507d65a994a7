"""Finding out which account is the user's: the one that sends the code shown on their terminal."""

import asyncio
import secrets
from contextlib import aclosing, suppress

from dexterm.core.firewall import Untrusted
from dexterm.errors import DextermError
from dexterm.runner.telegram.api import BotApi, BotMessage, BotUser, TelegramError, inert
from dexterm.runner.telegram.link import BotAccount, save_link

PAIRING_S = 300


def new_code() -> str:
    return secrets.token_hex(8)


async def introduce(link: BotAccount) -> BotAccount:
    """Have Telegram check the token, and learn the bot's name."""
    async with BotApi(link) as api:
        bot: BotUser = await api.call("getMe", BotUser)
    return BotAccount(token=link.token, api_url=link.api_url, bot=bot.username)


async def pair(link: BotAccount, code: str) -> BotAccount:
    troubles: list[TelegramError] = []

    def note(error: TelegramError | None) -> None:
        if error and error.lasting:
            raise error
        troubles[:] = [error] if error else []

    async with BotApi(link) as api:
        try:
            async with asyncio.timeout(PAIRING_S), aclosing(api.updates(note)) as updates:
                async for update in updates:
                    if (
                        isinstance(update, BotMessage)
                        and update.author
                        and code in update.text.lower().split()
                    ):
                        account = update.author
                        break
        except TimeoutError:
            silence = DextermError("The code did not arrive in time.", "Try again:  dexterm telegram pair")
            raise (troubles[0] if troubles else silence) from None
        name = Untrusted(f"@{account.username}" if account.username else account.first_name).shown(64)
        paired = link.model_copy(update={"account": account.id, "account_name": name})
        save_link(paired)
        with suppress(TelegramError):
            await api.call("sendMessage", chat_id=account.id, **inert("Paired with dexterm."))
    return paired
