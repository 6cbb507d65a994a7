"""Reading a page that a coin links to. A stranger chose the address, so only the public web is in reach."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from html.parser import HTMLParser
from ipaddress import IPv6Address, ip_address, ip_network

import httpx

from dexterm.core.firewall import MAX_CHARS, Untrusted
from dexterm.errors import DextermError

MAX_PAGE_BYTES = 2**19
MAX_REDIRECTS = 4
TIMEOUT_S = 12.0
_PUBLIC_V6 = ip_network("2000::/3")  # outside it lie the forms that carry an IPv4 address, NAT64 among them
_UNSEEN = ("script", "style", "svg", "template")

Resolver = Callable[[str], Awaitable[list[str]]]


class PageError(DextermError):
    """None of these quotes the address or the page."""


async def _ask_the_system(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def _is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and (
        address not in _PUBLIC_V6 or address.sixtofour or address.teredo
    ):
        return False
    return address.is_global and not address.is_multicast


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        self._unseen: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN:
            self._unseen = self._unseen or tag
        elif tag == "meta" and ("name", "description") in attrs:
            self.words += (dict(attrs).get("content") or "").split()

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unseen:
            self._unseen = None

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.words += data.split()


@dataclass(frozen=True)
class Pages:
    resolve: Resolver = _ask_the_system
    transport: httpx.AsyncBaseTransport | None = None

    async def read(self, link: Untrusted) -> Untrusted:
        try:
            async with asyncio.timeout(TIMEOUT_S):
                url = httpx.URL(link.raw.strip())
                for _ in range(MAX_REDIRECTS + 1):
                    if isinstance(found := await self._get(url), Untrusted):
                        return found
                    url = url.join(found)
        except TimeoutError:
            raise PageError(f"The page did not answer in {TIMEOUT_S:g} s.") from None
        except (httpx.InvalidURL, ValueError):
            raise PageError("The link is not a web address.") from None
        except (httpx.HTTPError, OSError):
            raise PageError("The page could not be reached.") from None
        raise PageError(f"The page redirects more than {MAX_REDIRECTS} times.")

    async def _get(self, url: httpx.URL) -> Untrusted | str:
        """The page's words, or where it redirects to."""
        if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.port is not None:
            raise PageError("Refused: only http and https links are read, on their usual ports.")
        name = url.raw_host.decode("ascii")
        addresses = await self.resolve(name)
        if not addresses or not all(map(_is_public, addresses)):
            raise PageError("Refused: the link leads to a private address.")
        # The request goes to the address that was checked, so a second answer from DNS counts for nothing.
        request = httpx.Request(
            "GET",
            url.copy_with(host=addresses[0]),
            headers={"Host": url.netloc.decode(), "User-Agent": "dexterm", "Accept-Encoding": "identity"},
            extensions={"sni_hostname": name},
        )
        async with (
            self.transport or httpx.AsyncHTTPTransport(trust_env=False) as transport,
            aclosing(await transport.handle_async_request(request)) as response,
        ):
            if response.has_redirect_location:
                return response.headers["Location"]
            return await _text(response)


async def _text(response: httpx.Response) -> Untrusted:
    if response.status_code != 200:
        raise PageError(f"The page answered HTTP {response.status_code}.")
    # A compressed body could unpack to any size.
    packed = response.headers.get("Content-Encoding", "identity") != "identity"
    if packed or not response.headers.get("Content-Type", "").lower().startswith(("text/", "application/xh")):
        raise PageError("The link is not a page of text.")
    body = b""
    async for chunk in response.aiter_bytes():
        if len(body := body + chunk) >= MAX_PAGE_BYTES:
            break
    # In a thread: a page can be written to take seconds, and the app may be minding exits.
    return await asyncio.to_thread(_words, body[:MAX_PAGE_BYTES], response.encoding or "utf-8")


def _words(body: bytes, encoding: str) -> Untrusted:
    parser = _Words()
    try:
        parser.feed(body.decode(encoding, errors="replace") + "<p>")
    except (AssertionError, LookupError, UnicodeError):  # markup or a codec that is refused
        raise PageError("The page cannot be read.") from None
    return Untrusted(" ".join(parser.words)[: MAX_CHARS["page"] + 1])
