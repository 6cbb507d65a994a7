"""dexterm tape show"""

from pathlib import Path
from typing import Literal

from dexterm.cli.output.screen import AsJson, say, say_json
from dexterm.cli.output.story import Story, say_summary
from dexterm.cli.output.streams import output_failure
from dexterm.cli.output.why import coin_json, say_coin
from dexterm.cli.paths import typed
from dexterm.core.events import MarketEvent, Tick
from dexterm.tape.explain import CoinStory, find_coin, recorded_steps
from dexterm.tape.format import TapeError, plain
from dexterm.tape.read import Tape
from dexterm.tape.rerun import core_faults
from dexterm.tape.tally import Tally


def hand_over(tape: Tape, command: Literal["replay", "show"], *, as_json: bool) -> int | None:
    """Run a command on a chat's or a pipeline's tape, and give its exit code. None for any other tape."""
    if tape.header.holds == "chat":
        from dexterm.cli.output import chat

        return (chat.replay if command == "replay" else chat.show)(tape.path, as_json=as_json) or 0
    if tape.header.holds == "pipeline":
        from dexterm.cli.pipeline import story as pipeline_story

        return (pipeline_story.replay if command == "replay" else pipeline_story.show)(tape, as_json) or 0
    return None


def show(tape: Path, /, *, market: bool = False, why: str | None = None, as_json: AsJson = False) -> int:
    """Print what happened on a tape.

    Parameters
    ----------
    tape
        The tape to read.
    market
        Print the trades too.
    why
        Explain why this coin was traded or not: its mint, the start of it, or its symbol.
    """
    opened = Tape(tape)
    if why is None and (code := hand_over(opened, "show", as_json=as_json)) is not None:
        return code
    with core_faults():
        if why is None:
            _show_all(opened, market=market, as_json=as_json)
        else:
            _show_coin(opened, why, as_json=as_json)
    return 0


def _show_coin(tape: Tape, wanted: str, *, as_json: bool) -> None:
    from dexterm.tape.report.wording import WARNINGS  # which loads the report, of no use to the rest

    core = tape.core()
    if tape.header.expects != "records":
        fix = f"See what the core makes of them:  dexterm replay {typed(tape.path)} --coin MINT"
        raise TapeError(f"{tape.path} holds events, and no records.", fix)
    story = CoinStory(core, find_coin(tape, wanted))
    for step in recorded_steps(tape, core):
        story.add(*step)
    if as_json:
        return say_json(coin_json(story) | {"condition": tape.condition})
    if warning := WARNINGS.get(tape.condition):
        say(warning, "yellow")
    return say_coin(story)


def _show_all(tape: Tape, *, market: bool, as_json: bool) -> None:
    header, story, tally, kept = tape.header, Story(), Tally(), []
    market = market or header.expects != "records"  # or there would be little to see
    for line in tape:
        if output_failure():  # as after `| head`
            return
        story.note(line)
        tally.add(line)
        if header.book:
            header.book.apply(line)
        if market or not isinstance(line, MarketEvent | Tick):
            kept.append(plain(line)) if as_json else story.tell(line)
    summary = tally.summary(header.book) if header.book else {"trades": tally.trades}
    if as_json:
        about = {"holds": header.holds, "agent": header.agent, "model": header.model}
        say_json(about | {"condition": tape.condition} | summary | {"lines": kept})
        return
    say(f"\n{tape.path}: a {header.holds}, {tape.condition}. {header.about}", "bold")
    if header.book and header.expects == "records":
        say_summary(summary, header.agent, header.model)
    else:
        say(f"  {tally.trades:,} trades")
