"""Imports are most of a short command's time, so each loads only the libraries that it uses."""

import subprocess
import sys

import pytest

from dexterm.engines.choose import engine_class
from dexterm.home.engine_table import ENGINES, HOSTED
from tests.parity.scenarios import TAPES
from tests.scripted import A

SHOW_MODULES = """
import atexit, sys
atexit.register(lambda: print(*(name for name, module in sys.modules.items() if module), file=sys.stderr))
import dexterm.__main__
"""
HEAVY = {"aiohttp", "asyncio", "click", "_duckdb", "httpx", "liquid", "mcp", "pydantic", "rich", "textual"}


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
@pytest.mark.lengthy
def test_a_light_command_loads_only_the_libraries_it_needs(dexterm, fake_ollama, command, needs):
    assert dexterm("ai", "host", fake_ollama.url).code == 0
    ran = subprocess.run([sys.executable, "-c", SHOW_MODULES, *command], capture_output=True, text=True)
    assert HEAVY.intersection(ran.stderr.split()) == needs


@pytest.mark.lengthy
def test_importing_trades_loads_the_database_engine_and_none_of_the_rules(tmp_path):
    (tmp_path / "trades.csv").write_text(f"time,mint,market_cap_sol\n1758369600000,{A},33.7\n")
    command = [sys.executable, "-c", SHOW_MODULES, "tape", "import", "trades.csv", "--out", "market.tape"]
    ran = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True)
    assert (HEAVY | {"duckdb", "dateutil", "importlib.metadata"}) & set(ran.stderr.split()) == {"_duckdb"}


def test_the_table_tells_which_engines_are_hosted_without_loading_them():
    assert [name for name in ENGINES if engine_class(name).hosted] == list(HOSTED)
