"""Every test gets a temporary home, a scrubbed environment and fixed seeds.

Sockets are held to loopback by pytest-socket, switched on in pyproject.toml.
"""

import asyncio
import gc
import os
import shutil
import signal
import sys
import tempfile
from itertools import count
from pathlib import Path
from random import Random

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A suite run in the background inherits an ignored SIGINT, and tests of Ctrl-C need a terminal's.
signal.signal(signal.SIGINT, signal.default_int_handler)

# By default, a third of the collection goes on searching fresh imports for garbage.
gc.set_threshold(100_000)

# The tests' children write bytecode in any case. Without it, each worker compiles every test on every run.
sys.dont_write_bytecode = False

KEPT_VARIABLES = ("PYTEST_", "DEXTERM_LIVE_", "PYTHONPYCACHEPREFIX")
SHARED_DATA = Path(__file__).parent.parent / "shared" / "data"
USERS = count()
MEMORY = Path("/dev/shm")


def pytest_configure():
    """The tests' many small files go to memory, where it has room for them and lets programs run."""
    if "TMPDIR" not in os.environ and MEMORY.is_dir():
        is_roomy = shutil.disk_usage(MEMORY).free > 2**31
        if is_roomy and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC:
            tempfile.tempdir = str(MEMORY)


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, to use the time in which a test waits for a child or a timeout."""
    cores = yield
    return cores if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ else cores + 1


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """dexterm's home for this test. PATH holds only this Python and the system's own programs."""
    # Not mktemp, which lists every earlier test's folder to find a free number.
    user = tmp_path_factory.getbasetemp() / "home" / str(next(USERS))
    user.mkdir(parents=True)
    for name in [name for name in os.environ if not name.startswith(KEPT_VARIABLES)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), "/usr/bin", "/bin"]))
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("DEXTERM_HOME", str(user / ".dexterm"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("COLUMNS", "120")
    return user / ".dexterm"


@pytest.fixture(autouse=True, scope="session")
def children_start_unwatched():
    """Naming a child to the watcher takes a fork of all pytest's memory, which costs more than the child.

    The watcher acts only once dexterm has died, so the tests of it start dexterm as a process.
    """
    start = asyncio.create_subprocess_exec
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(asyncio, "create_subprocess_exec", lambda *a, preexec_fn=None, **k: start(*a, **k))
        yield


@pytest.fixture(autouse=True, scope="session")
def no_wait_for_the_disk():
    """Only a power cut could tell."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: None)
        yield


@pytest.fixture
def redirect_claude():
    """These tests point `claude` themselves, and some show that it leaves the user's own files unread."""
    return False


@pytest.fixture(scope="session")
def real_data():
    """Public market captures, which the repository does not carry."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real market captures (../shared/data) are not on this machine")
    return SHARED_DATA


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Each worker takes the files in its own order, so that in a fresh clone they share the compiling."""
    report = yield
    if isinstance(collector, pytest.Directory) and hasattr(collector.config, "workerinput"):
        Random().shuffle(report.result)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """The workers must end with one order, which pytest-randomly then shuffles."""
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: item.path)
    return (yield)


def pytest_collection_finish():
    """The modules and the tests last to the end, and each search of them for garbage takes 0.4 s."""
    gc.freeze()
    gc.set_threshold(10_000, 50, 100)  # young garbage is freed fastest while it is in the processor's cache


def pytest_sessionfinish():
    """One search finds what was left unclosed. pytest would then repeat it on all that survived."""
    gc.collect()
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """A live test that is skipped has shown nothing, so it fails."""
    report = yield
    if report.skipped and item.get_closest_marker("live"):
        report.outcome, report.longrepr = "failed", f"A live test may not be skipped: {report.longrepr[-1]}"
    return report
