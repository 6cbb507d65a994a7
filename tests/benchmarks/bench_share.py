"""dexterm's own share of a decision: from a candidate to its order, beside the bare request or bare CLI.

python -m tests.benchmarks.bench_share
"""

import asyncio
import os
import re
import subprocess
import tempfile
import time
from http.client import HTTPConnection
from statistics import median, quantiles

from dexterm.core.events import Reply
from dexterm.core.prompts import Cards
from dexterm.core.records import Clamp
from dexterm.measure.parity.fakes import OllamaStandIn, stand_ins
from dexterm.runner.turn import hear_out, take_turn
from tests.scripted import quote, run

REPEATS = 60


def bare_request(stand_in):
    request, link = stand_in.fake.requests[-1], HTTPConnection(stand_in.fake.url.removeprefix("http://"))

    def send():
        link.request("POST", request.path, request.body, {"Content-Type": "application/json"})
        assert re.search(rb'"done":true|\[DONE\]', link.getresponse().read())

    return send


def bare_program(stand_in):
    """dexterm has removed that turn's instructions by now, so the bare run gets a copy."""
    request, copy = stand_in.shim.requests[-1], stand_in.shim.bin_dir / "instructions.md"
    copy.write_text(request.system)
    arguments = (re.sub(r'[^"]*/instructions\.md', str(copy), each) for each in request.argv)
    command = [stand_in.shim.path, *arguments]
    return lambda: subprocess.run(
        command, input=request.stdin, env=request.env, capture_output=True, check=True
    )


async def decide(session, header):
    core, started = header.core(), time.perf_counter()
    *_, ask = core.step(quote(0, 50))
    reply, comment = await take_turn(session, ask)
    assert type(core.step(reply)[-1]) is Clamp
    seconds = time.perf_counter() - started
    if comment:
        await hear_out(comment)
    return seconds


def spread(seconds):
    low, _, high = quantiles(seconds)
    return f"{median(seconds) * 1000:.1f} ms (quartiles {low * 1000:.1f} to {high * 1000:.1f})"


async def compare(name, stand_in):
    sample = run([quote(0, 50), quote(5, 50)])
    stand_in.will_give(sample.of(Reply)[0])
    ours, bare = [], []
    async with stand_in.session(Cards(sample.header.rules().strategy).briefing()) as session:
        await decide(session, sample.header)
        send = (bare_request if isinstance(stand_in, OllamaStandIn) else bare_program)(stand_in)
        for _ in range(REPEATS):
            ours.append(await decide(session, sample.header))
            started = time.perf_counter()
            send()
            bare.append(time.perf_counter() - started)
    print(
        f"{name}: dexterm {spread(ours)}, bare {spread(bare)}: {(median(ours) - median(bare)) * 1000:+.1f} ms"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, stand_ins() as every:
        os.environ["DEXTERM_HOME"] = home  # or these turns would count against the user's caps
        for each in every.items():
            asyncio.run(compare(*each))
