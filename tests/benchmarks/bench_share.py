"""dexterm's own share of a decision: from a candidate to its order, beside the bare request or bare CLI.

python -m tests.benchmarks.bench_share
"""

import asyncio
import subprocess
import time
from http.client import HTTPConnection
from statistics import median, quantiles

from dexterm.core.events import Reply
from dexterm.core.prompts import Cards
from dexterm.core.records import Clamp
from dexterm.measure.parity.fakes import stand_ins
from dexterm.runner.turn import hear_out, take_turn
from tests.scripted import quote, run

REPEATS = 60


def bare_request(stand_in):
    request, link = stand_in.fake.requests[-1], HTTPConnection(stand_in.fake.url.removeprefix("http://"))

    def send():
        link.request("POST", "/api/chat", request.body, {"Content-Type": "application/json"})
        assert b'"done":true' in link.getresponse().read()

    return send


def bare_program(stand_in):
    request = stand_in.shim.requests[-1]
    command = [stand_in.shim.path, *request.argv]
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
        send = (bare_request if name == "ollama" else bare_program)(stand_in)
        for _ in range(REPEATS):
            ours.append(await decide(session, sample.header))
            started = time.perf_counter()
            send()
            bare.append(time.perf_counter() - started)
    print(
        f"{name}: dexterm {spread(ours)}, bare {spread(bare)}: {(median(ours) - median(bare)) * 1000:+.1f} ms"
    )


if __name__ == "__main__":
    with stand_ins() as every:
        for each in every.items():
            asyncio.run(compare(*each))
