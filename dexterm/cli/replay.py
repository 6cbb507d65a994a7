"""dexterm replay"""

from pathlib import Path
from typing import Any, Literal

from dexterm.cli.screen import AsJson, say, say_json
from dexterm.tape.format import encode, plain
from dexterm.tape.read import Tape
from dexterm.tape.replay import Difference, Replay, Verdict


def say_difference(difference: Difference) -> None:
    for label, record in (("on the tape", difference.expected), ("replayed", difference.actual)):
        say(f"  {label:12}{encode(record).decode() if record else 'nothing'}")


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        "matches": verdict.difference is None,
        **{f"{kind}s": verdict.counts[kind] for kind in ("event", "ask", "clamp", "refusal", "fill")},
        "changed_prompts": verdict.changed_prompts,
        "difference": plain(verdict.difference),
    }


def replay(
    tape: Path, /, *, through: Literal["ollama", "claude", "codex"] | None = None, as_json: AsJson = False
) -> int:
    """Run a tape through the core again, and compare.

    Parameters
    ----------
    tape
        The tape of a run.
    through
        Pass each reply through this engine's real adapter, against its fake.
    """
    if through:
        from dexterm.cli.parity import check

        return check([tape], [through], as_json=as_json)
    verdict = Replay(Tape(tape)).run()
    if as_json:
        say_json(verdict_json(verdict))
    elif verdict.difference:
        say(f"✗ {tape} does not replay the same. The first difference:", "red")
        say_difference(verdict.difference)
    else:
        counts = ", ".join(
            f"{verdict.counts[kind]:,} {kind}s" for kind in ("ask", "clamp", "refusal", "fill")
        )
        say(f"✓ {tape} matches: {verdict.counts['event']:,} events, {counts}.", "green")
        if verdict.changed_prompts:
            say(f"  Notice: {verdict.changed_prompts:,} cards are worded differently now.")
        if verdict.condition != "intact":
            say(f"  Notice: by its seals, the tape was {verdict.condition}.")
    return int(verdict.difference is not None)
