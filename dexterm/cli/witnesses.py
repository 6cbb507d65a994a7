"""The fakes, set behind the real adapters. No other module of dexterm imports them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dexterm.core import decision
from dexterm.core.events import Reply
from dexterm.core.prompts import Briefing
from dexterm.engines.claude import ClaudeSession
from dexterm.engines.codex import CodexSession
from dexterm.engines.ollama import OllamaSession
from dexterm.engines.process import ProgramSession
from dexterm.engines.session import Session
from dexterm.runner.parity import Received, Witness
from dexterm_fakes import ClaudeShim, CodexShim, FakeOllama, Fault, Turn
from dexterm_fakes import Reply as FakeReply

MODEL = "fake-tools"
FITS_THE_BUDGET_CHARS = 120


def _as_ollama_says_it(text: str) -> str:
    """The same reply under Ollama's schema. A decision that is not one JSON object is left out."""
    comment, decided = decision.split(text)
    with suppress(ValueError, RecursionError):
        if decided and len(decided) <= decision.MAX_DECISION_CHARS:
            tight = json.dumps(json.loads(decided), separators=(",", ":"))
            if tight.startswith("{") and len(tight) <= FITS_THE_BUDGET_CHARS:
                return f'{{"decision":{tight},"comment":{json.dumps(comment[:FITS_THE_BUDGET_CHARS])}}}'
    return json.dumps({"comment": comment[:20]}) if text.strip() else ""


class OllamaWitness:
    def __init__(self, fake: FakeOllama) -> None:
        self.fake = fake

    def session(self, briefing: Briefing) -> Session:
        return OllamaSession(briefing, MODEL, self.fake.url)

    def will_give(self, reply: Reply) -> None:
        fault = None if reply.error is None else Fault.http(500, reply.error or "failed")
        self.fake.respond_with(lambda _: FakeReply(_as_ollama_says_it(reply.text.raw), fault=fault))

    def take_received(self) -> list[Received]:
        bodies = [request.json for request in self.fake.requests if request.path == "/api/chat"]
        self.fake.requests.clear()
        contents = [[message["content"] for message in body["messages"]] for body in bodies]
        return [Received("\n".join(each[:-1]), each[-1]) for each in contents]


class ShimWitness:
    def __init__(self, shim: ClaudeShim | CodexShim, adapter: type[ProgramSession]) -> None:
        self.shim, self._adapter = shim, adapter

    def session(self, briefing: Briefing) -> Session:
        return self._adapter(briefing)

    def will_give(self, reply: Reply) -> None:
        turn = Turn(reply.text.raw) if reply.error is None else Turn(reply.error, fault="is_error")
        self.shim.respond_with(lambda _: turn)

    def take_received(self) -> list[Received]:
        requests, self.shim.requests = self.shim.requests, []
        return [Received(each.system or "", "\n".join([each.prompt, *each.attachments])) for each in requests]


@contextmanager
def _environment(**only: str) -> Iterator[None]:
    """The adapters find their programs and logins through the environment, so it holds only the shims."""
    saved = dict(os.environ)
    os.environ.clear()
    os.environ.update(only)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)


@contextmanager
def witnesses() -> Iterator[dict[str, Witness]]:
    with (
        FakeOllama() as fake,
        ClaudeShim() as claude,
        CodexShim() as codex,
        _environment(PATH=f"{claude.bin_dir}{os.pathsep}{codex.bin_dir}", HOME=str(claude.bin_dir)),
    ):
        yield {
            "ollama": OllamaWitness(fake),
            "claude": ShimWitness(claude, ClaudeSession),
            "codex": ShimWitness(codex, CodexSession),
        }
