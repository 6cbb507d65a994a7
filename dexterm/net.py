"""What every HTTP client here shares: bounded downloads, certificates, and a way round proxies."""

from collections.abc import AsyncIterator, Mapping
from functools import cache
from ssl import PROTOCOL_TLS_CLIENT, SSLContext
from urllib.parse import urlsplit

import httpx
from httpx import Response


async def chunks_within(response: Response, max_bytes: int, too_large: Exception) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.aiter_bytes():
        if (size := size + len(chunk)) > max_bytes:
            raise too_large
        yield chunk


async def body_within(response: Response, max_bytes: int, too_large: Exception) -> bytes:
    return b"".join([chunk async for chunk in chunks_within(response, max_bytes, too_large)])


@cache
def trusted() -> SSLContext:
    """Loaded once a process, since loading holds the event loop up, exits and all."""
    return httpx.create_ssl_context(trust_env=False)


@cache
def trusting_nobody() -> SSLContext:
    """For plain HTTP, where httpx would still make a context of its own for each client."""
    return SSLContext(PROTOCOL_TLS_CLIENT)


def bypassing_proxies(url: str, env: Mapping[str, str]) -> dict[str, str]:
    """The variables that add this server to the hosts which `env` already reaches directly."""
    exempt = env.get("no_proxy") or env.get("NO_PROXY")
    # A star means every host only when it stands alone.
    hosts = "*" if exempt == "*" else ",".join(filter(None, [urlsplit(url).hostname, exempt]))
    return dict.fromkeys(("NO_PROXY", "no_proxy"), hosts)
