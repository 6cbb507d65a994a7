"""One set of trusted certificates a process. Loading it holds the event loop up, exits and all."""

from functools import cache
from ssl import SSLContext

import httpx


@cache
def trusted() -> SSLContext:
    return httpx.create_ssl_context(trust_env=False)
