"""The app's first frame and its answer to a key, on a simulated market of 5,000 coins.

    python -m tests.benchmarks.bench_tui [--coins 5000] [--trades-per-s 500] [--size 160x48]

It runs the real command on a pseudo-terminal, as the book's owner, so the core shares its one thread. A key's
time runs from writing it to reading its effect; the terminal's own drawing is not counted. On Linux the
processor time that the app used meanwhile is given too, which a busy machine distorts less.
"""

import argparse
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median

from based58 import b58encode

from dexterm.core.events import Listing, Trade
from dexterm.core.firewall import Untrusted
from dexterm.tape.format import Header
from dexterm.tape.write import write_tape
from tests.scripted import CURVE, NOON, SOL

MARKET_S = 120


def market(coins, trades_per_s):
    """Every coin opens at once. Then a few get most of the trades, as on the real feed."""
    random = Random(1)
    mints, wallets = ([b58encode(random.randbytes(32)).decode() for _ in range(n)] for n in (coins, 2_000))
    reserves = dict.fromkeys(mints, 30 * SOL)

    def buy(t, mint):
        before, paid = reserves[mint], random.randrange(SOL // 1000, SOL // 50)
        after = reserves[mint] = before + paid
        units = CURVE // before - CURVE // after
        return Trade(t, mint, after, CURVE // after, "buy", paid, units, random.choice(wallets))

    for number, mint in enumerate(mints):
        yield Listing(
            NOON, mint, Untrusted(f"Simulated coin {number}"), Untrusted(f"SIM{number}"), launch=True
        )
        yield buy(NOON, mint)
    for number in range(MARKET_S * trades_per_s):
        yield buy(NOON + number * 1000 // trades_per_s, mints[int(coins * random.random() ** 4)])


class Terminal:
    def __init__(self, side, pid):
        self._side, self._pid = side, pid

    def processor_s(self):
        stats = Path(f"/proc/{self._pid}/schedstat")
        return int(stats.read_text().split()[0]) / 1e9 if stats.exists() else 0

    def until(self, pattern, keys=b"", within_s=30):
        """Seconds from sending the keys until the pattern is drawn."""
        began, seen = time.perf_counter(), b""
        os.write(self._side, keys)
        while not re.search(pattern.encode(), seen):
            if time.perf_counter() - began > within_s:
                raise TimeoutError(f"the app never drew {pattern!r}")
            if select.select([self._side], [], [], 1)[0]:
                seen = seen[-4_000:] + os.read(self._side, 2**20)
        return time.perf_counter() - began

    def rest(self, seconds):
        until = time.perf_counter() + seconds
        while (left := until - time.perf_counter()) > 0:
            if select.select([self._side], [], [], left)[0]:
                os.read(self._side, 2**20)


@contextmanager
def running(tape, columns, rows):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
    variables = {
        "HOME": str(tape.parent),
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "LANG": "C.UTF-8",
    }
    variables["PYTHONPYCACHEPREFIX"] = str(tape.parent / "bytecode")
    command = [sys.executable, "-m", "dexterm", "--market", str(tape)]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=variables) as process:
        try:
            yield Terminal(ours, process.pid)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def presses():
    """A kind of key, the key, and what shows that it took effect."""
    for step in range(1, 6):
        yield "move", b"j", rf"\x1b\[{4 + step};\d+H[^H\n]*▌"
    for column in ("↓HOLD", "↓TOP10", "↓BUYS", "↓AUTHORITIES"):
        yield "sort", b"o", column
    yield "sort", b"O", "↑AUTHORITIES"
    for column in ("↑AGE", "↓POOL", "↓TREND", "↓TX/M"):
        yield "change list", b"l", column
    yield "filter", b"/", "a symbol"
    yield "filter", b"1", r"\d match"
    yield None, b"\x1b", "listed"
    yield "open a dialog", b"b", "Amount"
    yield None, b"\x1b", "trending"
    yield "open a coin", b"\r", "HOLDERS"
    yield "change screen", b"2", "POSITIONS"
    yield "change screen", b"3", "CAPS USED"
    yield "change screen", b"1", "HOLDERS"
    yield None, b"\x1b", "trending"  # a terminal program must wait to tell Escape from a sequence


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coins", type=int, default=5_000)
    parser.add_argument("--trades-per-s", type=int, default=300, help="the real feed has about 29")
    parser.add_argument("--size", default="160x48")
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=12, help="of every kind of key")
    options, random = parser.parse_args(), Random(1)
    size, times = [int(each) for each in options.size.split("x")], defaultdict(list)
    used = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        tape = Path(folder) / "market.tape"
        write_tape(
            tape, Header(holds="market", about="Simulated."), market(options.coins, options.trades_per_s)
        )
        with running(tape, *size) as terminal:  # compiles the bytecode, as an installer would have
            terminal.until("listed")
        for _ in range(options.starts):
            began = time.perf_counter()
            with running(tape, *size) as terminal:
                for name, pattern in (("first frame", "help"), ("first coins", r"SIM\d")):
                    terminal.until(pattern)
                    times[name].append(time.perf_counter() - began)
        with running(tape, *size) as terminal:
            terminal.until(f"{options.coins:,} listed")
            for _ in range(options.rounds):
                for kind, key, effect in presses():
                    terminal.rest(random.uniform(0.1, 0.3))
                    before_s = terminal.processor_s()
                    took = terminal.until(effect, key)
                    used_s = terminal.processor_s() - before_s
                    for name in ("any key", kind) if kind else ():
                        times[name].append(took)
                        used[name].append(used_s)
    print(f"{options.coins:,} coins, {options.trades_per_s:,} trades a second, {options.size}; milliseconds")
    print(f"{'':14}{'count':>6}{'median':>8}{'p95':>6}{'worst':>7}{'processor: median':>20}{'worst':>7}")
    for name, took in times.items():
        ms = sorted(1000 * each for each in took)
        processor = f"{1000 * median(used[name]):20.0f}{1000 * max(used[name]):7.0f}" if name in used else ""
        print(f"{name:14}{len(ms):6}{median(ms):8.0f}{ms[len(ms) * 95 // 100]:6.0f}{ms[-1]:7.0f}{processor}")


if __name__ == "__main__":
    main()
