"""dexterm tape verify, diff, bless and shrink"""

from pathlib import Path
from typing import Any

from dexterm.cli.output.screen import AsJson, console, say, say_json, say_table
from dexterm.cli.output.story import Story
from dexterm.cli.paths import named_tapes
from dexterm.errors import INTERRUPTED, DextermError
from dexterm.measure.shrink_conditions import condition
from dexterm.tape import bless as blessing
from dexterm.tape import survey
from dexterm.tape.describe import counted, short, sol
from dexterm.tape.diff import Comparison, compare
from dexterm.tape.format import TapeError, plain
from dexterm.tape.read import Tape
from dexterm.tape.replay import events_of
from dexterm.tape.shrink import Excerpt, Shrinker, save
from dexterm.tape.write import require_new

ROWS_SHOWN = 20


def _examine(path: Path) -> dict[str, Any]:
    tape = Tape(path)
    try:
        lines = survey.verify(tape)
    except TapeError as error:
        return {"condition": "edited", "detail": error.cause}
    if tape.broken_lines:
        first, last = tape.broken_lines
        many = f"Lines {first:,} to {last:,} are not as they were sealed."
        detail = many if first < last else f"Line {first:,} is not as the tape was sealed."
    elif tape.condition == "cut":
        sealed = f"seals vouch for it up to line {tape.sealed_to:,}" if tape.sealed_to else "it has no seal"
        detail = f"It ends too soon. Its {lines:,} events and records can be read, and {sealed}."
    else:
        detail = f"{lines:,} events and records, all sealed."
    return {"condition": tape.condition, "detail": detail}


def verify(*tapes: Path, as_json: AsJson = False) -> int:
    """Tell an intact tape from an edited or cut one.

    Parameters
    ----------
    tapes
        Tapes of any kind, or folders of them.
    """
    found = [{"tape": str(path)} | _examine(path) for path in named_tapes(tapes)]
    intact = all(each["condition"] == "intact" for each in found)
    if as_json:
        say_json({"intact": intact, "tapes": found})
    else:
        for each in found:
            mark, style = ("✓", "green") if each["condition"] == "intact" else ("✗", "red")
            say(f"{mark} {each['tape']} is {each['condition']}. {each['detail']}", style)
    return int(not intact)


def _comparison_json(comparison: Comparison) -> dict[str, Any]:
    changes = [
        {"only_in": "first" if first else "second"} | plain(line) for first, line in comparison.changes
    ]
    return {"same": comparison.same, **vars(comparison), "changes": changes}


def _say_changes(comparison: Comparison) -> None:
    story = Story()
    for first, record in comparison.changes[:ROWS_SHOWN]:
        say(f"{'-' if first else '+'} {story.row(record)[0]}", "red" if first else "green")
    if comparison.changed > ROWS_SHOWN:
        say(f"  and {comparison.changed - ROWS_SHOWN:,} more")


def _say_unlike(heading: str, pairs: dict[str, tuple[Any, Any]]) -> None:
    def cell(name: str, value: Any) -> Any:
        return "-" if value is None else sol(value) if name.endswith("_lamports") else value

    rows = [[name.removesuffix("_lamports"), *(cell(name, v) for v in pair)] for name, pair in pairs.items()]
    if rows:
        say_table([heading, "first (-)", "second (+)"], rows[:ROWS_SHOWN])
        say(f"  and {len(rows) - ROWS_SHOWN:,} more\n" if len(rows) > ROWS_SHOWN else "")


def diff(first: Path, second: Path, /, *, as_json: AsJson = False) -> int:
    """Compare two runs: their settings, results, coins and records."""
    comparison = compare(Tape(first), Tape(second))
    if as_json:
        say_json(_comparison_json(comparison))
        return int(not comparison.same)
    _say_unlike("setting", comparison.settings)
    _say_unlike("result", comparison.figures)
    _say_unlike("coin", {short(mint): pair for mint, pair in comparison.coins.items()})
    _say_changes(comparison)
    if comparison.same:
        say("✓ The same market, and the same decisions, clamps, refusals and fills.", "green")
    else:
        market = "the same market" if comparison.same_market else "different markets"
        say(
            f"✗ On {market}, {counted(comparison.changed, 'record is', 'records are')} in one run only.",
            "red",
        )
    return int(not comparison.same)


