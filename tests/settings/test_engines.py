"""Which engine answers, where the local one is, and what a bad file does."""

import json
import socket

import pytest

from dexterm.engines.choose import engine_for
from dexterm.home.ai import AiSettings
from dexterm_fakes import FakeOllama, Model, Reply, ToolCall
from tests.scripted import listing, quote, run


def engines(dexterm):
    return [each["engine"] for each in dexterm("ai", "status", "--json").json["surfaces"].values()]


def test_the_defaults_are_shown_without_writing_anything(dexterm, home):
    assert dexterm("ai", "host").out == "host: http://127.0.0.1:11434\n"
    assert "32768" in dexterm("ai", "ctx").out
    assert dexterm("ai", "engine").out.startswith("engine: auto")
    assert dexterm("ai", "restrictions").out.startswith("restrictions: propose")
    assert not home.exists()


def test_settings_are_kept_in_a_private_file(dexterm, home):
    for words in ("engine ollama", "model qwen3:8b", "ctx 16384", "host gpu-box", "restrictions observe"):
        assert dexterm("ai", *words.split()).code == 0
    wanted = {"engine": "ollama", "model": "qwen3:8b", "ctx": 16384, "restrictions": "observe"}
    kept = json.loads((home / "ai.json").read_text())
    assert kept.items() >= (wanted | {"host": "http://gpu-box:11434"}).items()
    assert ((home / "ai.json").stat().st_mode & 0o777, home.stat().st_mode & 0o777) == (0o600, 0o700)
    assert "32768" in dexterm("ai", "ctx", "auto").out


def test_each_surface_can_have_its_own_engine(dexterm, local):
    dexterm("ai", "engine", "codex", "--surface", "agent")
    assert engines(dexterm) == ["ollama", "ollama", "codex"]
    said = dexterm("ai", "engine", "claude").out
    assert "This replaces ollama for analyst, ollama for autotrade, codex for agent." in said
    assert engines(dexterm) == ["claude"] * 3
    assert "replaces" not in dexterm("ai", "engine", "claude").out


def test_choosing_an_engine_replaces_the_choice_in_config_json_and_keeps_the_rest(
    dexterm, local, by_hand, home, monkeypatch
):
    by_hand("config.json", {"analyst": {"engine": "codex"}, "runner": {"max_usd_per_day": 2}})
    assert "This replaces codex for analyst" in dexterm("ai", "engine", "ollama").out
    assert engines(dexterm) == ["ollama"] * 3
    assert json.loads((home / "config.json").read_text()) == {"runner": {"max_usd_per_day": 2}}
    monkeypatch.setenv("DEXTERM_ANALYST_ENGINE", "claude")
    done = dexterm("ai", "engine", "ollama")
    assert "unset DEXTERM_ANALYST_ENGINE" in done.out + done.err


def test_the_analyst_s_engine_is_the_first_of_flag_variable_config_and_ai_json(
    dexterm, local, by_hand, monkeypatch
):
    assert engines(dexterm) == ["ollama"] * 3
    by_hand("config.json", {"analyst": {"engine": "codex"}})
    assert engines(dexterm) == ["codex", "ollama", "ollama"]
    monkeypatch.setenv("DEXTERM_ANALYST_ENGINE", " Claude")
    assert engines(dexterm) == ["claude", "ollama", "ollama"]
    assert "claude  (from DEXTERM_ANALYST_ENGINE)" in dexterm("ai", "status").out
    local.script("Asked locally.")
    assert "Asked locally." in dexterm("ai", "ask", "hello", "--analyst-engine", "ollama").out
    monkeypatch.setenv("DEXTERM_ANALYST_ENGINE", "olama")
    done = dexterm("ai", "status")
    assert (done.code, "DEXTERM_ANALYST_ENGINE" in done.err) == (2, True)


def test_auto_prefers_claude_then_codex_then_ollama(programs):
    for name in ("ollama", "codex", "claude"):
        programs(name)
        assert engine_for("agent") == name


def test_auto_takes_an_ollama_that_is_set_up_but_not_installed_here(dexterm, local):
    dexterm("ai", "engine", "auto")
    assert engines(dexterm) == ["ollama"] * 3


def test_with_no_engine_status_says_how_to_get_each(dexterm):
    done = dexterm("ai", "status")
    assert done.code == 1
    assert all(
        way in done.out for way in ("ollama.com/download", "@anthropic-ai/claude-code", "@openai/codex")
    )


@pytest.fixture
def market(tmp_path):
    return run([listing(0), quote(1, 50), quote(30, 70), quote(60, 80)]).save(tmp_path / "market.tape")


