"""The gate for CI: a tape is whole, replays the same, breaks no guarantee, and does so on every engine."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from dexterm.api.replays import replay_any
from dexterm.errors import DextermError
from dexterm.measure.parity.fakes import StandIn, stand_ins
from dexterm.measure.parity.trading import Mismatch, Parity, ParityResult
from dexterm.tape import survey
from dexterm.tape.read import Condition, Tape
from dexterm.tape.replay import Difference
from dexterm.tape.rerun import core_faults

if TYPE_CHECKING:
    from dexterm.measure.parity.chats import ChatDifference, ChatParityResult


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
            survey.verify(tape)
            if tape.condition != "intact":
                return GateResult(tape, failure=GateFailure(BrokenSeal(tape.condition, tape.broken_lines)))
        if tape.header.holds == "run":
            return self._check_run(tape)
        alone = replay_any(tape)
        if alone.difference:
            return GateResult(tape, failure=GateFailure(alone.difference))
        return self._result(tape, asyncio.run(self._through_chats(tape))) if alone.asks else GateResult(tape)

    def _check_run(self, tape: Tape) -> GateResult:
        tape.opening_book()  # names a tape that has none
        with core_faults():
            parity = Parity(tape, guarantees=True)
        if parity.alone.difference:
            return GateResult(tape, failure=GateFailure(parity.alone.difference))
        if not parity.alone.counts["ask"]:
            return GateResult(tape)
        return self._result(tape, asyncio.run(parity.through(self._chosen.values())))

    async def _through_chats(self, tape: Tape) -> "list[ChatParityResult]":
        from dexterm.measure.parity.chats import replay_chat

        return await asyncio.gather(*(replay_chat(Tape(tape.path), each) for each in self._chosen.values()))

    def _result(self, tape: Tape, found: "Sequence[ParityResult | ChatParityResult]") -> GateResult:
        result = GateResult(tape)
        for engine, each in zip(self._chosen, found, strict=True):
            result.counts[engine] = each.counts
            if each.difference and not result.failure:
                result.failure = GateFailure(each.difference, engine)
        return result


@contextmanager
def open_gate(engines: Collection[str]) -> Iterator[Gate]:
    with stand_ins() as every:
        yield Gate({engine: every[engine] for engine in engines})
