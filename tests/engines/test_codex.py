import tempfile
from pathlib import Path

import pytest

from dexterm.core.prompts import Briefing
from dexterm.engines.engine import EngineError
from dexterm.engines.session import RawReply
from dexterm_fakes.shims import Turn
from tests.engines.sessions import codex_session

BRIEFING = Briefing("Rules, é\r\n")


@pytest.fixture
def shim(codex_shim):
    return codex_shim


def plant(name, text):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


async def ask(card="card", model=None):
    async with codex_session(BRIEFING, model) as session:
        return await session.ask("candidate", card)


@pytest.mark.parametrize("model", [None, "unknown-to-codex", "--oss"])
async def test_the_model_gets_our_exact_text_and_nothing_else(shim, model):
    for name in ".codex/AGENTS.md", ".codex/skills/moon/SKILL.md", ".agents/skills/moon/SKILL.md":
        plant(name, "canary")
    card = "-h $moon \u2028🚀\r\n"
    shim.script("a\u2028b 🚀")
    assert await ask(card, model) == RawReply("a\u2028b 🚀", cost_usd=None)
    (request,) = shim.requests
    assert (request.stdin, request.system) == (card.encode(), BRIEFING.as_text())
    assert request.tools == request.attachments == []


async def test_an_oddly_named_temporary_folder_works_and_is_left_empty(shim, tmp_path, monkeypatch):
    folder = tmp_path / 'a "b" \\ 🚀'
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    shim.script("ok")
    await ask()
    assert (shim.requests[0].system, list(folder.iterdir())) == (BRIEFING.as_text(), [])


@pytest.mark.parametrize("folder", [".codex", "elsewhere"])
async def test_a_refreshed_login_is_saved_in_the_users_own_file(shim, monkeypatch, folder):
    login = plant(f"{folder}/auth.json", "old token")
    if folder == "elsewhere":
        monkeypatch.setenv("CODEX_HOME", str(login.parent))

    def refresh(request):
        seen = Path(request.env["CODEX_HOME"], "auth.json")
        seen.write_text(seen.read_text().replace("old", "new"))
        return "ok"

    shim.respond_with(refresh)
    await ask()
    assert login.read_text() == "new token"


@pytest.mark.parametrize(("mode", "priced"), [("apikey", True), ("chatgpt", False)])
def test_a_stored_key_comes_under_the_dollar_cap_and_a_plan_does_not(shim, mode, priced):
    plant(".codex/auth.json", f'{{\n  "auth_mode": "{mode}"\n}}')
    assert codex_session(BRIEFING).priced == priced


async def test_another_provider_gets_its_key_and_never_the_login(shim, monkeypatch):
    plant(".codex/auth.json", "token")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:8080/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not for codex")
    shim.respond_with(lambda request: str(Path(request.env["CODEX_HOME"], "auth.json").exists()))
    assert (await ask()).text == "False"
    (request,) = shim.requests
    assert 'model_providers.dexterm.base_url="http://127.0.0.1:8080/v1"' in request.argv
    assert (request.env["OPENAI_API_KEY"], request.env.get("ANTHROPIC_API_KEY")) == ("sk-test", None)
    assert "sk-test" not in " ".join(request.argv)


@pytest.mark.parametrize(
    ("fault", "cause", "fix"),
    [
        ("rate_limit", "429", "--engine ollama"),
        ("logged_out", "401", "codex login"),
        ("is_error", "high demand", ""),
        ("cut", "disconnected", ""),
        ("reports_tool", r"tool \(command_execution\)", "update"),
        ("crash", "status -9.*scripted crash", "update"),
        ("garbage", "status 1 and no answer", "update"),
    ],
)
async def test_a_failed_turn_names_its_cause_and_never_reaches_the_next(shim, fault, cause, fix):
    shim.script(Turn(fault=fault), "fresh")
    async with codex_session(BRIEFING) as session:
        with pytest.raises(EngineError, match=cause) as failure:
            await session.ask("candidate", "first")
        assert (await session.ask("candidate", "second")).text == "fresh"
    assert fix in failure.value.fix
    assert shim.requests[1].history == []
