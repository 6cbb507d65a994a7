"""What a real `claude` finds under the fixtures. tests/live/test_agent_sdk.py starts one."""

import os
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.fakes.test_shims import plant


@pytest.fixture
def redirect_claude():
    return True


@pytest.mark.parametrize("fixture", ["claude_shim", "fake_ollama"])
def test_the_developers_provider_gives_way_to_the_script(fixture, request, monkeypatch):
    for name in (
        "ANTHROPIC_API_KEY",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "CLAUDE_CODE_USE_BEDROCK",
        "CLAUDE_CONFIG_DIR",
    ):
        monkeypatch.setenv(name, "canary")
    request.getfixturevalue(fixture).script("Paris")
    assert "canary" not in os.environ.values()
    body = {"model": "fake-tools", "max_tokens": 9, "messages": [{"role": "user", "content": "Capital?"}]}
    answer = httpx.post(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", json=body)
    assert answer.json()["content"] == [{"type": "text", "text": "Paris"}]


def test_the_fixtures_empty_settings_hide_no_leak_from_the_shim(claude_shim):
    plant(Path.home() / ".claude/CLAUDE.md", "canary")
    claude_shim.script("ok")
    subprocess.run([claude_shim.path, "-p", "hi"], input=b"", capture_output=True, check=True)
    assert "canary" in claude_shim.requests[0].attachments
