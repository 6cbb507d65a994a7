"""Finished trials on disk, so that an evaluation goes on where it stopped."""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from dexterm.core.state import Rules
from dexterm.engines.session import Session
from dexterm.home import append_private, folder
from dexterm.measure.trials import Trial
from dexterm.tape.read import UNREADABLE

# The code that words a prompt, sends it, or turns its reply into a trial.
_SOURCES = (
    "core/*.py",
    "engines/*.py",
    "measure/cases.py",
    "measure/trials.py",
    "runner/backtest.py",
    "runner/turn.py",
    "tape/timeline.py",
)


class SavedTrials:
    """One file for each model, strategy and prompt. A trial's name is its card, or its coin's digest."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.trials: dict[str, Trial] = {}
        if path and path.exists():
            decode = msgspec.json.Decoder(tuple[str, Trial]).decode
            for line in path.read_bytes().splitlines():
                with suppress(*UNREADABLE):  # a line that a crash tore is only a trial to run again
                    self.trials.update([decode(line)])

    def keep(self, name: str, trial: Trial) -> None:
        if self.path:
            append_private(self.path, b"\n" + msgspec.json.encode((name, trial)))


async def open_saved_trials(rules: Rules, session: Session, *, fresh: bool) -> SavedTrials:
    if (model := await session.identity()) is None:
        return SavedTrials(None)
    briefing = session.briefing.as_text()
    about = [model, briefing, rules.strategy.model_dump(mode="json"), rules.caps.max_trade_sol]
    key, package = hashlib.sha256(msgspec.json.encode(about)), Path(__file__).parents[1]
    for source in sorted(path for pattern in _SOURCES for path in package.glob(pattern)):
        key.update(source.read_bytes())
    path = folder("evals") / f"{key.hexdigest()[:32]}.jsonl"
    if fresh:
        path.unlink(missing_ok=True)
    return SavedTrials(path)
