"""dexterm replay"""

from pathlib import Path
from typing import Any

from dexterm.api.replays import replay_any, replaying
from dexterm.cli.output.difference import difference_lines, other_build_lines
from dexterm.cli.output.screen import AsJson, say, say_json
from dexterm.cli.output.story import Story
from dexterm.cli.output.until import say_state, status_json
from dexterm.cli.output.why import coin_json, say_coin
from dexterm.cli.paths import named_tapes, typed
from dexterm.cli.tape.show import hand_over
from dexterm.core.events import Line
from dexterm.errors import DextermError, UsageError
from dexterm.home.engine_table import EngineName
from dexterm.tape.describe import counted
from dexterm.tape.explain import CoinStory, find_coin, lead_up
from dexterm.tape.format import plain
from dexterm.tape.read import Tape
from dexterm.tape.replay import Difference, ReplayResult

COUNTED = ("event", "ask", "clamp", "refusal", "fill")
_ONLY_MARKETS = ("These tapes hold only markets.", "Record a run with:  dexterm autotrade run")


def replay(
    *tapes: Path,
    through: EngineName | None = None,
    until: str | None = None,
    coin: str | None = None,
    guarantees: bool = False,
    tui: bool = False,
    as_json: AsJson = False,
) -> int:
    """Run a tape through the core again, and compare.

    Parameters
    ----------
    tapes
        Tapes, or folders of them.
    through
        Pass each reply through this engine's real adapter, against its fake.
    until
        Stop here and show how things stood: +90s, 12:30:05 (UTC), or a line's t.
    coin
        Tell what the core makes of this coin: its mint, the start of it, or its symbol.
    guarantees
        Check every step against the guarantees too.
    tui
        Step through the tape in the terminal app.
    """
    ways = [through, tui, until or coin or guarantees]
    if sum(map(bool, ways)) > 1 or (tui and as_json):
        raise UsageError("--tui takes no other flag, and --through only --json.", "Run them one at a time.")
    if through:
        from dexterm.cli.parity import check

        return check(tapes, [through], as_json=as_json, sealed=False)
    files = named_tapes(tapes)
    if len(tapes) > 1 or tapes[0].is_dir():
        if tui or until or coin:
            raise UsageError("--tui, --until and --coin take one tape.", "Name the tape's own file.")
        return _several_as_json(files, guarantees) if as_json else _several(files, guarantees)
    [tape] = files
    opened = Tape(tape)
    if not any(ways) and (code := hand_over(opened, "replay", as_json=as_json)) is not None:
        return code
    if tui:
        from dexterm.tui import step_through

        step_through(tape)
        return 0
    return _replay(opened, until, coin, guarantees=guarantees, as_json=as_json)


def _several(files: list[Path], guarantees: bool) -> int:
    """One bad tape does not hide the others."""
    codes = []
    for path in files:
        try:
            codes.append(_one_of_several(Tape(path), guarantees))
        except DextermError as error:
            say(f"✗ {path}: {error.cause}", "red")
            say(f"  {error.fix}")
            codes.append(1)
    judged = [code for code in codes if code is not None]
    if not judged:
        raise DextermError(*_ONLY_MARKETS)
    failed = sum(judged)
    say(f"\nTapes replayed: {len(judged):,}. Failed: {failed:,}.", "red" if failed else "green")
    return int(failed > 0)


def _one_of_several(tape: Tape, guarantees: bool) -> int | None:
    if tape.header.holds == "market":
        say(f"  {tape.path} holds a market, which has nothing to replay.")
        return None
    if (code := hand_over(tape, "replay", as_json=False)) is not None:
        return code
    return _replay(tape, None, None, guarantees=guarantees, as_json=False)


