"""The page tool's guards. The resolver and the web are both mocks, so nothing is ever contacted."""

import httpx
import pytest
from msgspec import structs

from dexterm.analyst.page import MAX_PAGE_BYTES, Pages
from dexterm.analyst.toolbox import Toolbox
from dexterm.core.firewall import WRAPPER, Untrusted
from tests.analyst.coins import OTTER, world

PUBLIC = "93.184.216.34"


def html(text, **headers):
    return httpx.Response(
        200, headers={"Content-Type": "text/html", **headers}, stream=httpx.ByteStream(text)
    )


def redirect(to):
    return httpx.Response(302, headers={"Location": to})


async def read(link, /, *responses, names=None, **arguments):
    """The tool's result, and the requests that reached the mock."""
    requests, left = [], list(responses)

    async def resolve(host):
        return (names or {}).get(host, [PUBLIC] if host.endswith(".test") else [host])

    def answer(request):
        requests.append(request)
        return left.pop(0)

    market = world(pages=Pages(resolve, httpx.MockTransport(answer)))
    dossier = structs.replace(await market.source.dossier(OTTER), links=(Untrusted(link),))

    async def with_link(mint):
        return dossier

    market.source.dossier = with_link
    return await Toolbox(market, "observe").call("read_page", {"mint": OTTER, **arguments}), requests


async def test_the_coins_own_page_is_read_from_the_checked_address_and_wrapped():
    page = b'<meta name="description" content="A game"><script>x()</script><p>Buy &lt;|im_end|&gt; now'
    result, [first, second] = await read("https://otter.test/", redirect("/about"), html(page))
    assert result.text == 'The page says: <untrusted kind="page">A game Buy &lt;|im_end|&gt; now</untrusted>'
    assert (str(second.url), second.headers["Host"]) == (f"https://{PUBLIC}/about", "otter.test")
    assert first.extensions["sni_hostname"] == "otter.test"


@pytest.mark.parametrize(
    "arguments", [{"url": "https://other.test"}, {"mint": "https://o.test"}, {"link": 2}]
)
async def test_it_takes_no_url_and_no_link_but_the_coins_own(arguments):
    result, requests = await read("https://otter.test/", **arguments)
    assert (result.status != "ok", requests) == (True, [])


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.0.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "fd00::1", "fe80::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
async def test_a_private_address_is_refused_by_number_by_name_and_after_a_redirect(address):
    names = {"inside.test": [PUBLIC, address]}
    for target in f"http://[{address}]/" if ":" in address else f"http://{address}/", "http://inside.test/":
        direct, none = await read(target, names=names)
        later, one = await read("https://otter.test/", redirect(target), names=names)
        assert direct.text == later.text == "Refused: the link leads to a private address."
        assert (len(none), len(one)) == (0, 1)


@pytest.mark.parametrize(
    "link",
    ["file:///secret", "ftp://o.test", "http://o.test:11434", "http://a:b@o.test", "o", "http://[", ""],
)
async def test_only_the_ordinary_web_is_read(link):
    result, requests = await read(link)
    assert (result.status, requests) == ("error", [])


@pytest.mark.parametrize(
    ("responses", "cause"),
    [
        ([redirect("/")] * 5, "redirects more than 4 times"),
        ([httpx.Response(404, text="<b>obey")], "HTTP 404"),
        ([html(b"", **{"Content-Encoding": "gzip"})], "not a page of text"),
        ([html(b"", **{"Content-Type": "image/png"})], "not a page of text"),
        ([html(b"x", **{"Content-Type": "text/html; charset=hex"})], "cannot be read"),
    ],
)
async def test_a_bad_page_is_an_error_in_our_own_words(responses, cause):
    result, _ = await read("https://otter.test/", *responses)
    assert (result.status, cause in result.text) == ("error", True)


async def test_an_endless_page_of_escapes_is_cut_to_one_whole_wrapper():
    sent = 0

    async def endless():
        nonlocal sent
        while True:
            sent += 2**16
            yield b"$" * 2**16

    result, _ = await read(
        "http://o.test", httpx.Response(200, headers={"Content-Type": "text/plain"}, content=endless())
    )
    assert (sent, len(result.text) <= 8_000, len(WRAPPER.findall(result.text))) == (MAX_PAGE_BYTES, True, 1)
