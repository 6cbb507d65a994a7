"""Finds the generated requests on which the fake differs, shrinks them, and keeps them as offline cases.

DEXTERM_LIVE_PROGRAMS=FOLDER python -m tests.conformance.generated.search SEED [COUNT]
"""

import itertools
import json
import sys
from pathlib import Path

import hypothesis

from tests.conformance.generated.asks import asks, holder, places
from tests.conformance.generated.servers import RealServer, Twin
from tests.conformance.real import Programs
from tests.conformance.table import Ask

KEPT = Path(__file__).with_name("kept.jsonl")
_BATCH = 100
_KEEP_ONE_IN = 4


def generate(seed, count):
    """That many distinct requests. Hypothesis follows an example with near copies, so most are skipped."""
    found, drawn = {}, itertools.count(1)
    quiet = {"database": None, "deadline": None, "suppress_health_check": list(hypothesis.HealthCheck)}

    @hypothesis.settings(max_examples=_BATCH, phases=[hypothesis.Phase.generate], derandomize=False, **quiet)
    @hypothesis.given(asks())
    def collect(ask):
        if next(drawn) % _KEEP_ONE_IN == 0:
            found[ask] = None

    while len(found) < count:
        hypothesis.seed(f"{seed} {next(drawn)}")(collect)()
    return list(found)[:count]


def shrink(ask, differs):
    """Drop each part of the body in turn, for as long as the servers still differ."""
    try:
        body = json.loads(ask.body)
    except (TypeError, ValueError):
        return ask
    done = 0
    while path := next(iter(list(places(body))[done:]), None):
        smaller = json.loads(json.dumps(body))
        del holder(smaller, path)[path[-1]]
        if differs(candidate := ask._replace(body=json.dumps(smaller))):
            ask, body = candidate, smaller
        else:
            done += 1
    return ask


def to_line(ask, answer):
    body = list(ask.body) if isinstance(ask.body, bytes) else ask.body
    return json.dumps({"ask": ask._replace(body=body), "answer": answer}) + "\n"


def read_cases(path):
    """Each kept request, with the real server's answer."""
    cases = {}
    for case in map(json.loads, path.read_text().splitlines()):
        method, route, body, headers = case["ask"]
        body = bytes(body) if isinstance(body, list) else body
        cases[Ask(method, route, body, tuple(map(tuple, headers)))] = tuple(case["answer"])
    return cases


def shrunk_differences(requests, real, twin):
    def differs(ask):
        return twin.difference(ask, real.answer(ask))

    return [shrink(ask, differs) for ask in requests if differs(ask)]


def main(seed, count="2000"):
    with RealServer(Programs.installed()) as real, Twin() as twin:
        differences = shrunk_differences(generate(seed, int(count)), real, twin)
        with KEPT.open("a") as kept:
            for ask in set(differences) - set(read_cases(KEPT)):
                kept.write(to_line(ask, real.answer(ask)))
    print(f"{len(differences)} of {count} requests differ. They are shrunk, and kept in {KEPT}")


if __name__ == "__main__":
    main(*sys.argv[1:])
