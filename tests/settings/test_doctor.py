import subprocess

import pytest

from dexterm_fakes.market import FakeMarket

SOURCES = ["Solana RPC", "DexScreener", "GeckoTerminal", "RugCheck"]


@pytest.fixture
def market(by_hand):
    with FakeMarket() as fake:
        by_hand("config.json", {"market": fake.urls | {"rpc_url": fake.urls["rpc_url"] + "?api-key=hush"}})
        yield fake


def examined(dexterm, *flags):
    done = dexterm("doctor", "--json", *flags)
    return done.code, {check["name"]: check for check in done.json["checks"]}


def test_a_whole_set_up_passes_without_generating(dexterm, local, market, claude_shim, codex_shim):
    code, checks = examined(dexterm)
    assert list(checks) == ["Claude", "Codex", "Ollama (local AI)", *SOURCES, "File modes", "Kill switch"]
    assert (code, [name for name, check in checks.items() if not check["ok"]]) == (0, [])
    assert "2.1.358" in checks["Claude"]["detail"]
    assert "/api/chat" not in [request.path for request in local.requests]


def test_offline_contacts_no_data_source_and_an_unused_engine_is_no_fault(dexterm, local, market):
    done = dexterm("doctor", "--offline")
    assert (done.code, list(market.requests)) == (0, [])
    assert all(
        words in done.out for words in ("✗ Claude", "npm install -g @openai/codex", "✓ Ollama (local AI)")
    )


def test_an_engine_in_use_that_does_not_run_is_a_fault(dexterm, local, market, programs, silent_url):
    programs("claude", script="exit 1")
    dexterm("ai", "engine", "claude", "--surface", "agent")
    dexterm("ai", "host", silent_url)
    done = dexterm("doctor", "--offline")
    assert (done.code, done.out.splitlines()[-1]) == (1, "To fix: Claude, Ollama (local AI).")
    assert all(fix in done.out for fix in ("ollama.com/download", "ollama serve"))


@pytest.mark.parametrize(("service", "name"), [("rpc", "Solana RPC"), ("geckoterminal", "GeckoTerminal")])
def test_a_broken_source_is_named_and_its_key_is_not(dexterm, local, market, service, name):
    market.fault(service, "garbage")
    code, checks = examined(dexterm)
    assert (code, [each for each in SOURCES if not checks[each]["ok"]]) == (1, [name])
    assert "config.json" in checks[name]["fix"]
    assert "hush" not in str(checks)


def test_the_fix_for_open_files_works_as_printed(dexterm, local, home):
    (home / "ai.json").chmod(0o644)
    home.chmod(0o755)
    code, checks = examined(dexterm, "--offline")
    assert (code, checks["File modes"]["ok"]) == (1, False)
    command = checks["File modes"]["fix"].partition(":  ")[2]
    subprocess.run(command, shell=True, check=True, env={"PATH": "/usr/bin:/bin"})
    assert examined(dexterm, "--offline")[0] == 0


def test_the_kill_switch_is_shown_with_its_release(dexterm, local):
    dexterm("kill")
    code, checks = examined(dexterm, "--offline")
    assert (code, checks["Kill switch"]["ok"], checks["File modes"]["ok"]) == (1, False, True)
    assert "dexterm kill --release" in checks["Kill switch"]["fix"]


def test_a_bad_settings_file_is_one_fault_among_the_checks(dexterm, market, by_hand):
    by_hand("ai.json", {"ctx": "lots"})
    code, checks = examined(dexterm)
    assert (code, "ctx" in checks["Settings"]["detail"], checks["Kill switch"]["ok"]) == (1, True, True)
