"""Plant a fault in the clamp, record a long simulated run, and time its shrinking."""

import tempfile
import time
from pathlib import Path

import pytest

from dexterm.cli.main import run
from tests.simulation.faults import clamp_forgets_the_trade_cap
from tests.simulation.long_run import write_long_run

EVENTS = 100_000


def main():
    with tempfile.TemporaryDirectory() as folder:
        long, small = Path(folder, "long.tape"), Path(folder, "small.tape")
        with pytest.MonkeyPatch.context() as planted:
            clamp_forgets_the_trade_cap(planted)
            write_long_run(long, EVENTS)
            started = time.perf_counter()
            run(["tape", "shrink", str(long), "--keep", "broken", "--out", str(small)])
            print(f"Shrinking took {time.perf_counter() - started:.1f} s.\n\nWith the fault:")
            run(["replay", str(small)])
        print("\nWithout it:")
        run(["replay", str(small)])


if __name__ == "__main__":
    main()
