"""dexterm tape record"""

import asyncio
import errno
from contextlib import closing, suppress
from math import inf
from pathlib import Path

from filelock import FileLock, Timeout

from dexterm.cli.output.screen import AsJson, say, say_json
from dexterm.cli.output.story import Story
from dexterm.cli.paths import typed
from dexterm.cli.unattended import cancel_on_signals, last_words, show
from dexterm.core.events import Gap, MarketEvent, Venue
from dexterm.errors import DextermError, UsageError
from dexterm.home import folder
from dexterm.home.config import Config, load_config
from dexterm.market.feed import MarketFeed
from dexterm.runner.driver import VENUES
from dexterm.runner.journal import unwritable
from dexterm.runner.parts import Parts
from dexterm.runner.record import HEADER, Recorder
from dexterm.tape.write import TapeWriter


def record(
    *,
    out: Path | None = None,
    minutes: float | None = None,
    venue: Venue | None = None,
    as_json: AsJson = False,
) -> None:
    """Save the live market alone, for later backtests.

    Parameters
    ----------
    out
        One tape to write. The default is rotating parts under dexterm's home, within the disk budget.
    minutes
        How long to record. The default is until Ctrl-C.
    venue
        Only curve coins, or only DEX pairs.
    """
    if minutes is not None and not 0 < minutes < inf:
        raise UsageError("--minutes must be a number above 0.")
    config, venues = load_config(), (venue,) if venue else VENUES
    try:
        if out:
            trades = asyncio.run(_record(TapeWriter(out, HEADER), out, config, venues, minutes))
        else:
            out = folder("recordings")
            with FileLock(out / ".lock", mode=0o600, blocking=False):
                parts = Parts(out, HEADER, config.tapes, show)
                trades = asyncio.run(_record(parts, out, config, venues, minutes))
    except Timeout:
        raise DextermError("Another recording is being made.", "Give this one a file:  --out TAPE") from None
    except OSError as error:
        if error.filename and error.errno != errno.ENOSPC:
            raise  # the path is at fault
        raise unwritable(error) from None
    if not trades:
        raise DextermError("No trade was heard.", "Check the network and the data sources:  dexterm doctor")
    with last_words():
        if as_json:
            say_json({"tape": str(out), "trades": trades})
        else:
            strategy = "swing" if venue == "dex" else "scalp"
            say(f"✓ Recorded {trades:,} trades.", "green")
            say(f"  Trade on them:  dexterm autotrade run {strategy} --paper --market {typed(out)}")


def _tell_gaps(event: MarketEvent) -> None:
    if type(event) is Gap:
        show(*Story().row(event))


async def _record(
    tape: Parts | TapeWriter, place: Path, config: Config, venues: tuple[Venue, ...], minutes: float | None
) -> int:
    recorder = Recorder(tape, _tell_gaps)
    feed = MarketFeed(config.market, recorder.hear, venues)
    show(f"Recording to {place}. Stop with Ctrl-C.\n{feed.bandwidth_notice}")
    hearing, keeping = asyncio.create_task(feed.run()), asyncio.create_task(recorder.keep())
    cancel_on_signals(hearing)
    await asyncio.wait([hearing, keeping], timeout=minutes and minutes * 60, return_when="FIRST_COMPLETED")
    with closing(tape):
        for task in (hearing, keeping):
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
    return recorder.trades
