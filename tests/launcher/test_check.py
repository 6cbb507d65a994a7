"""The events have the shapes that the real `claude` prints; tests/live/test_launcher.py runs that."""

import json
import shlex
from pathlib import Path

import pytest

NOTE = {"note.txt": "maple 4821\n"}


def used(tool, result, failed=False):
    call = {"type": "tool_use", "id": f"call_{tool}", "name": tool, "input": {}}
    answer = {"type": "tool_result", "tool_use_id": call["id"], "content": result, "is_error": failed}
    return [
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user", "message": {"content": [answer]}},
    ]


def ended(text, **fields):
    said = {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}
    return [said, {"type": "result", "subtype": "success", "is_error": False, "result": text} | fields]


WROTE, READ = used("Edit", "updated"), used("Read", "1\tmaple 4821")


def test_a_finished_task_passes_in_a_folder_that_is_then_removed(launch, stand_ins):
    stand_ins.install("claude", files=NOTE, events=[*WROTE, *READ, *ended("It says maple 4821.")])
    done = launch("--check", "coder:4b")
    claude = stand_ins.started("claude")
    assert (done.code, done.out.count("✓"), done.out.count("✗")) == (0, 6, 0)
    assert not Path(claude["cwd"]).exists()
    assert claude["arguments"][claude["arguments"].index("--tools") + 1] == "Edit,Read"


@pytest.mark.parametrize(
    ("files", "events", "step", "words"),
    [
        ({}, ended("API Error: 500", is_error=True), "first turn", "API Error: 500"),
        ({}, [], "first turn", "no result"),
        ({}, ended("Done! It says maple 4821."), "tool call", "called no tool"),
        (NOTE, [*WROTE, *ended("assistant\n\nmaple 4821")], "after a result", "template leaked"),
        ({}, [*used("Edit", "no file_path", True), *ended("Done.")], "create", "Edit failed: no file_path"),
        (NOTE, [*WROTE, *ended("It says maple 4821.")], "read back", "not read back"),
        (NOTE, [*WROTE, *READ, *ended("It is empty.")], "report", "It is empty."),
        (NOTE, [*WROTE, *READ, *ended("", subtype="error_max_turns")], "report", "still calling tools"),
    ],
)
def test_the_check_says_where_it_broke_though_claude_exits_0(launch, stand_ins, files, events, step, words):
    stand_ins.install("claude", files=files, events=events)
    done = launch("--check", "coder:4b")
    (broken,) = [line for line in done.out.splitlines() if line.startswith("✗")]
    assert done.code == 1
    assert broken.startswith(f"✗ {step} ")
    assert words in broken


@pytest.mark.lengthy
def test_a_model_that_stalls_is_blamed_for_the_step_that_it_had_reached(launch, stand_ins, monkeypatch):
    monkeypatch.setattr("dexterm.pipeline.launcher.check.TIMEOUT_S", 0.5)
    events = " ".join(shlex.quote(json.dumps(event)) for event in WROTE)
    script = f"#!/bin/sh\necho maple 4821 > note.txt; printf '%s\\n' {events}; exec /bin/sleep 60\n"
    (stand_ins.folder / "claude").write_text(script)
    last = launch("--check", "coder:4b").out.split("✗")[1]
    assert (last.startswith(" read back "), "stopped after 0.5 s" in last) == (True, True)
