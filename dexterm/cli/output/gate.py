"""Why a tape fails the gate, in words."""

from dexterm.api.gate import BrokenSeal, GateFailure
from dexterm.cli.output.difference import difference_lines, other_build_lines
from dexterm.cli.paths import typed
from dexterm.measure.parity.trading import Mismatch
from dexterm.tape.read import Tape
from dexterm.tape.replay import Difference


def failure_lines(tape: Tape, failure: GateFailure) -> list[str]:
    """A headline, then the details."""
    heading = f"{tape.path} does not replay the same. The first difference:"
    if failure.engine:
        heading = f"Through {failure.engine}, {tape.path} does not come out the same. The first difference:"
    bless = f"dexterm tape bless {typed(tape.path)}"
    match cause := failure.cause:
        case BrokenSeal(broken_lines=(first, last)):
            return [
                f"{tape.path} was edited: lines {first:,} to {last:,} do not match their seal.",
                f"Restore it from a copy. If the edit is intended:  {bless}",
            ]
        case BrokenSeal():
            return [
                f"{tape.path} is cut: it ends too soon, so part of it may be missing.",
                f"Restore it from a copy. To accept what is left of it:  {bless}",
            ]
        case Difference() if failure.engine:
            return [heading, *difference_lines(cause)]
        case Difference(breach=None):
            advice = ["", f"If the change is intended:  {bless}"]
            return [heading, *difference_lines(cause), *other_build_lines(tape.header), *advice]
        case Difference():
            return [f"On {tape.path} the core breaks a guarantee:", *difference_lines(cause)]
        case Mismatch():
            return [
                heading,
                f"{cause.what} differs at byte {cause.byte}, for {cause.mint} at t={cause.t}",
                f"the core wrote  {cause.sent!a}",
                f"the fake got    {cause.received!a}",
            ]
        case str():
            return [heading, cause]
        case _:
            return [heading, *cause.as_lines()]