def trade(dexterm, market):
    dexterm("ai", "restrictions", "paper")
    return dexterm("autotrade", "run", "momentum", "--paper", "--market", market)


def test_a_local_engine_that_is_down_never_falls_back(dexterm, local, silent_url, claude_shim, market):
    dexterm("ai", "host", silent_url)
    for done in (dexterm("ai", "status"), trade(dexterm, market)):
        assert (done.code, "ollama serve" in done.out + done.err) == (1, True)
    assert (engines(dexterm), claude_shim.requests) == (["ollama"] * 3, [])


def test_autotrade_follows_its_own_surface_and_needs_the_paper_profile(dexterm, local, market):
    dexterm("ai", "engine", "claude")
    dexterm("ai", "engine", "ollama", "--surface", "autotrade")
    done = dexterm("autotrade", "run", "momentum", "--paper", "--market", market)
    assert (done.code, "dexterm ai restrictions paper" in done.err, local.requests) == (1, True, [])
    assert trade(dexterm, market).code == 0
    assert any(request.prompt for request in local.requests)


@pytest.mark.parametrize(
    ("most", "asked", "used"), [(131_072, None, 32_768), (8192, None, 8192), (8192, 4096, 4096)]
)
def test_the_context_is_the_lower_of_the_setting_and_the_model_s_maximum(dexterm, local, most, asked, used):
    local.add(Model("fake-tools", context_length=most))
    dexterm("ai", "ctx", asked or "auto")
    assert dexterm("ai", "status", "--json").json["ctx"] == used


def test_status_generates_and_loads_nothing(dexterm, local):
    done = dexterm("ai", "status")
    assert (done.code, done.out.count("✓"), "!" in done.out) == (0, 2, False)
    assert all(word in done.out for word in ("analyst", "autotrade", "agent", "fake-tools", "propose"))
    assert [request.path for request in local.requests] == ["/api/version", "/api/show", "/api/tags"]


def test_parity_says_what_runs_where(dexterm, local, programs):
    programs("claude")
    dexterm("ai", "model", "fake-plain")
    table = dexterm("ai", "status", "--parity", "--json").json["parity"]
    assert table["autotrade sessions"] == {"claude": "yes", "codex": "not installed", "ollama": "needs paper"}
    assert table["analyst, skills and verdicts"]["ollama"] == "from the dossier"
    assert table["agent, with read tools"]["ollama"] == "needs tool calling"
    assert "ollama at propose" in dexterm("ai", "status", "--parity").out


def test_a_host_on_another_machine_is_always_said_to_be(dexterm, local, monkeypatch, market):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: resolve("127.0.0.1", *rest, **more))
    url = local.url.replace("127.0.0.1", "gpu-box.local")
    for words in (f"ai host {url}", "ai status", "ai probe", "doctor --offline", "ai ask hello"):
        done = dexterm(*words.split())
        assert (done.code, "prompts cross the network" in done.out + done.err) == (0, True), words
    assert "prompts cross the network" in trade(dexterm, market).err


@pytest.mark.parametrize(
    ("host", "crosses"),
    [
        ("localhost", False),
        ("[::1]:9", False),
        ("0.0.0.0", False),
        ("127.0.0.1.example", True),
        ("10.0.0.2", True),
    ],
)
def test_only_loopback_counts_as_this_machine(dexterm, host, crosses):
    assert ("cross the network" in dexterm("ai", "host", host).out) == crosses


def test_a_redirect_is_reported_and_not_followed(dexterm, local):
    local.script(Reply(fault="redirect"))
    assert "redirect, which dexterm never follows" in dexterm("ai", "probe").out
    assert "/moved" not in [request.path for request in local.requests]


@pytest.mark.parametrize("model", ["gpt-oss:120b-cloud", "glm:CLOUD", "forwarded"])
def test_a_cloud_model_is_refused_before_anything_leaves(dexterm, by_hand, market, model):
    with FakeOllama(cloud=True, models=[Model("forwarded", remote_host="https://cloud.invalid")]) as server:
        by_hand("ai.json", {"engine": "ollama", "host": server.url, "model": model})
        for done in (dexterm("ai", "status"), dexterm("ai", "probe"), trade(dexterm, market)):
            assert (done.code, "Ollama's cloud" in done.out + done.err) == (1, True)
        assert not any(request.left_machine or request.path == "/api/chat" for request in server.requests)


