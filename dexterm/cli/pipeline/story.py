"""A pipeline's tape, told as it happens or afterwards."""

import sys
from typing import Any

from dexterm.cli.output.screen import say, say_json
from dexterm.pipeline.environment import CUT_MARK, OUTPUT_CHARS
from dexterm.pipeline.flow import Replayed, StepFlow
from dexterm.pipeline.lines import Finish, Lapse, PipelineLine, Retry, Start, TokenUsage, Verdict
from dexterm.tape.format import plain
from dexterm.tape.read import Tape

SHOWN_LINES = 6
SHOWN_COLUMNS = 300


def usage_text(usage: TokenUsage | None) -> str:
    if usage is None:
        return ""
    counts = [(usage.input_tokens, "in"), (usage.output_tokens, "out")]
    tokens = ", ".join(f"{count:,} {way}" for count, way in counts if count is not None)
    cost = f"${usage.cost_usd:.4f}" if usage.cost_usd else ""
    return ", ".join(filter(None, [tokens and f"tokens {tokens}", cost]))


def flow_json(flow: StepFlow) -> dict[str, Any]:
    return {"step": flow.rule.step, "usage": plain(flow.usage)}


class PipelineStory:
    def __init__(self) -> None:
        self._start: Start | None = None
        self._finish: Finish | None = None

    def tell(self, line: PipelineLine) -> None:
        match line:
            case Start():
                self._start = line
                say(f"▶ {line.step}" + (f"  ({line.by})" if line.by else ""), "bold")
                _say_indented(line.message.splitlines())
            case Finish():
                self._finish = line
            case Retry():
                say(f"↻ resumed from {line.step}" if line.step else "↻ resumed")
            case Lapse():
                say(f"↻ due again, since {line.why}: {', '.join(line.steps)}", "yellow")
            case Verdict() if self._finish:
                self._tell_verdict(line, self._finish)
        sys.stdout.flush()

    def _tell_verdict(self, verdict: Verdict, finish: Finish) -> None:
        took = f"{(finish.t - self._start.t) / 1000:.1f} s" if self._start else ""
        commit = finish.commit and f"commit {finish.commit[:8]}"
        cut = (
            f"output cut to its last {OUTPUT_CHARS:,} characters"
            if finish.output.startswith(CUT_MARK)
            else ""
        )
        parts = f"read in {finish.parts} parts" if finish.parts > 1 else ""
        facts = ", ".join(filter(None, [took, usage_text(finish.usage), commit, parts, cut]))
        last_lines = [line[:SHOWN_COLUMNS] for line in finish.output.splitlines()[-SHOWN_LINES:]]
        if verdict.failure or verdict.outcome:
            _say_indented(last_lines, "dim")
        if finish.stale and not verdict.failure:
            return say(f"  ↻ {verdict.step} is due again, since the commit changed while it ran", "yellow")
        if not verdict.failure:
            return say(f"  ✓ {verdict.step} passed" + (f" ({facts})" if facts else ""), "green")
        cause, *fix = verdict.failure.split("\n")
        say(f"  ✗ {verdict.step} failed" + (f" ({facts})" if facts else "") + f": {cause}", "red")
        _say_indented(fix)
        if verdict.loop:
            say(f"  ↩ back to {verdict.goto} (loop {verdict.loop})", "yellow")
        return None


def _say_indented(lines: list[str], style: str | None = None) -> None:
    for line in lines:
        say(f"    {line}".rstrip(), style)


def _tell(lines: list[PipelineLine]) -> None:
    story = PipelineStory()
    for line in lines:
        story.tell(line)


def _status(flow: StepFlow) -> str:
    return flow.outcome or ("waiting" if flow.waiting else "unfinished")


def replay(tape: Tape, as_json: bool) -> int:
    """Put the taped outputs through the taped rules again. No model is asked, and no command runs."""
    replayed = Replayed.of(list(tape.lines(PipelineLine)))
    verdicts = [line for line in replayed.lines if isinstance(line, Verdict)]
    if as_json:
        found = {"matches": not replayed.difference, "difference": replayed.difference or None}
        state = {"status": _status(replayed.flow), "condition": tape.condition}
        say_json(found | state | flow_json(replayed.flow) | {"verdicts": plain(verdicts)})
    else:
        _tell(replayed.lines)
        if replayed.difference:
            say(f"✗ {tape.path} does not replay the same. {replayed.difference}", "red")
        else:
            path = " → ".join(verdict.step for verdict in verdicts) or "no step finished"
            say(
                f"✓ {tape.path} matches: {path}; {_status(replayed.flow)}.",
                "green",
            )
        if tape.condition != "intact":
            say(f"  Notice: by its seals, the tape was {tape.condition}.")
    return int(bool(replayed.difference))


def show(tape: Tape, as_json: bool) -> None:
    lines, header = list(tape.lines(PipelineLine)), tape.header
    if as_json:
        say_json(
            {"holds": header.holds, "about": header.about, "condition": tape.condition, "lines": plain(lines)}
        )
    else:
        _tell(lines)
        say(f"\n{tape.path}: a {header.holds}, {tape.condition}. {header.about}", "bold")
