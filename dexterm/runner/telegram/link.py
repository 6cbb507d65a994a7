"""telegram.json: the bot's token, and the one account that the bot listens to."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, field_validator

from dexterm.core.strategy import Closed
from dexterm.errors import DextermError
from dexterm.home import folder, home, write_private
from dexterm.home.ai import is_here
from dexterm.home.documents import load

TELEGRAM_API = "https://api.telegram.org"
TOKEN = r"^[0-9]{1,20}:[A-Za-z0-9_-]{20,100}$"


class BotAccount(Closed):
    model_config = ConfigDict(hide_input_in_errors=True)

    token: Annotated[str, Field(pattern=TOKEN, repr=False)]
    api_url: str = TELEGRAM_API
    bot: Annotated[str, Field(pattern=r"^\w{0,64}$")] = ""
    account: int | None = None
    account_name: str = ""

    @field_validator("api_url")
    @classmethod
    def _hides_the_token(cls, url: str) -> str:
        parts = urlsplit(url := url.strip())  # reading `port` checks its range
        local = parts.scheme == "http" and is_here(url)
        if not (local or (parts.scheme == "https" and parts.hostname)) or parts.port == 0:
            raise ValueError("must be https://HOST, or http:// on this machine, as the token is sent to it")
        return url.rstrip("/")


def link_file() -> Path:
    return home() / "telegram.json"


def load_link() -> BotAccount | None:
    try:
        return load(BotAccount, link_file())
    except FileNotFoundError:
        return None


def require_link() -> BotAccount:
    if link := load_link():
        return link
    raise DextermError("No Telegram bot is set up.", "Set one up:  dexterm telegram setup")


def paired_link() -> BotAccount | None:
    link = load_link()
    return link if link and link.account is not None else None


def save_link(link: BotAccount) -> None:
    folder()
    write_private(link_file(), link.model_dump_json(indent=2) + "\n")
