"""Turning a step's Python from the user's checkout to the worktree, even if its command sets PYTHONPATH."""

import os
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dexterm.errors import DextermError
from dexterm.pipeline.fence.programs import install, write_program
from dexterm.pipeline.worktree import Worktree

_SITE = "DEXTERM_PYTHON_SITE"
_STRAYS = "bytecode"
_INSTALLED = re.compile(r"/lib(64)?/(python|pypy)\d")  # an environment is often kept inside the checkout
_ASSIGNMENT = re.compile(
    r"(?:^|[;&|({]) [ \t]* (?:(?:export|env|then|do|if|\w+=\S*)[ \t]+)* PYTHONPATH=(?P<value>(?=[^\s;]))?",
    re.MULTILINE | re.VERBOSE,
)


def own_code(worktree: Worktree, scratch: Path, env: Mapping[str, str]) -> dict[str, str]:
    """The variables that turn a step away from the user's checkout, to the same files in the worktree."""
    site, checkout = scratch / "python", worktree.repository.resolve()
    places = (str(checkout), str(worktree.path), str(scratch / _STRAYS))
    wishes = (env.get("PYTHONPYCACHEPREFIX") or None, env.get("PYTHONDONTWRITEBYTECODE", "") not in ("", "0"))
    install("sitecustomize.py.in", site / "sitecustomize.py", PLACES=ascii(places), WISHES=ascii(wishes))
    folders: list[str] = []
    for entry in dict.fromkeys(env.get("PATH", os.defpath).split(os.pathsep)):
        folder = _counterpart(entry, worktree)
        if _imports_from(Path(folder).parent, checkout):
            folders.append(str(_wrap_programs(Path(folder), scratch / f"bin-{len(folders)}", site)))
        folders.append(folder)
    return {
        "PATH": os.pathsep.join(folders),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(site), env.get("PYTHONPATH")])),
        _SITE: str(site),
        # sitecustomize undoes these two, so only a Python that escapes it leaves a trace of its imports.
        "PYTHONPYCACHEPREFIX": str(scratch / _STRAYS),
        "PYTHONDONTWRITEBYTECODE": "",
    }


def refuse_stray_imports(worktree: Worktree, scratch: Path) -> None:
    """Fail a step in which some Python imported the user's checkout after all."""
    checkout, strays = worktree.repository.resolve(), scratch / _STRAYS
    for compiled in strays.rglob("*.pyc"):
        folder = ("/" / compiled.parent.relative_to(strays)).resolve()
        ours = folder.is_relative_to(worktree.path) or folder.is_relative_to(scratch.resolve())
        if folder.is_relative_to(checkout) and not ours and not _INSTALLED.search(str(folder)):
            raise DextermError(
                f"Python imported {folder / compiled.name.partition('.')[0]}.py from your own checkout, "
                "so the result is not that of the run's commit.",
                "A script or Makefile that sets PYTHONPATH must extend it:  PYTHONPATH=$PYTHONPATH:FOLDER",
            )


def extending_pythonpath(script: str) -> str:
    """The script, with each of its assignments to PYTHONPATH keeping our folder first."""
    return _ASSIGNMENT.sub(lambda it: f'{it[0]}"${_SITE}"' + ("" if it["value"] is None else ":"), script)


def _counterpart(folder: str, worktree: Worktree) -> str:
    if Path(folder).is_relative_to(worktree.repository):
        twin = worktree.path / Path(folder).relative_to(worktree.repository)
        if twin.is_dir():
            return str(twin)
    return folder


def _imports_from(environment: Path, checkout: Path) -> bool:
    """Whether this Python environment has the checkout installed as editable."""
    for pattern in ("*.pth", "*editable*.py"):
        for record in environment.glob(f"lib/python*/site-packages/{pattern}"):
            with suppress(OSError):
                if os.fsencode(checkout) in record.read_bytes():
                    return True
    return False


def _wrap_programs(programs: Path, wrappers: Path, site: Path) -> Path:
    """A Makefile or a script may replace PYTHONPATH too, so these put our folder back as Python starts.

    With -I or -E Python ignores every variable, so there they can only make it leave its trace.
    """
    trace = shlex.quote(f"pycache_prefix={site.with_name(_STRAYS)}")
    write_program(
        wrapper := wrappers / ".wrapper",
        f'#!/bin/sh\nexport PYTHONPATH={shlex.quote(str(site))}"${{PYTHONPATH:+:$PYTHONPATH}}"\n'
        f'case "${{0##*/}} $1" in python*" -"[IE]* | python*" -"?[IE]*) set -- -X {trace} "$@";; esac\n'
        f'exec {shlex.quote(str(programs))}/"${{0##*/}}" "$@"\n',
    )
    for program in programs.glob("*"):
        with suppress(OSError), program.open("rb") as file:
            if os.access(program, os.X_OK) and (program.name.startswith("python") or file.read(2) == b"#!"):
                (wrappers / program.name).symlink_to(wrapper)
    return wrappers
