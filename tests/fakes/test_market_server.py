import gzip
import json
import subprocess
from base64 import b64decode

import aiohttp
import pytest

from dexterm_fakes.market import FakeMarket, Quirks, simulate

PUMP = "6EF8rrecthR5Dkzon8Nwu78hRvfCKubJ14M5uBEwF6P"
HEADER = '{"format": "dexterm.tape/1"}'
LINES = list(simulate(1, 5))


async def logged(url, count):
    """The first events of successful transactions."""
    events = []
    async with aiohttp.ClientSession() as http, http.ws_connect(url) as socket:
        await socket.send_json({"id": 4, "method": "logsSubscribe", "params": [{"mentions": [PUMP]}]})
        assert (await socket.receive_json(timeout=10))["id"] == 4
        while len(events) < count:
            value = (await socket.receive_json(timeout=10))["params"]["result"]["value"]
            data = [line.split()[2] for line in value["logs"] if line.startswith("Program data:")]
            events += [] if value["err"] else map(b64decode, data)
    return events


async def test_a_gzipped_tape_plays_in_a_real_layout_without_its_other_lines(tmp_path):
    tape = tmp_path / "run.tape.gz"
    lines = [HEADER, '{"kind": "fill", "t": 0}', *map(json.dumps, LINES)]
    tape.write_bytes(gzip.compress("\n".join(lines).encode()))
    with FakeMarket(tape, speed=1_000, noise=0) as market:
        create, buy = await logged(market.urls["rpc_url"], 2)
    assert (create[:8].hex(), buy[:8].hex(), len(buy)) == ("1b72a94ddeeb6376", "bddb7fd34ee661ee", 358)
    assert int.from_bytes(buy[97:105], "little") == LINES[1]["sol"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not a tape"),
        (HEADER + '\n{"kind": "Trade"}', "line 2: kind"),
        ("a,b\n1,2", "line 1"),
        (HEADER + '\n{"kind": "trade", "t": 1}', "line 2: mint"),
    ],
)
def test_a_bad_tape_is_refused_before_it_plays(tmp_path, text, words):
    (tmp_path / "bad.tape").write_text(text)
    with pytest.raises(ValueError, match=words):
        FakeMarket(tmp_path / "bad.tape")


async def test_unknown_routes_and_methods_are_refused():
    with FakeMarket() as market:
        async with aiohttp.ClientSession(market.url) as http:
            assert (await http.get("/dexscreener/latest/nothing")).status == 404
            answer = await http.post("/rpc", json={"id": 1, "method": "sendTransaction", "params": []})
            assert (await answer.json())["error"]["code"] == -32601


async def test_the_node_limits_its_calls_and_the_accounts_in_one():
    with FakeMarket(quirks=Quirks(calls_in_10_s=2), speed=0.01) as market:
        async with aiohttp.ClientSession(market.url) as http:

            async def read(count):
                params = [[PUMP] * count, {"encoding": "base64"}]
                return await http.post("/rpc", json={"method": "getMultipleAccounts", "params": params})

            assert (await (await read(100)).json())["result"]["value"] == [None] * 100
            assert (await (await read(101)).json())["error"]["code"] == -32602
            assert (await read(1)).status == 429


@pytest.mark.lengthy
async def test_the_command_prints_its_url_then_a_config_that_works():
    command = ["dexterm-fakes", "market", "--seed", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:  # noqa: ASYNC220
        try:
            url, *config = (process.stdout.readline() for _ in range(9))
            urls = json.loads("".join(config))["market"]
            [create] = await logged(urls["rpc_url"], 1)
        finally:
            process.terminate()
    assert (urls["rugcheck_url"], process.returncode) == (f"{url.strip()}/rugcheck", 0)
    assert LINES[0]["name"].encode() in create
