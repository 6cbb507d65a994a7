"""Collects tapes as tests, each judged as `dexterm parity` judges it.

pytest loads this into every run, so the rest of dexterm is imported only once there is a tape to collect.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from dexterm.errors import DextermError

_SUFFIXES = (".tape", ".tape.gz")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("dexterm_tapes", "folders whose dexterm tapes are tests", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    for folder in config.getini("dexterm_tapes"):
        if not any(path.name.endswith(_SUFFIXES) for path in folder.rglob("*")):
            raise pytest.UsageError(f"dexterm_tapes names {folder}, which holds no tape.")
        # A folder outside `testpaths` would be left out, and the run would pass without it.
        searched = [config.invocation_params.dir / each for each in config.args]
        if config.args_source != config.ArgsSource.ARGS and not any(map(folder.is_relative_to, searched)):
            config.args.append(str(folder))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if not file_path.name.endswith(_SUFFIXES):
        return None
    listed = [each for each in parent.config.getini("dexterm_tapes") if file_path.is_relative_to(each)]
    # Beside Python files a tape is probably some test's data, and is no test until the settings say so.
    named = [each for each in (file_path, *file_path.parents) if parent.session.isinitpath(each)]
    group = next(iter(listed or [each for each in named if not _holds_python(each)]), None)
    if group is None:
        return None
    return TapeFile.from_parent(parent, path=file_path, group=group)


@cache
def _holds_python(path: Path) -> bool:
    return path.is_dir() and any(path.rglob("*.py"))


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
    from dexterm.api.any_tape import replay_any
    from dexterm.cli.paths import named_tapes
    from dexterm.tape.read import Tape

    for path in named_tapes([group]):
        try:
            if replay_any(Tape(path)).asks:
                return True
        except DextermError:
            continue  # That tape's own test fails with this error.
    return False
