"""A step that asks a model meets the guard, as trading does."""

import json

import pytest

from dexterm.engines.spending import spent_today
from dexterm.home import folder, kill_switch
from dexterm_fakes import Fault, Reply
from tests.engines.servers import compatible_server, saying
from tests.pipeline.project import agent


def test_the_kill_switch_stops_a_step_and_refuses_the_next_try(project, dexterm, fake_ollama):
    dexterm("ai", "host", fake_ollama.url)
    fake_ollama.respond_with(lambda _: kill_switch.throw() or Reply("x", fault=Fault("stall", at=0)))
    run = project.run(agent("ollama", model="fake-tools"))
    assert "kill switch stopped" in run.failure
    assert "kill switch is on" in run.then("resume").failure
    assert spent_today().turns == 0


def test_a_hosted_step_adds_to_the_day_and_is_refused_at_its_cap(project, monkeypatch, tmp_path):
    result = {"type": "result", "is_error": False, "result": "Read.", "total_cost_usd": 0.75}
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/claude").write_text(f"#!/bin/sh\necho '{json.dumps(result)}'\n")
    (tmp_path / "bin/claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    (folder() / "config.json").write_text(json.dumps({"runner": {"max_usd_per_day": 0.7}}))
    run = project.run(agent("claude", read_only=True), agent("claude", read_only=True, id="again"))
    assert "max_usd_per_day" in run.failure
    assert (spent_today().turns, spent_today().usd) == (1, 0.75)


@pytest.mark.parametrize(("key", "usd"), [("sk-mine", 0.006), ("", 0)])
def test_an_api_that_is_sent_a_key_and_reports_no_cost_is_not_free(project, dexterm, monkeypatch, key, usd):
    monkeypatch.setenv("MY_KEY", key)
    monkeypatch.setattr("dexterm.pipeline.harnesses.harness.Harness.destination", lambda *_: "elsewhere")
    with compatible_server("gateway") as server:
        counts = {"prompt_tokens": 1_000, "completion_tokens": 40}
        server.respond = lambda _: [*saying("Read."), {"usage": counts}]
        keyed = ["--key-env", "MY_KEY"] if key else []
        dexterm("harness", "add", "mine", "--url", f"{server.url}/v1", "--model", "small", *keyed)
        project.run(agent("mine"))
    assert (spent_today().turns, spent_today().usd) == (1, usd)
