"""`dexterm-fakes`, the pytest plugin and the manual's examples, as another project meets them."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from dexterm_fakes.cli import main
from tests.fakes.talk import said

MANUAL = Path(__file__).parents[2] / "docs" / "fakes.md"
FAILING = """
def test_unplayed(fake_ollama):
    fake_ollama.script("never asked for")
"""


@contextmanager
def running(*arguments):
    command = ["dexterm-fakes", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        server = SimpleNamespace(url=process.stdout.readline().strip())
        try:
            yield server
        finally:
            process.terminate()
            server.ending = process.wait(), process.stderr.read()


@pytest.mark.lengthy
def test_the_commands_serve_record_and_report_an_unplayed_reply(tmp_path):
    (tmp_path / "script.json").write_text('["one", "two"]')
    with (
        running("ollama", "--script", tmp_path / "script.json", "--model", "mine") as fake,
        running("record", "--upstream", fake.url, "--out", tmp_path / "out.jsonl") as proxy,
    ):
        assert said(proxy, model="mine") == "one"
    assert proxy.ending == (0, "")
    assert fake.ending == (
        1,
        "✗ fake Ollama: never played: 'two': the script is longer than the 1 asked for.\n",
    )
    assert "mine" in (tmp_path / "out.jsonl").read_text()


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        ("ollama --script a --tape b", "^2$"),
        ("ollama --port 70000", "^2$"),
        ("ollama --tape missing.tape", "missing.tape: cannot be read"),
        ("ollama --port {port}", "Choose another port"),
        ("record --upstream nowhere", "must be a URL"),
    ],
)
def test_a_wrong_call_ends_without_a_traceback(fake_ollama, monkeypatch, arguments, ending):
    port = fake_ollama.url.rpartition(":")[2]
    monkeypatch.setattr(sys, "argv", ["dexterm-fakes", *arguments.format(port=port).split()])
    with pytest.raises(SystemExit, match=ending):
        main()


def test_the_plugin_imports_none_of_the_fakes():
    script = "import sys, dexterm_fakes.plugin; print(*sorted(sys.modules))"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    heavy = [name for name in imported.stdout.split() if name.startswith(("dexterm", "aiohttp"))]
    assert heavy == ["dexterm_fakes", "dexterm_fakes.plugin"]


@pytest.mark.parametrize("workers", ["0", pytest.param("2", marks=pytest.mark.slow)])
@pytest.mark.lengthy
def test_the_manuals_examples_pass_in_an_empty_project_and_a_bad_script_fails(tmp_path, workers):
    examples = "\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S))
    (tmp_path / "test_manual.py").write_text(examples + FAILING)
    unused = [f"-pno:{name}" for name in ("hypothesispytest", "randomly", "syrupy")]
    command = [sys.executable, "-m", "pytest", "-q", "--assert=plain", "--tb=short", "-n", workers, *unused]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert f"1 failed, {examples.count('def test_')} passed in" in output, output
    assert "never played: 'never asked for'" in output
