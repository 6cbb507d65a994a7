"""Imports are most of a short command's time, so each loads only the libraries that it uses."""

import subprocess
import sys

import pytest

from tests.parity.scenarios import TAPES

SHOW_MODULES = """
import atexit, sys
atexit.register(lambda: print(*(name for name, module in sys.modules.items() if module), file=sys.stderr))
import dexterm.__main__
"""
HEAVY = {"aiohttp", "asyncio", "click", "duckdb", "httpx", "liquid", "mcp", "pydantic", "rich", "textual"}


@pytest.mark.parametrize(
    ("command", "needs"),
    [
        (["--help"], {"rich"}),
        (["replay", TAPES / "rug.tape"], {"pydantic"}),
        (["pipeline", "runs"], {"asyncio", "httpx", "pydantic"}),
        (["ai", "status"], {"asyncio", "httpx", "pydantic"}),
    ],
)
def test_a_light_command_loads_only_the_libraries_it_needs(dexterm, fake_ollama, command, needs):
    assert dexterm("ai", "host", fake_ollama.url).code == 0
    ran = subprocess.run([sys.executable, "-c", SHOW_MODULES, *command], capture_output=True, text=True)
    assert HEAVY.intersection(ran.stderr.split()) == needs
