"""A project that has only dexterm-fakes, beside the clients that .ci/install-programs put in `clients`."""

import os
import re
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.live

HERE = Path(__file__).parent
CLIENTS, CASSETTE = ((HERE / "fresh_project" / name).read_text() for name in ("clients.py", "cassette.py"))
KEY = "shop-0123456789"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """A new environment that sees the cached clients, and has this checkout's fakes from a wheel."""
    folder = tmp_path_factory.mktemp("environment")
    cached = Path(os.environ["DEXTERM_LIVE_PROGRAMS"], "clients")
    subprocess.run([cached / "bin/python", "-m", "venv", "--without-pip", folder], check=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "clients.pth").write_text(str(cached / packages.relative_to(folder)))
    python = folder / "bin/python"
    install = ["install", "-q", "--no-index", "--no-build-isolation", HERE.parents[1] / "fakes"]
    subprocess.run([python, "-m", "pip", *install], check=True)
    return python


@pytest.fixture
def run_pytest(python, tmp_path):
    def run(source, *arguments, **variables):
        (tmp_path / "test_app.py").write_text(source)
        # litellm would otherwise fetch its price list when it is imported.
        variables |= {"HOME": str(tmp_path), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        command = [
            python,
            "-m",
            "pytest",
            "-q",
            "--tb=short",
            "--allow-hosts=127.0.0.1",
            "--allow-unix-socket",
        ]
        done = subprocess.run(
            [*command, *arguments], cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def test_six_clients_chat_stream_call_tools_fill_schemas_and_embed(run_pytest):
    run_pytest(CLIENTS)


def test_a_real_model_is_recorded_and_then_played(run_pytest, real_ollama, tmp_path):
    run_pytest(CASSETTE, OLLAMA_HOST=real_ollama, SHOP_API_KEY=KEY)
    run_pytest(CASSETTE, "--ollama-record=none", SHOP_API_KEY="dummy")
    recorded, played = (tmp_path / "heard.txt").read_text().splitlines()
    assert recorded == played
    assert KEY not in (tmp_path / "cassettes/test_app/test_a_real_model.jsonl").read_text()


def test_the_readmes_examples_pass(run_pytest, real_ollama):
    [examples] = re.findall(r"```python\n(.*?)```", (HERE.parents[1] / "fakes/README.md").read_text(), re.S)
    run_pytest(examples, "--ollama-upstream", real_ollama)
