"""`dexterm tape import` on real files, and on a simulated table of any length.

    python -m tests.benchmarks.bench_import [FILE...] [--rows 30000000] [--beside OTHER_DEXTERM]

The simulated table has sides, wallets, signatures and exact reserves. Its coins overlap in time, and it is
saved coin by coin, newest trade first, so every row has to be sorted and chained.
"""

import argparse
import os
import resource
import sys
import tempfile
from pathlib import Path
from random import Random

from based58 import b58encode

from tests.benchmarks.commands import measure

TRADES_A_COIN = 200
HEADER = "time,mint,signature,wallet,side,sol_amount,token_amount,sol_reserves,token_reserves\n"


def simulate(path, rows):
    random = Random(1)
    wallets = [b58encode(random.randbytes(32)).decode() for _ in range(100_000)]
    with path.open("w") as file:
        file.write(HEADER)
        for coin in range(rows // TRADES_A_COIN):
            mint = b58encode(random.randbytes(32)).decode()
            file.writelines(reversed(list(trades(mint, 1_757_000_000 + 3 * coin, wallets, random))))


def trades(mint, born_s, wallets, random):
    sol, tokens, held = 30 * 10**9, 1_073 * 10**12, []
    for number in range(TRADES_A_COIN):
        if held and random.random() < 0.4:
            side, (wallet, units) = "sell", held.pop(0)
            paid = units * sol // (tokens + units)
            sol, tokens = sol - paid, tokens + units
        else:
            side, wallet, units = "buy", random.choice(wallets), 10**11 + random.getrandbits(42)
            paid = units * sol // (tokens - units) + 1
            sol, tokens = sol + paid, tokens - units
            held.append((wallet, units))
        yield f"{born_s + number // 2},{mint},{mint}{number},{wallet},{side},{paid},{units},{sol},{tokens}\n"


def report(program, file, folder, repeats):
    out = folder / "market.tape"
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    timing = measure(
        [str(program), "tape", "import", str(file), "--out", str(out)],
        repeats,
        lambda: out.unlink(missing_ok=True),
        env={"PATH": os.defpath, "HOME": str(folder), "TMPDIR": str(folder)},
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / repeats
    print(f"{file.name}, {program}: {timing}; {cpu_s:.1f} CPU seconds", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--beside", type=Path, help="another build's dexterm program")
    parser.add_argument("--repeats", type=int, default=3)
    arguments, program = parser.parse_args(), Path(sys.executable).with_name("dexterm")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file in arguments.files:
            for each in filter(None, (program, arguments.beside)):
                report(each, file, folder, arguments.repeats)
        if arguments.rows:
            simulate(folder / "simulated.csv", arguments.rows)
            report(program, folder / "simulated.csv", folder, 1)


if __name__ == "__main__":
    main()
