"""dexterm parity"""

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dexterm.cli.output.difference import difference_lines
from dexterm.cli.output.screen import AsJson, say, say_json, say_table
from dexterm.cli.paths import named_tapes
from dexterm.errors import DextermError
from dexterm.home.engine_table import ENGINES
from dexterm.measure.parity.fakes import OllamaStandIn, ShimStandIn, stand_ins
from dexterm.measure.parity.trading import ParityResult, through
from dexterm.tape.format import plain
from dexterm.tape.read import Tape

COUNTED = ("ask", "clamp", "refusal", "fill", "wrapper")
NOTHING_TO_COMPARE = "A tape passes only if a model was asked on it. Record one with:  dexterm autotrade run"

Shown = tuple[dict[str, Any], list[str]]  # a difference, for programs and for people


def parity(*tapes: Path, as_json: AsJson = False) -> int:
    """Prove that every engine gives a tape's clamps, refusals and fills.

    Parameters
    ----------
    tapes
        Tapes of runs or of chats, or folders of them.
    """
    return check(named_tapes(tapes), ENGINES, as_json=as_json)


async def _finding(tape: Tape, stand_in: OllamaStandIn | ShimStandIn) -> tuple[Counter[str], Shown | None]:
    if tape.header.holds == "chat":
        from dexterm.measure.parity.chats import replay_chat

        chat = await replay_chat(tape, stand_in)
        return chat.counts, (asdict(chat.difference), chat.difference.as_lines()) if chat.difference else None
    tape.core()  # refuses a tape that holds no run
    run = await through(tape, stand_in)
    return run.verdict.counts + Counter(wrapper=run.wrappers), _difference(run)


async def _findings(
    path: Path, chosen: dict[str, OllamaStandIn | ShimStandIn]
) -> dict[str, tuple[Counter[str], Shown | None]]:
    found = await asyncio.gather(*(_finding(Tape(path), stand_in) for stand_in in chosen.values()))
    return dict(zip(chosen, found, strict=True))


def _difference(finding: ParityResult) -> Shown | None:
    if mismatch := finding.mismatch:
        where = f"{mismatch.what} differs at byte {mismatch.byte}, for {mismatch.mint} at t={mismatch.t}"
        return asdict(mismatch), [
            where,
            f"the core wrote  {mismatch.sent!a}",
            f"the fake got    {mismatch.received!a}",
        ]
    if difference := finding.verdict.difference:
        return plain(difference), difference_lines(difference)
    return None


def check(files: Sequence[Path], engines: Collection[str], *, as_json: bool) -> int:
    totals = {engine: Counter[str]() for engine in engines}
    with stand_ins() as every:
        chosen = {engine: every[engine] for engine in engines}
        for path in files:
            for engine, (counts, difference) in asyncio.run(_findings(path, chosen)).items():
                if difference:
                    return _report_difference(path, engine, *difference, as_json=as_json)
                if not counts["ask"]:
                    raise DextermError(f"There is nothing to compare on {path}.", NOTHING_TO_COMPARE)
                totals[engine] += counts
    kinds = (*COUNTED, "call") if any(total["call"] for total in totals.values()) else COUNTED
    if as_json:
        sums = {engine: {f"{kind}s": total[kind] for kind in kinds} for engine, total in totals.items()}
        say_json({"passed": True, "tapes": len(files), "engines": sums})
        return 0
    rows = ([engine, *(total[kind] for kind in kinds), "✓"] for engine, total in totals.items())
    say_table(["engine", *(f"{kind}s" for kind in kinds), "same"], rows)
    subject = files[0].name if len(files) == 1 else f"{len(files)} tapes"
    say(f"✓ Parity holds on {subject}: the same records, and the same text byte for byte.", "green")
    return 0


def _report_difference(
    path: Path, engine: str, fields: dict[str, Any], lines: list[str], *, as_json: bool
) -> int:
    if as_json:
        say_json({"passed": False, "tape": str(path), "engine": engine, "difference": fields})
    else:
        say(f"✗ Through {engine}, {path} does not come out the same. The first difference:", "red")
        for line in lines:
            say(f"  {line}")
    return 1
