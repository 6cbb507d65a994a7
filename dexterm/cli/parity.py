"""dexterm parity"""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from dexterm.api.gate import GateFailure, GateResult, nothing_to_compare, open_gate
from dexterm.cli.output.gate import failure_lines
from dexterm.cli.output.screen import AsJson, say, say_json, say_table
from dexterm.cli.paths import named_tapes
from dexterm.home.engine_table import ENGINES
from dexterm.tape.format import plain
from dexterm.tape.read import Tape

COUNTED = ("ask", "clamp", "refusal", "fill", "wrapper")


def parity(*tapes: Path, as_json: AsJson = False) -> int:
    """Prove that every engine gives a tape's clamps, refusals and fills.

    The tape must also be intact, and break no guarantee. In a folder, a tape on which no model was asked is
    only replayed.

    Parameters
    ----------
    tapes
        Tapes of runs or of chats, or folders of them.
    """
    return check(tapes, ENGINES, as_json=as_json)


def check(paths: Sequence[Path], engines: Collection[str], *, as_json: bool, sealed: bool = True) -> int:
    named_tapes(paths)  # refuses an empty folder before any work is done
    results: list[GateResult] = []
    with open_gate(engines) as gate:
        for path in paths:
            first = len(results)
            for file in named_tapes([path]):
                results.append(result := gate.check(file, sealed=sealed))
                if result.failure:
                    _report_failure(result.tape, result.failure, as_json=as_json)
                    return 1
            if not any(result.counts for result in results[first:]):
                if result.tape.header.holds != "chat":
                    result.tape.opening_book()  # names a tape that holds no run
                raise nothing_to_compare(path)
    _report_success(results, engines, as_json=as_json)
    return 0


def _report_success(results: list[GateResult], engines: Collection[str], *, as_json: bool) -> None:
    compared = [result for result in results if result.counts]
    totals = {engine: sum((each.counts[engine] for each in compared), Counter[str]()) for engine in engines}
    kinds = (*COUNTED, "call") if any(total["call"] for total in totals.values()) else COUNTED
    no_asks = len(results) - len(compared)
    if as_json:
        sums = {engine: {f"{kind}s": total[kind] for kind in kinds} for engine, total in totals.items()}
        say_json({"passed": True, "tapes": len(results), "without_asks": no_asks, "engines": sums})
        return
    rows = ([engine, *(total[kind] for kind in kinds), "✓"] for engine, total in totals.items())
    say_table(["engine", *(f"{kind}s" for kind in kinds), "same"], rows)
    subject = compared[0].tape.path.name if len(compared) == 1 else f"{len(compared)} tapes"
    say(f"✓ Parity holds on {subject}: the same records, and the same text byte for byte.", "green")
    if no_asks:
        say(f"  No model was asked on {no_asks} more, which passed with no engine.")


def _report_failure(tape: Tape, failure: GateFailure, *, as_json: bool) -> None:
    if as_json:
        where = {"tape": str(tape.path), "engine": failure.engine}
        say_json({"passed": False, **where, "difference": plain(failure.cause)})
        return
    first, *rest = failure_lines(tape, failure)
    say(f"✗ {first}", "red")
    for line in rest:
        say(f"  {line}" if line else "")
