"""Where the market's services are: the `market` section of config.json."""

from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, ValidationInfo, field_validator

from dexterm.core.strategy import Closed


class MarketSettings(Closed):
    # A provider's RPC URL carries its key, so neither a repr nor an error may quote it.
    model_config = ConfigDict(hide_input_in_errors=True)

    rpc_url: str = Field("wss://api.mainnet-beta.solana.com", repr=False)
    dexscreener_url: str = "https://api.dexscreener.com"
    geckoterminal_url: str = "https://api.geckoterminal.com"
    rugcheck_url: str = "https://api.rugcheck.xyz"

    @field_validator("*")
    @classmethod
    def _is_url(cls, url: str, field: ValidationInfo) -> str:
        is_rpc = field.field_name == "rpc_url"
        schemes = ("wss", "ws", "https", "http") if is_rpc else ("https", "http")
        url = url.strip()
        try:
            parts = urlsplit(url)
            usable = parts.scheme in schemes and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or " " in url or not (url.isascii() and url.isprintable()):
            raise ValueError(f"must be a URL such as {schemes[0]}://HOST")
        return url if is_rpc else url.rstrip("/")

    def rpc_as(self, protocol: str) -> str:
        """Providers serve `ws` and `http` at one address, so either form of the setting gives both."""
        parts = urlsplit(self.rpc_url)
        return parts._replace(scheme=protocol + ("s" if parts.scheme in ("wss", "https") else "")).geturl()
