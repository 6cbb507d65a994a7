"""Timing a whole command, with its peak memory."""

import json
import subprocess
import sys
from dataclasses import dataclass
from statistics import median

# A child's peak memory starts from its parent's, so a small go-between starts the command.
GO_BETWEEN = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print([time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss])
"""


@dataclass
class Timing:
    seconds: list
    peak_mb: float

    @property
    def median_s(self):
        return median(self.seconds)

    def __str__(self):
        spread = f"{min(self.seconds):.2f} to {max(self.seconds):.2f}"
        return f"{self.median_s:.2f} s ({spread}), {self.peak_mb:.0f} MB"


def measure(command, repeats=5, before=lambda: None, **options):
    runs = []
    for _ in range(repeats):
        before()
        runs.append(
            json.loads(subprocess.check_output([sys.executable, "-S", "-c", GO_BETWEEN, *command], **options))
        )
    return Timing(
        [seconds for seconds, _ in runs],
        max(peak for _, peak in runs) / (2**20 if sys.platform == "darwin" else 2**10),
    )


def paired_ratio(these, those):
    """Of two programs that took turns. Neighbouring runs meet the same load, so each pair gives a ratio."""
    return median(this / that for this, that in zip(these, those, strict=True))