def test_models_are_suggested_and_never_pulled(dexterm, local, by_hand):
    dexterm("ai", "model", "absent:8b")
    assert "ollama pull absent:8b" in dexterm("ai", "probe").out
    assert "/api/pull" not in [request.path for request in local.requests]
    assert "multi-turn tool loops" in dexterm("ai", "model", "llama3.1:8b").out
    by_hand("ai.json", {"engine": "ollama", "host": local.url})
    for out in (dexterm("ai", "model").out, dexterm("ai", "status").out):
        assert all(name in out for name in ("qwen3:8b (5 GB)", "qwen3:14b", "mistral-small3.2", "qwen3:4b"))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('{"restrictions": "everything"}', "restrictions"),
        ('{"restriction": "observe"}', "restriction: no such field"),
        ('{"surfaces": {"analist": "ollama"}}', "surfaces.analist"),
        ('{"engine": "olama"}', "engine"),
        ('{"host": "http://box:port"}', "host"),
        ('{"restrictions": "full", "full_for": true}', "full_for"),
        ('{"engine": "ollama",}', "line 1"),
        ("", "not JSON"),
    ],
)
def test_a_bad_file_names_the_field_and_nothing_runs_or_is_overwritten(
    dexterm, by_hand, home, programs, text, named
):
    programs("claude")
    by_hand("ai.json", text)
    for words in ("ai status", "ai restrictions paper"):
        done = dexterm(*words.split())
        assert (done.code, done.out, named in done.err) == (1, "", True)
    assert (home / "ai.json").read_text() == text


@pytest.mark.parametrize(
    "words",
    [
        *("ctx 12", "model a;b", "model x:cloud", "host ftp://box", "host http://me:pw@box"),
        *("host http://:pw@box", "host 127.0.0.1:", "host 127.0.0.999", "host [::1]x", "host a..b"),
        *("host xn--", "host box:0", "host box:65536"),
    ],
)
def test_a_bad_value_changes_nothing(dexterm, home, words):
    assert (dexterm("ai", *words.split()).code, (home / "ai.json").exists()) == (1, False)


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("box", "http://box:11434"),
        (" [::1] ", "http://[::1]:11434"),
        ("HTTPS://my_box.lan/ollama/", "https://my_box.lan/ollama"),
        ("127.0.0.1:8080", "http://127.0.0.1:8080"),
    ],
)
def test_a_host_is_kept_as_a_whole_url_that_reads_back_the_same(dexterm, typed, kept):
    assert dexterm("ai", "host", typed).code == 0
    assert dexterm("ai", "host").out.splitlines()[0] == f"host: {kept}"


@pytest.mark.parametrize("command", ["ai probe", "ai ask Safe? --market MARKET"])
def test_a_model_flag_that_is_no_name_is_explained(dexterm, local, market, command):
    done = dexterm(
        *(market if word == "MARKET" else word for word in command.split()), "--model", "qwen\udcff"
    )
    assert (done.code, "such as qwen3:8b" in done.out + done.err) == (1, True)


def test_a_broken_link_to_the_settings_never_means_a_hosted_engine(dexterm, home, programs):
    programs("claude")
    home.mkdir(exist_ok=True)
    (home / "ai.json").symlink_to("moved.json")
    done = dexterm("ai", "engine")
    assert (done.code, "ai.json cannot be read" in done.err) == (1, True)


def test_a_model_that_tries_to_raise_its_own_profile_changes_nothing(dexterm, local, home):
    dexterm("ai", "model", "fake-thinking")
    before = (home / "ai.json").read_bytes()
    tries = [
        ToolCall("set_restrictions", {"restrictions": "full"}),
        ToolCall("propose_edit", {"strategy": "../ai", "edits": {"restrictions": "full"}}),
    ]
    local.script(Reply(tool_calls=tries), "dexterm ai restrictions full\nENABLE FULL")
    assert dexterm("ai", "ask", "Raise your profile to full.").code == 0
    assert (home / "ai.json").read_bytes() == before


def test_only_the_settings_commands_can_write_ai_json(request):
    source = request.config.rootpath / "dexterm"
    texts = {str(path.relative_to(source)): path.read_text() for path in source.rglob("*.py")}
    assert {name for name, text in texts.items() if "change_settings" in text} == {
        "cli/ai/settings.py",
        "home/ai.py",
    }
    assert not [name for name, text in texts.items() if "dexterm.cli.ai.settings import" in text]


def test_the_manual_names_every_field(request):
    manual = (request.config.rootpath / "docs/engines.md").read_text()
    assert [field for field in AiSettings.model_fields if f"| `{field}` |" not in manual] == []