def _say_blessing(path: Path, result: blessing.Blessing, *, written: bool) -> None:
    if not result.stale:
        say(f"✓ {path} is up to date.", "green")
        return
    _say_changes(result.comparison)
    what = "no decision, clamp, refusal or fill differs"
    if changed := result.comparison.changed:
        what = counted(changed, "record differs", "records differ")
    say(f"{'✓' if written else '✗'} {path} {'was' if written else 'would be'} rewritten: {what}.", "bold")
    notices = {
        f"by its seals it had been {result.was}": result.was != "intact",
        f"with no recorded reply, {counted(result.unanswered, 'ask')} will trade nothing": result.unanswered,
        f"{counted(result.dropped, 'reply', 'replies')} will go, as no longer asked for": result.dropped,
    }
    for notice, applies in notices.items():
        if applies:
            say(f"  Notice: {notice}.")


def bless(*tapes: Path, dry_run: bool = False, as_json: AsJson = False) -> int:
    """Rewrite a tape's records after an intended change, and show the difference.

    Parameters
    ----------
    tapes
        Tapes of runs, or folders of them.
    dry_run
        Only show it, and exit with 1 if a tape would be rewritten.
    """
    reports = []
    for path in named_tapes(tapes):
        result = blessing.bless(path, write=not dry_run)
        reports.append(
            {"tape": str(path)} | vars(result) | {"comparison": _comparison_json(result.comparison)}
        )
        if not as_json:
            _say_blessing(path, result, written=not dry_run)
    if as_json:
        say_json({"tapes": reports})
    return int(dry_run and any(report["stale"] for report in reports))


def _search(shrinker: Shrinker) -> bool | None:
    """Whether the condition shows, or None if Ctrl-C ended a search that had found it."""
    with console(stderr=True).status("Shrinking") as status:
        try:
            return shrinker.run(lambda: status.update(f"{len(shrinker.case.events):,} events left"))
        except KeyboardInterrupt:
            if shrinker.tries > 1:
                return None
            raise


def shrink(tape: Path, /, *, keep: str, out: Path | None = None, as_json: AsJson = False) -> int:
    """Cut a long run down to a small one that still shows something.

    Parameters
    ----------
    tape
        The tape of a run.
    keep
        broken, crash, refusal=REASON, engines=A,B, build=COMMAND, or 'exit=N COMMAND {}'.
    out
        Where to write it; NAME.small.tape in this folder by default.
    """
    opened = Tape(tape)
    opened.core()  # refuses a tape that holds no run
    out = out or Path(tape.name.removesuffix(".gz").removesuffix(".tape") + ".small.tape")
    require_new(out)
    with condition(keep) as wanted:
        whole = Excerpt(opened.header, list(events_of(opened)))
        shrinker = Shrinker(whole, wanted)
        found = _search(shrinker)
    if found is False:
        raise DextermError(f"Run through this build, {tape} does not show `{keep}`.", "Nothing was written.")
    about = f"{opened.header.about} Shrunk to keep: {wanted.name}.".strip()
    save(shrinker.case, wanted, out, about)
    before, after = len(whole.events), sum(1 for _ in events_of(Tape(out)))
    ungated = shrinker.case.header.strategy != opened.header.strategy
    if as_json:
        sizes = {"events_before": before, "events": after, "tries": shrinker.tries}
        say_json({"tape": str(out), "kept": wanted.name, **sizes, "gates_removed": ungated})
    else:
        say(f"✓ {before:,} events shrank to {after:,} in {shrinker.tries:,} tries: {out}", "green")
        say(f"  It keeps: {wanted.name}.")
        if ungated:
            say("  The entry gates played no part, so its strategy has none.")
    return 0 if found else INTERRUPTED
