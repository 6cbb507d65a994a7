"""Collects tapes as tests, each judged as `dexterm parity` judges it.

pytest loads this into every run, so the rest of dexterm is imported only once there is a tape to collect.
"""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from dexterm.errors import DextermError

_SUFFIXES = (".tape", ".tape.gz")
_USUAL_NAME = "tapes"
_NOT_TESTS = ("__init__.py", "conftest.py")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("dexterm_tapes", "folders whose dexterm tapes are tests", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    for folder in config.getini("dexterm_tapes"):
        if not _tapes_in(folder):
            raise pytest.UsageError(f"dexterm_tapes names {folder}, which holds no tape.")
        # A folder outside `testpaths` would be left out, and the run would pass without it.
        is_searched = any(map(folder.is_relative_to, _searched(config)))
        if config.args_source != config.ArgsSource.ARGS and not is_searched:
            config.args.append(str(folder))
    for path in _searched(config):
        if path.name == _USUAL_NAME and path.is_dir() and not _holds_tests(path) and not _tapes_in(path):
            raise pytest.UsageError(f"{path} holds no tape.")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.name.lower().endswith(_SUFFIXES):
        for group in _groups(parent.config):
            if file_path.is_relative_to(group):
                return TapeFile.from_parent(parent, path=file_path, group=group)
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    """Add the tapes that pytest passes over: broken links, and those in folders such as `build`."""
    config = session.config
    done = {item.path for item in items}
    searched = _searched(config)
    ignored = _absolute(config, [*(config.option.ignore or ()), *(config.option.ignore_glob or ())])
    for group in _groups(config):
        for path in _tapes_in(group):
            places = (path, *path.parents)
            is_ignored = any(fnmatch(str(place), str(each)) for place in places for each in ignored)
            if path not in done and not is_ignored and any(map(path.is_relative_to, searched)):
                done.add(path)
                items.extend(TapeFile.from_parent(session, path=path, group=group).collect())


def _absolute(config: pytest.Config, paths: Iterable[str]) -> list[Path]:
    return [Path(os.path.normpath(config.invocation_params.dir / each)) for each in paths]


def _searched(config: pytest.Config) -> list[Path]:
    return _absolute(config, (each.partition("::")[0] for each in config.args))


def _groups(config: pytest.Config) -> list[Path]:
    """The folders whose tapes are tests, and the tapes that were named alone.

    Beside tests a tape is probably their data, unless the settings or the folder's name say otherwise.
    """
    named = [path for path in _searched(config) if path.name == _USUAL_NAME or not _holds_tests(path)]
    return [*_absolute(config, config.getini("dexterm_tapes")), *named]


@cache
def _holds_tests(path: Path) -> bool:
    return path.is_dir() and any(file.name not in _NOT_TESTS for file in path.rglob("*.py"))


def _tapes_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    from dexterm.tape.read import tape_files

    return tape_files(folder)


class TapeFile(pytest.File):
    """`group` is the folder that made this tape a test, or the tape itself if it was named alone."""

    def __init__(self, *, group: Path, **node: Any) -> None:
        super().__init__(**node)
        self.group = group

    def collect(self) -> Iterator[pytest.Item]:
        yield TapeItem.from_parent(self, name="parity")


class TapeItem(pytest.Item):
    parent: TapeFile

    def runtest(self) -> None:
        try:
            lines = self._failure()
        except DextermError as error:
            lines = [error.cause, error.fix]
        if lines:
            pytest.fail("\n".join(lines), pytrace=False)

    def _failure(self) -> list[str]:
        from dexterm.api.gate import nothing_to_compare, open_gate
        from dexterm.cli.output.gate import failure_lines
        from dexterm.home.engine_table import ENGINES

        with open_gate(ENGINES) as gate:
            result = gate.check(self.path)
        if result.failure:
            return failure_lines(result.tape, result.failure)
        if not result.counts and not _has_an_ask(self.parent.group):
            raise nothing_to_compare(self.parent.group)
        return []

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.path.name


@cache
def _has_an_ask(group: Path) -> bool:
    from dexterm.api.replays import replay_any
    from dexterm.cli.paths import named_tapes
    from dexterm.tape.read import Tape

    for path in named_tapes([group]):
        try:
            if replay_any(Tape(path)).asks:
                return True
        except DextermError:
            continue  # That tape's own test fails with this error.
    return False
