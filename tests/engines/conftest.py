import json
import re
from dataclasses import dataclass

import pytest

from dexterm.home.ai import change_settings
from dexterm.tape.read import Tape
from dexterm_fakes import Reply, Turn
from tests.scripted import A, Run, at

ONE_COIN = f"time,mint,market_cap_sol,name\n{at(0)},{A},50,Otter\n{at(30)},{A},50,\n"


@dataclass
class Engine:
    """One engine's real adapter, with its fake behind it."""

    name: str
    fake: object

    @property
    def is_local(self):
        return self.name in ("ollama", "openai")

    def will_decide(self, comment="Fine.", **decision):
        if self.is_local:
            text = json.dumps({"decision": decision, "comment": comment})
            self.fake.respond_with(lambda _: Reply(text))
        else:
            self.fake.respond_with(
                lambda _: Turn(f"{comment}\nDECISION {json.dumps(decision)}", cost_usd=0.25)
            )

    def received(self):
        """All that a model would have read."""
        if self.is_local:
            return [request.prompt for request in self.fake.requests if request.prompt]
        return [f"{each.system}\n{each.prompt}\n{each.attachments}" for each in self.fake.requests]


@pytest.fixture
def ollama(dexterm, fake_ollama):
    change_settings(host=fake_ollama.url, model="fake-tools", restrictions="paper")
    return Engine("ollama", fake_ollama)


@pytest.fixture
def openai(ollama):
    return Engine("openai", ollama.fake)


@pytest.fixture
def claude(claude_shim):
    return Engine("claude", claude_shim)


@pytest.fixture
def codex(codex_shim):
    return Engine("codex", codex_shim)


@pytest.fixture(params=["ollama", "openai", "claude", "codex"])
def engine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def autotrade(dexterm, tmp_path, market_tape):
    """`dexterm autotrade run` on a small file. The run's tape is given back, with the command's outcome."""

    def run(engine, market=ONE_COIN, strategy=""):
        (tmp_path / "mine.toml").write_text(strategy or "size_pct = 3")
        out = tmp_path / f"{len(list(tmp_path.glob('*.tape')))}.tape"
        flags = ("--paper", "--engine", engine.name, "--market", market_tape(market), "--out", out)
        outcome = dexterm("autotrade", "run", "mine.toml", *flags)
        done = Run(Tape(out).header, None, list(Tape(out))) if out.exists() else Run(None, None, [])
        done.outcome, done.said = outcome, re.sub(r"\s+", " ", outcome.out + outcome.err)
        return done

    return run
