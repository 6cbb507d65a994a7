"""dexterm telegram setup | pair | status | revoke"""

import asyncio
import re
import sys
from getpass import getpass

from dexterm.cli.output.screen import AsJson, say, say_json, say_pairs
from dexterm.errors import DextermError
from dexterm.home.documents import check
from dexterm.runner.telegram import pairing
from dexterm.runner.telegram.api import TelegramError
from dexterm.runner.telegram.link import (
    TELEGRAM_API,
    TOKEN,
    BotAccount,
    link_file,
    load_link,
    require_link,
    save_link,
)

MAX_PASTED_BYTES = 1_000


def _read_token() -> str:
    """Never an argument, which the shell's history and `ps` would show."""
    if not sys.stdin.isatty():
        return sys.stdin.buffer.readline(MAX_PASTED_BYTES).decode("utf-8-sig", "replace").strip()
    say("In Telegram, send /newbot to @BotFather, and paste the token that it gives you.")
    try:
        return getpass("Token (hidden): ").strip()
    except (EOFError, KeyboardInterrupt):
        raise DextermError("No token was given, so nothing changed.") from None


def setup(*, api_url: str = TELEGRAM_API) -> None:
    """Give dexterm your bot's token, typed or on standard input. Any earlier pairing ends.

    Parameters
    ----------
    api_url
        A Bot API server of your own.
    """
    if not re.fullmatch(TOKEN, token := _read_token()):
        fix = "A token is digits, a colon and about 35 characters. Paste it alone, with no quotes."
        raise DextermError("That is not a bot token.", fix)
    link = asyncio.run(
        pairing.introduce(check(BotAccount, {"token": token, "api_url": api_url}, "--api-url"))
    )
    save_link(link)
    say(f"✓ The bot @{link.bot} is set up.", "green")
    say("  Now pair your account:  dexterm telegram pair")


def pair() -> None:
    """Pair the Telegram account that sends the bot a one-time code."""
    link, code = require_link(), pairing.new_code()
    if link.account is not None:
        fix = "To pair another account, set the bot up again:  dexterm telegram setup"
        raise DextermError(f"{link.account_name or link.account} is paired already.", fix)
    say(f"Open https://t.me/{link.bot}?start={code} and press Start,")
    say(f"or send @{link.bot} this code within {pairing.PAIRING_S // 60} minutes:  {code}")
    sys.stdout.flush()
    try:
        link = asyncio.run(pairing.pair(link, code))
    except KeyboardInterrupt:
        raise DextermError("Pairing was stopped.") from None
    say(f"✓ Paired with {link.account_name} (account {link.account}).", "green")


def status(*, as_json: AsJson = False) -> int:
    """Show the bot and the paired account, and check the token."""
    link, problem = load_link(), None
    if link:
        try:
            asyncio.run(pairing.introduce(link))
        except TelegramError as error:
            problem = f"{error.cause} {error.fix}".strip()
    if as_json:
        known = link.model_dump(exclude={"token"}) if link else {"bot": None, "account": None}
        say_json(known | {"problem": problem})
    elif link is None:
        say("No Telegram bot is set up. Set one up:  dexterm telegram setup")
    else:
        account = f"{link.account_name} ({link.account})" if link.account else "none:  dexterm telegram pair"
        say_pairs([("bot", f"@{link.bot}"), ("account", account), ("token", problem or "accepted")])
    return 1 if problem else 0


def revoke() -> None:
    """Forget the bot and the account. A running runner stops listening to them at once."""
    link_file().unlink(missing_ok=True)
    say("✓ dexterm has forgotten the bot and the account.", "green")
    say("  To void the token itself, send /revoke to @BotFather.")
