"""dexterm tape record"""

import asyncio
from contextlib import closing, suppress
from math import inf
from pathlib import Path

from filelock import FileLock, Timeout

from dexterm.cli.live import cancel_on_signals
from dexterm.cli.screen import AsJson, say, say_json
from dexterm.cli.story import Story
from dexterm.config import Config, load_config
from dexterm.core.events import Gap, MarketEvent, Venue
from dexterm.errors import DextermError, UsageError
from dexterm.home import folder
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
    if out:
        tape, trades = asyncio.run(_record(TapeWriter(out, HEADER), config, venues, minutes))
    else:
        try:
            with FileLock(folder("recordings") / ".lock", mode=0o600, blocking=False):
                parts = Parts(folder("recordings"), HEADER, config.tapes, _notice)
                tape, trades = asyncio.run(_record(parts, config, venues, minutes))
        except Timeout:
            raise DextermError(
                "Another recording is being made.", "Give this one a file:  --out TAPE"
            ) from None
    if not trades:
        raise DextermError("No trade was heard.", "Check the network and the data sources:  dexterm doctor")
    if as_json:
        say_json({"tape": str(tape), "trades": trades})
    else:
        say(f"✓ Recorded {trades:,} trades.", "green")
        say(f"  Trade on them:  dexterm autotrade run scalp --paper --market {tape}")


def _notice(text: str) -> None:
    say(text, stderr=True)


def _tell_gaps(event: MarketEvent) -> None:
    if type(event) is Gap:
        Story().tell(event, stderr=True)


async def _record(
    tape: Parts | TapeWriter, config: Config, venues: tuple[Venue, ...], minutes: float | None
) -> tuple[Path, int]:
    recorder = Recorder(tape, _tell_gaps)
    feed = MarketFeed(config.market, recorder.hear, venues)
    _notice(f"Recording to {tape.path}. Stop with Ctrl-C.\n{feed.bandwidth_notice}")
    hearing, keeping = asyncio.create_task(feed.run()), asyncio.create_task(recorder.keep())
    cancel_on_signals(hearing)
    await asyncio.wait([hearing, keeping], timeout=minutes and minutes * 60, return_when="FIRST_COMPLETED")
    try:
        with closing(tape):
            for task in (hearing, keeping):
                task.cancel()
                with suppress(asyncio.CancelledError):
                    await task
    except OSError as error:
        raise unwritable(error) from None
    return tape.path, recorder.trades
