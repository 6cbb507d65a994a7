"""Imports are most of a short command's time, so each loads only the libraries that it uses."""

import subprocess
import sys

import pytest

from dexterm.engines.choose import engine_class
from dexterm.home.engine_table import ENGINES, HOSTED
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
        (["tape", "show", TAPES / "rug.tape"], {"pydantic"}),
        (["pipeline", "runs"], {"asyncio", "httpx", "pydantic"}),
        (["ai", "status"], {"asyncio", "httpx", "pydantic"}),
    ],
)
def test_a_light_command_loads_only_the_libraries_it_needs(dexterm, fake_ollama, command, needs):
    assert dexterm("ai", "host", fake_ollama.url).code == 0
    ran = subprocess.run([sys.executable, "-c", SHOW_MODULES, *command], capture_output=True, text=True)
    assert HEAVY.intersection(ran.stderr.split()) == needs


def test_the_table_tells_which_engines_are_hosted_without_loading_them():
    assert [name for name in ENGINES if engine_class(name).hosted] == list(HOSTED)
