"""How long `dexterm ai status` takes against the fake Ollama, from a fresh process."""

import statistics
import subprocess
import sys
import tempfile
import time

from dexterm_fakes import FakeOllama

RUNS = 11


def main():
    with FakeOllama() as fake, tempfile.TemporaryDirectory() as home:

        def seconds(*words):
            started = time.perf_counter()
            command = [sys.executable, "-X", f"pycache_prefix={home}/cache", "-m", "dexterm", "ai", *words]
            subprocess.run(command, env={"HOME": home}, check=True, capture_output=True)
            return time.perf_counter() - started

        for words in (["host", fake.url], ["engine", "ollama"], ["model", "fake-tools"], ["status"]):
            seconds(*words)
        times = [seconds("status") for _ in range(RUNS)]
        generated = sum(bool(request.prompt) for request in fake.requests)
    print(f"ai status: median {statistics.median(times):.2f} s of {RUNS} runs, {generated} generations")


if __name__ == "__main__":
    main()
