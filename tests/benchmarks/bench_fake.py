"""What a fresh fake costs one test: start it, have one chat answered, and stop it.

    python -m tests.benchmarks.bench_fake [FOLDER]

FOLDER is where `npm install --prefix FOLDER @copilotkit/aimock@1.44` put the mock to compare with. A Python
test can only have that as a process, so its time includes starting Node.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

ROUNDS = 21
ASK = json.dumps({"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}], "stream": False})


def chat(url):
    with closing(HTTPConnection(url.removeprefix("http://"))) as connection:
        connection.request("POST", "/api/chat", ASK, {"Content-Type": "application/json"})
        assert json.load(connection.getresponse())["message"]["content"] == "Hello!"


def ours():
    from dexterm_fakes import FakeOllama

    with FakeOllama() as fake:
        fake.script("Hello!")
        chat(fake.url)


def aimock(folder, fixtures):
    command = [Path(folder) / "node_modules/.bin/llmock", "--port", "0", "--fixtures", fixtures]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            chat(next(found[0] for line in process.stdout if (found := re.search(r"http://[\d.:]+", line))))
        finally:
            process.kill()


def time_ms(work):
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def main():
    print(f"first use in a process, imports included: {time_ms(ours):.0f} ms")
    with tempfile.TemporaryDirectory() as folder:
        fixtures = Path(folder) / "fixtures.json"
        rule = {"match": {"userMessage": "Hi"}, "response": {"content": "Hello!"}}
        fixtures.write_text(json.dumps({"fixtures": [rule]}))
        arms = {"dexterm_fakes": ours}
        if sys.argv[1:]:
            arms["aimock"] = lambda: aimock(sys.argv[1], fixtures)
        rounds = [[time_ms(work) for work in arms.values()] for _ in range(ROUNDS)]
    medians = []
    for name, times in zip(arms, zip(*rounds, strict=True), strict=True):
        medians.append(statistics.median(times))
        print(f"{name}: median {medians[-1]:.1f} ms, {min(times):.1f} to {max(times):.1f}, of {ROUNDS}")
    print(f"{medians[1] / medians[0]:.0f}x faster" if medians[1:] else "aimock not measured: give its FOLDER")


if __name__ == "__main__":
    main()
