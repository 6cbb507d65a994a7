"""An episode in words: its cells in a table, and its whole story."""

from collections.abc import Callable

from rich.text import Text

from dexterm.core import decision
from dexterm.core.events import Action, Arm, Comment, Control, Gap, Line, Reply, Request, kind
from dexterm.core.records import (
    Add,
    Approval,
    Ask,
    Balance,
    Clamp,
    Decision,
    Fill,
    Halt,
    Refusal,
    Screening,
    Withdrawal,
)
from dexterm.tape.describe import describe, shares_apart, sol_figure
from dexterm.tui.episodes import Episode
from dexterm.tui.table import Column
from dexterm.tui.tickers import TICKER_CELLS
from dexterm.tui.words import ACCENT, BAD, DIM, GOOD, MODEL, WARN, plain, prose, stack, time_of_day, tone

MAX_REPLY_CHARS = 8_000
_CONTROLS: dict[Action, str] = {
    "kill": "kill switch thrown",
    "release": "kill switch released",
    "pause": "entries paused",
    "resume": "entries resumed",
    "flatten": "flatten: selling all",
    "agent_on": "agent trading on",
    "agent_off": "agent trading off",
    "revoke": "mandate revoked",
}


def asked(episode: Episode) -> Text:
    if request := episode.last(Request):
        if request.finishes:
            return Text("unfinished sale", DIM)
        return Text(f"{'you' if request.by == 'user' else 'agent'}: {request.side}", ACCENT)
    if add := episode.last(Add):
        return Text(f"add {add.at_pct:+}%", DIM)
    if found := episode.last(Screening):
        return Text(f"question {found.question}", MODEL)
    if decided := episode.last(Decision):
        return Text(plain(decided.action), MODEL if episode.last(Ask) else DIM)
    if episode.last(Withdrawal):
        return Text("made way", DIM)
    if ask := episode.last(Ask):
        if ask.question and (episode.last(Reply) or episode.last(Refusal)):
            return Text("no answer", BAD) if episode.last(Refusal) else Text("text changed", DIM)
        return Text("no decision", BAD) if episode.last(Refusal) else Text("thinking…", f"italic {MODEL}")
    return Text(("by rule" if episode.last(Fill) else ""), DIM)


def clamped(episode: Episode) -> Text:
    if (clamp := episode.last(Clamp)) is None:
        return Text("")
    if not clamp.cuts:
        return Text(f"{sol_figure(clamp.lamports, 2)} allowed", DIM)
    return Text(
        f"{sol_figure(clamp.asked, 2)}→{sol_figure(clamp.lamports, 2)} {plain(clamp.cuts[-1].rule)}", WARN
    )


def outcome(episode: Episode) -> Text:
    if fill := episode.last(Fill):
        if fill.side == "buy":
            bought = "added" if fill.reason == "add" else "bought"
            return Text(f"{bought} {sol_figure(fill.lamports)}", f"bold {ACCENT}")
        return Text(
            f"sold {sol_figure(fill.profit_lamports, signed=True)} {plain(fill.reason)}",
            tone(fill.profit_lamports),
        )
    if refusal := episode.last(Refusal):
        if refusal.stage == "question":
            return Text(f"kept out by {refusal.reason.replace('_', ' ')}", DIM)
        if refusal.stage == "reentry":
            return Text(f"not again: {plain(refusal.reason)}", DIM)
        style = {"decision": DIM, "reply": BAD}.get(refusal.stage, WARN)
        return Text(f"{'✗ ' if refusal.stage != 'decision' else ''}{plain(refusal.reason)}", style)
    match episode.lines[-1]:
        case Screening(passed=passed):
            return Text("let through" if passed else "kept out", DIM)
        case Approval():
            return Text("awaits your approval", f"bold {WARN}")
        case Clamp() | Request():
            return Text("pending…", DIM)
        case Control(action=action):
            return Text(_CONTROLS[action], WARN)
        case Halt(reason=reason):
            return Text(f"halt: {plain(reason)}", BAD)
        case Gap(venue=venue, open=lost):
            return Text(f"{venue} feed {'lost' if lost else 'back'}", WARN if lost else GOOD)
        case Arm():
            return Text("mandate armed", WARN)
        case Balance(positions=positions):
            return Text(f"the end, with {positions:,} open", DIM)
    return Text("")


def _took(episode: Episode) -> Text:
    return Text(f"{reply.latency_ms / 1000:.1f}s" if (reply := episode.last(Reply)) else "", DIM)


def _comment(episode: Episode) -> Text:
    if found := episode.last(Screening):
        confidence, needed = shares_apart(found.confidence, found.min_confidence)
        return Text(f"confidence {confidence}, needs {needed}", DIM)
    comment, reply = episode.last(Comment), episode.last(Reply)
    words = (
        comment.text.raw if comment else decision.split(reply.text.raw[:MAX_REPLY_CHARS])[0] if reply else ""
    )
    return Text(plain(words), DIM)


def columns(name: Callable[[str], str]) -> list[Column[Episode]]:
    return [
        Column("UTC", 8, lambda each: Text(time_of_day(each.t), DIM), left=True),
        Column("COIN", TICKER_CELLS, lambda each: each.mint and name(each.mint), left=True),
        Column("ASK", 11, asked, left=True),
        Column("TOOK", 5, _took, spare=1),
        Column("CLAMP, SOL", 12, clamped, left=True, grows=14),
        Column("FILL OR REFUSAL", 25, outcome, left=True, grows=5),
        Column("COMMENT", 30, _comment, left=True, grows=200, spare=2),
    ]


def _heading(words: str, aside: str = "") -> Text:
    return Text.assemble((words, f"bold {ACCENT}"), (f"  {aside}", DIM))


def _reply(reply: Reply) -> Text:
    if reply.error is not None:
        return prose(f"No answer: {reply.error[:MAX_REPLY_CHARS]}", BAD)
    text = prose(reply.text.raw[:MAX_REPLY_CHARS].strip() or "(empty)", MODEL)
    text.highlight_regex(rf"(?m)^{decision.MARK}.*$", "bold")
    return text


def _step(line: Line) -> Text:
    style = {Fill: GOOD, Refusal: WARN, Halt: BAD}.get(type(line), "")
    return Text.assemble((f"{kind(line):8} ", DIM), (describe(line), style))


def story(episode: Episode) -> Text:
    parts = []
    if ask := episode.last(Ask):
        which = f"question {ask.question}" if ask.question else f"{ask.phase}, ask {ask.ordinal}"
        parts += [_heading("THE MODEL SAW", which), prose(ask.card)]
    if reply := episode.last(Reply):
        parts += [_heading("IT REPLIED", f"in {reply.latency_ms:,} ms"), _reply(reply)]
    if comment := episode.last(Comment):
        parts.append(Text(comment.text.shown(400), MODEL))
    if steps := [_step(line) for line in episode.lines if not isinstance(line, Ask | Reply | Comment)]:
        parts += [_heading("THE CORE DID", "" if ask else "with no model asked"), *steps]
    return stack(parts)
