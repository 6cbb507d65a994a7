"""The gate for CI: a tape is whole, replays the same, breaks no guarantee, and does so on every engine."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from dexterm.api.replays import replay_any
from dexterm.errors import DextermError
from dexterm.measure.parity.fakes import StandIn, stand_ins
from dexterm.measure.parity.trading import Mismatch, through
from dexterm.tape.read import Condition, Tape
from dexterm.tape.replay import Difference

if TYPE_CHECKING:
    from dexterm.measure.parity.chats import ChatDifference


@dataclass
class BrokenSeal:
    condition: Condition
    broken_lines: tuple[int, int] | None


@dataclass
class GateFailure:
    """`engine` is None when the tape fails with no engine involved."""

    cause: "BrokenSeal | Difference | Mismatch | ChatDifference | str"
    engine: str | None = None


@dataclass
class GateResult:
    """`counts` has what each engine compared, and is empty if no model was asked on the tape."""

    tape: Tape
    counts: dict[str, Counter[str]] = field(default_factory=dict)
    failure: GateFailure | None = None


def nothing_to_compare(path: Path) -> DextermError:
    fix = "The gate passes only if a model was asked on some tape. Record one with:  dexterm autotrade run"
    return DextermError(f"There is nothing to compare on {path}.", fix)


class Gate:
    def __init__(self, chosen: dict[str, StandIn]) -> None:
        self._chosen = chosen

    def check(self, path: Path, *, sealed: bool = True) -> GateResult:
        """With `sealed`, a cut or edited tape fails, since what is left of it may well replay."""
        tape = Tape(path)
        if sealed:
            tape.verify()
            if tape.condition != "intact":
                return GateResult(tape, failure=GateFailure(BrokenSeal(tape.condition, tape.broken_lines)))
        alone = replay_any(tape, guarantees=True)
        if alone.difference:
            return GateResult(tape, failure=GateFailure(alone.difference))
        return asyncio.run(self._through_engines(tape)) if alone.asks else GateResult(tape)

    async def _through_engines(self, tape: Tape) -> GateResult:
        result = GateResult(tape)
        found = await asyncio.gather(*(_through(Tape(tape.path), each) for each in self._chosen.values()))
        for engine, (counts, cause) in zip(self._chosen, found, strict=True):
            result.counts[engine] = counts
            if cause and not result.failure:
                result.failure = GateFailure(cause, engine)
        return result


@contextmanager
def open_gate(engines: Collection[str]) -> Iterator[Gate]:
    with stand_ins() as every:
        yield Gate({engine: every[engine] for engine in engines})


async def _through(
    tape: Tape, stand_in: StandIn
) -> "tuple[Counter[str], Difference | Mismatch | ChatDifference | None]":
    if tape.header.holds == "chat":
        from dexterm.measure.parity.chats import replay_chat

        chat = await replay_chat(tape, stand_in)
        return chat.counts, chat.difference
    run = await through(tape, stand_in)
    return run.verdict.counts + Counter(wrapper=run.wrappers), run.mismatch or run.verdict.difference
