"""What the benchmarks on a real model share: a server, a home that points at it, and a stopwatch."""

import os
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from dexterm.home.ai import change_settings
from tests.conformance.real import Programs, private_ollama

CTX = 4_096


def add_model_options(parser, default):
    parser.add_argument("--model", default=default)
    parser.add_argument("--host", help="default: a private server from DEXTERM_LIVE_PROGRAMS")


@contextmanager
def real_model(arguments):
    """Gives the server's address, and a scratch folder."""
    with ExitStack() as stack:
        url = arguments.host or stack.enter_context(private_ollama(Programs.installed()))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["DEXTERM_HOME"] = str(folder / "home")
        change_settings(engine="ollama", host=url, model=arguments.model, restrictions="paper", ctx=CTX)
        yield url, folder


async def timed(ask, some, before_each=None):
    results = []
    for each in some:
        if before_each:
            await before_each()
        started = time.perf_counter()
        try:
            answer = await ask(each)
        except (ValueError, KeyError):
            answer = "invalid"
        results.append((time.perf_counter() - started, answer))
    return results


def report(arm, results):
    """Prints the times in all and by answer, and gives their median."""
    seconds, by_answer = sorted(each for each, _ in results), defaultdict(list)
    for each, answer in results:
        by_answer[answer].append(each)
    parts = [f"{len(times)} {answer} {median(times):.2f} s" for answer, times in sorted(by_answer.items())]
    spread = f"{seconds[0]:.2f} to {seconds[-1]:.2f}"
    print(f"{arm:8} median {median(seconds):.2f} s ({spread}); {', '.join(parts)}")
    return median(seconds)
