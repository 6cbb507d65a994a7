"""Make a whole home on simulated data, with the dexterm that is installed beside this Python.

    RELEASE/.venv/bin/python tests/released/make_home.py tests/released/VERSION

Run it once for each release. It uses the command line and the fakes, and nothing of dexterm's inside.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dexterm_fakes import FakeOllama, Reply, ToolCall
from dexterm_fakes.market import FakeMarket

OTTER, PLUM, KITE, WALLET = (letter * 43 + "a" for letter in "ABCD")
NOON_MS = 1_767_268_800_000
STRATEGY = """\
name = "mine"
notes = "Simulated."
[entry]
venue = "curve"
min_market_cap_sol = 40
[exits]
stop_pct = 10
time_stop_s = 2592000
"""
PIPELINE = """\
[[steps]]
id = "fix"
type = "shell"
pass_env = ["GIT_*"]
command = "echo fixed > calc.txt; git commit -qam Fix"
[[steps]]
id = "gate"
type = "approval"
after = "fix"
[[steps]]
id = "ship"
type = "shell"
after = "gate"
command = "cat calc.txt"
"""
GIT = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Test"), ("EMAIL", "test@example.invalid"))
}


class User:
    def __init__(self, root):
        self.root, self.home = root, root / "home"
        self.home.mkdir(0o700)
        path = f"{Path(sys.executable).parent}:/usr/bin:/bin"
        env = {"PATH": path, "HOME": str(root), "DEXTERM_HOME": str(self.home), "LANG": "C.UTF-8"}
        self.options = {"env": env | GIT, "cwd": root, "text": True}

    def run(self, *command, **more):
        return subprocess.check_output(command, **self.options | more)

    def dexterm(self, *arguments, **more):
        return self.run("dexterm", *arguments, **more)

    def arm(self, mandate):
        keyboard, line = os.openpty()
        command = ["dexterm", "mandate", "arm", mandate]
        with subprocess.Popen(command, stdin=line, stdout=line, **self.options):
            shown = b""
            while b"to go on" not in shown:
                shown += os.read(keyboard, 4096)
            os.write(keyboard, b"ARM\n")

    def status(self):
        return json.loads(self.dexterm("book", "show", "--json"))


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def trade(mint, sol, t=0):
    lamports = sol * 10**9
    tokens = 30 * 10**9 * 1_073 * 10**12 // lamports
    moved = {"side": "buy", "lamports": 10**7, "units": 10**11, "wallet": WALLET}
    return {"kind": "trade", "t": t, "mint": mint, "sol": lamports, "tokens": tokens} | moved


def answer(request):
    if "held " in request.text:
        return '{"decision": {"action": "hold"}, "comment": "Simulated."}'
    return '{"decision": {"action": "enter", "size_pct": 3}, "comment": "Simulated."}'


def backtests(user, ollama):
    paths = {OTTER: (40, 42, 55, 55, 70, 70), PLUM: (40, 41, 35, 35, 34, 34), KITE: (31, 32, 31, 32, 31, 32)}
    trades = [
        trade(mint, sols[step], NOON_MS + step * 10_000) for step in range(6) for mint, sols in paths.items()
    ]
    rows = [f"{each['t']},{each['mint']},{each['sol']},{each['tokens']}\n" for each in trades]
    (user.root / "simulated.csv").write_text("time,mint,sol_reserves,token_reserves\n" + "".join(rows))
    user.dexterm("tape", "import", "simulated.csv", "--out", "market.tape")
    ollama.respond_with(answer)
    user.dexterm("autotrade", "run", "mine", "--paper", "--market", "market.tape")
    user.dexterm("eval", "mine", "--market", "market.tape", "--cases", "3", "--coins", "2")


def chat(user, ollama):
    calls = [
        ToolCall("propose_edit", {"strategy": "mine", "edits": {"exits.trail_pct": 15}}),
        ToolCall("edit_watchlist", {"mint": KITE, "note": "Simulated."}),
    ]
    ollama.script(*(Reply(tool_calls=[call]) for call in calls), "I proposed a nearer trail.")
    user.dexterm("ai", "ask", "Tune mine", "--market", "market.tape")


def mandates(user):
    terms = ["--total-sol=1", "--trade-sol=0.1", "--coin-sol=0.3", "--daily-loss-sol=0.5", "--json"]
    user.arm(json.loads(user.dexterm("mandate", "draft", *terms))["id"])
    user.dexterm("mandate", "draft", *terms)


def live_book(user, market):
    """Two open positions and a pause, in a part that opens with a checkpoint and was cut by a crash."""
    command = ["dexterm", "autotrade", "run", "mine", "--paper"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **user.options) as runner:
        try:
            until(lambda: market.subscribers)
            for mint, sol in ((OTTER, 60), (PLUM, 50), (KITE, 31)):
                market.push(trade(mint, sol))
            until(lambda: len(user.status()["book"]["positions"]) == 2)
            user.dexterm("autotrade", "pause")
            parts = len(list(user.home.glob("book/0*")))
            until(lambda: len(list(user.home.glob("book/0*"))) > parts)
            market.push(trade(OTTER, 62))
            time.sleep(1)
        finally:
            runner.kill()


def pipeline(user):
    (project := user.root / "project").mkdir()
    (project / "calc.txt").write_text("broken\n")
    (user.root / "pipeline.toml").write_text(PIPELINE)
    for command in ("init -q -b main", "add .", "commit -qm Start"):
        user.run("git", *command.split(), cwd=project)
    user.dexterm("pipeline", "run", "../pipeline.toml", "--key", "BUG-7", "--title", "Fix it", cwd=project)
    user.run("git", "bundle", "create", "-q", "../project.bundle", "--branches", cwd=project)


def keep(user, out):
    """The one change to what was stored: run.json's folder becomes /ROOT, for tests to put theirs in."""
    shutil.copytree(user.home, out / "home", ignore=shutil.ignore_patterns("*.sock", ".reserve", "worktrees"))
    for name in ("market.tape", "project.bundle"):
        shutil.copy(user.root / name, out)
    for brief in out.rglob("run.json"):
        brief.write_text(brief.read_text().replace(str(user.root), "/ROOT"))
    files = sorted(path for path in out.rglob("*") if path.is_file())
    sums = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(out)}\n" for path in files]
    (out / "SHA256SUMS").write_text("".join(sums))


def main(out):
    with tempfile.TemporaryDirectory() as root, FakeOllama() as ollama, FakeMarket() as market:
        user = User(Path(root).resolve())
        for setting in (f"host {ollama.url}", "model fake-tools", "restrictions paper", "engine ollama"):
            user.dexterm("ai", *setting.split())
        config = {"market": market.urls, "tapes": {"part_minutes": 0.2}, "runner": {"max_usd_per_day": 2}}
        (user.home / "config.json").write_text(json.dumps(config, indent=2) + "\n")
        (user.home / "strategies").mkdir(0o700)
        (user.home / "strategies" / "mine.toml").write_text(STRATEGY)
        backtests(user, ollama)
        chat(user, ollama)
        mandates(user)
        live_book(user, market)
        pipeline(user)
        keep(user, out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
