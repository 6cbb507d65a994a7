"""How well a real model answers questions and follows notes, as `dexterm eval` measures it.

    python -m tests.benchmarks.bench_reading [LABELS.csv] [--model smollm3:3b] [--cases 32] [--names 200]

Without a file of labels it uses the bundled names.
"""

import argparse

from dexterm.cli.main import run
from tests.benchmarks.real_model import add_model_options, real_model
from tests.measure.markets import coin, write_market

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="?")
    parser.add_argument("--cases", default="32")
    parser.add_argument("--names", default="200")
    add_model_options(parser, "smollm3:3b")
    given = parser.parse_args()
    with real_model(given) as (_, folder):
        market = write_market(folder / "market.tape", [coin(0, pays=True)])
        command = ["eval", "narrative", "--market", str(market), "--coins", "0", "--json"]
        command += ["--set", "decision.window_s=180", "--cases", given.cases, "--names", given.names]
        if given.labels:
            command += ["--labels", given.labels]
        raise SystemExit(run(command))
