"""`dexterm mcp` as a client starts it, and `mcp install`."""

import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from dexterm.analyst import server
from dexterm.home.ai import change_settings
from tests.analyst.coins import OTTER, RUG, WRAPPED


@pytest.mark.lengthy
async def test_the_server_speaks_stdio_and_rereads_ai_json_at_every_call(market, home):
    change_settings(engine="ollama", restrictions="paper")
    arguments = ["-m", "dexterm", "mcp", "--market", str(market)]
    started = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(started) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert ("propose_edit" in names, "paper_buy" in names) == (True, False)
        assert WRAPPED in (await client.call_tool("coin_dossier", {"mint": RUG})).content[0].text
        assert not (await client.call_tool("edit_watchlist", {"mint": OTTER})).is_error
        for engine in ("ollama", "claude"):  # choosing another engine does not change who is connected
            change_settings(engine=engine, restrictions="observe")
            assert (await client.call_tool("edit_watchlist", {"mint": RUG})).is_error
        (home / "ai.json").write_text('{"restrictions": "everything"}')
        broken = await client.call_tool("coin_dossier", {"mint": RUG})
        assert (broken.is_error, "restrictions" in broken.content[0].text) == (True, True)


@pytest.mark.parametrize(
    ("settings", "words", "token", "expected"),
    [
        ({}, [], "", "full"),
        ({"engine": "claude"}, [], "", "full"),
        ({"engine": "ollama"}, [], "", "propose"),
        ({"engine": "ollama"}, ["--engine", "claude"], "", "full"),
        ({"engine": "claude"}, ["--engine", "claude"], "ollama", "propose"),
        ({"restrictions": "full"}, ["--engine", "ollama"], "", "paper"),
    ],
)
def test_only_a_local_client_is_held_to_ai_json(
    dexterm, market, monkeypatch, settings, words, token, expected
):
    profiles = []

    async def note_the_profile(door):
        profiles.append(await door.profile())

    change_settings(**settings)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", token)
    monkeypatch.setattr(server, "serve", note_the_profile)
    assert dexterm("mcp", "--profile", "full", "--market", market, *words).code == 0
    assert profiles == [expected]


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_install_asks_the_client_to_add_the_server(dexterm, tmp_path, monkeypatch, home, client):
    assert "npm install" in dexterm("mcp", "install", client).err
    program = tmp_path / client
    program.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > {tmp_path}/words\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    assert dexterm("mcp", "install", client).code == 0

    words = (tmp_path / "words").read_text().splitlines()
    assert (words[:3], f"DEXTERM_HOME={home}" in words) == (["mcp", "add", "dexterm"], True)
    served = [sys.executable, "-P", "-m", "dexterm", "mcp", "--profile", "propose", "--engine", client]
    assert words[words.index("--") + 1 :] == served
    program.write_text("#!/bin/sh\necho 'bad config' >&2; exit 1\n")
    assert "bad config" in dexterm("mcp", "install", client).err
