"""The words after `tape shrink --keep`, as a condition."""

import asyncio
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dexterm.engines.children import Finished, run_to_end
from dexterm.errors import DextermError, UsageError
from dexterm.tape.conditions import BrokenGuarantee, Crash, OnDisk, Refused
from dexterm.tape.read import Tape
from dexterm.tape.shrink import Condition

COMMAND_TIMEOUT_S = 600
CHOICES = """\
broken                a guarantee is broken
crash                 the core raises an exception
refusal=REASON        a refusal with this reason is made
engines=A,B           these engines disagree; one alone is compared with the core
build=COMMAND         another build of dexterm does not replay what this one records
'exit=N COMMAND {}'   the command exits with N, given each try's tape in place of {}"""


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError as error:
        raise UsageError(f"The command in --keep cannot be split into words: {error}.") from None


def _run(words: list[str], tape: Path) -> Finished:
    placed = [word.replace("{}", str(tape)) for word in words]
    placed += [str(tape)] if placed == words else []
    if (ran := asyncio.run(run_to_end(placed, COMMAND_TIMEOUT_S))).status is None:
        raise DextermError(f"{words[0]} ran for over {COMMAND_TIMEOUT_S} s on one try.")
    return ran


def _other_build_differs(words: list[str], tape: Path) -> bool:
    # Its exit code alone would also count a build that cannot start, or cannot read the tape.
    return b'"matches": false' in _run([*words, "replay", "{}", "--json"], tape).stdout


@contextmanager
def _engines_disagree(names: list[str]) -> Iterator[Condition]:
    from dexterm.measure.parity.fakes import stand_ins
    from dexterm.measure.parity.trading import Parity

    with stand_ins() as every:
        if not set(names) <= set(every):
            raise UsageError("--keep engines= names an unknown engine.", f"Choose from: {', '.join(every)}")

        def disagree(tape: Path) -> bool:
            found = asyncio.run(Parity(Tape(tape)).through([every[name] for name in dict.fromkeys(names)]))
            first, *others = [each.difference for each in found]
            return any(other != first for other in others or [None])

        yield OnDisk(f"a difference through {' and '.join(names)}", disagree)


@contextmanager
def condition(keep: str) -> Iterator[Condition]:
    match keep.strip().partition("="):
        case "broken", "", _:
            yield BrokenGuarantee()
        case "crash", "", _:
            yield Crash()
        case "refusal", _, reason if reason:
            yield Refused(reason.strip())
        case "engines", _, names if names:
            with _engines_disagree([name.strip() for name in names.split(",")]) as disagree:
                yield disagree
        case "build", _, command if words := _words(command):
            yield OnDisk("a difference between two builds", lambda tape: _other_build_differs(words, tape))
        case "exit", _, command if len(words := _words(command)) > 1 and words[0].isdecimal():
            status, program = int(words[0]), words[1:]
            yield OnDisk(
                f"a command's exit status {status}", lambda tape: _run(program, tape).status == status
            )
        case _:
            raise UsageError("--keep takes one of these conditions:", CHOICES)