def _several_as_json(files: list[Path], guarantees: bool) -> int:
    rows: list[dict[str, Any]] = []
    for path in files:
        try:
            tape = Tape(path)
            if tape.header.holds != "market":
                found = replay_any(tape, guarantees=guarantees)
                rows.append({"tape": str(path), "matches": not found.difference} | plain(found))
        except DextermError as error:
            rows.append({"tape": str(path), "matches": False, "error": error.cause})
    if not rows:
        raise DextermError(*_ONLY_MARKETS)
    matches = all(row["matches"] for row in rows)
    say_json({"matches": matches, "tapes": rows})
    return int(not matches)


def _replay(tape: Tape, until: str | None, coin: str | None, *, guarantees: bool, as_json: bool) -> int:
    with replaying(tape, guarantees=guarantees, until=until) as run:
        story = None if coin is None else CoinStory(run.core, find_coin(tape, coin))
        verdict = run.run(story.add if story else None)
    leading = _leading_to(tape, verdict.difference) if verdict.difference else []
    if as_json:
        report = _verdict_json(verdict) | {"leading": [{"line": n} | plain(line) for n, line in leading]}
        report |= {"coin": coin_json(story)} if story else {}
        say_json(report | ({} if until is None else {"standing": status_json(run.core)}))
        return int(verdict.difference is not None)
    if story:
        say_coin(story)
    if until is not None:
        say_state(run.core)
    if verdict.difference:
        _say_failure(tape, verdict.difference, leading)
        return 1
    _say_match(tape, verdict, audited=guarantees, whole=not run.stopped_early)
    return 0


def _verdict_json(verdict: ReplayResult) -> dict[str, Any]:
    return {
        "matches": verdict.difference is None,
        **{f"{kind}s": verdict.counts[kind] for kind in COUNTED},
        "changed_prompts": verdict.changed_prompts,
        "changed_briefing": verdict.changed_briefing,
        "changed_rules": verdict.changed_rules,
        "difference": plain(verdict.difference),
    }


def _say_match(tape: Tape, verdict: ReplayResult, *, audited: bool, whole: bool) -> None:
    counts = ", ".join(counted(verdict.counts[kind], kind) for kind in COUNTED)
    claims = ["matches"] if tape.header.expects == "records" else []
    claims += ["breaks no guarantee"] if audited or not claims else []
    say(f"✓ {tape.path} {' and '.join(claims)}{'' if whole else ' so far'}: {counts}.", "green")
    if verdict.changed_prompts:
        say(f"  Notice: the wording of {counted(verdict.changed_prompts, 'card')} is different now.")
    if verdict.changed_briefing:
        say("  Notice: the briefing is worded differently now, so a model might not give these replies.")
    if whole and verdict.condition != "intact":
        say(f"  Notice: by its seals, the tape was {verdict.condition}.")


def _leading_to(tape: Tape, difference: Difference) -> list[tuple[int, Line]]:
    sides = [line for line in (difference.expected, difference.actual) if line]
    mints = {getattr(each, "mint", None) or "" for each in (*sides, difference.breach)}
    return lead_up(tape, mints, min(line.t for line in sides))


def _say_failure(tape: Tape, difference: Difference, leading: list[tuple[int, Line]]) -> None:
    first, *rest = lines = difference_lines(difference)
    if difference.breach:
        say(f"✗ On {tape.path} the core breaks a guarantee: {first}", "red")
    else:
        say(f"✗ {tape.path} does not replay the same. The first difference:", "red")
    for text in rest if difference.breach else lines:
        say(f"  {text}")
    if leading:
        say("\nWhat led to it, by line of the tape:")
    story = Story()
    for number, line in leading:
        text, style = story.row(line)
        say(f"{number:>8}  {text}", style)
    if not difference.breach:
        for text in other_build_lines(tape.header):
            say(text)
        say(f"\nIf the change is intended:  dexterm tape bless {typed(tape.path)}")
    elif tape.header.expects == "records":
        say(f"\nMake it a test:  dexterm tape shrink {typed(tape.path)} --keep broken")
