"""One scripted model, behind whichever engine a test names."""

import pytest

from dexterm.home.ai import change_settings
from dexterm_fakes import Model, Reply, ToolCall, Turn
from tests.analyst import coins


@pytest.fixture
def market(tmp_path):
    return coins.save(tmp_path / "market.tape")


class Local:
    def __init__(self, fake, name="ollama"):
        self.fake, self.name = fake, name
        fake.add(Model("local", parser="builtin", context_length=32_768, parameters={"num_ctx": 32_768}))
        change_settings(engine=name, host=fake.url, model="local", restrictions="paper")

    def will(self, *calls, say=None):
        rounds = [Reply(tool_calls=[ToolCall(*call) for call in calls])] * bool(calls)
        self.fake.script(*rounds, *([] if say is None else [say]))

    @property
    def bodies(self):
        return [request.json for request in self.fake.requests if request.chat.messages]

    @property
    def message(self):
        return self.bodies[-1]["messages"][1]["content"]

    @property
    def results(self):
        return [each["content"] for each in self.bodies[-1]["messages"] if each["role"] == "tool"]


class Hosted:
    def __init__(self, shim):
        self.shim, self.name = shim, shim.name
        change_settings(engine=shim.name)

    def will(self, *calls, say=None):
        self.shim.script(Turn(say or "", calls))

    @property
    def message(self):
        return self.shim.requests[-1].prompt

    @property
    def results(self):
        return [result.text for result in self.shim.requests[-1].tool_results]


@pytest.fixture
def local(fake_ollama):
    return Local(fake_ollama)


@pytest.fixture(params=["ollama", "openai", "claude", "codex"])
def model(request):
    if request.param in ("ollama", "openai"):
        return Local(request.getfixturevalue("fake_ollama"), request.param)
    return Hosted(request.getfixturevalue(f"{request.param}_shim"))


@pytest.fixture
def ask(dexterm, market):
    return lambda *words: dexterm("ai", "ask", *words, "--market", market)
