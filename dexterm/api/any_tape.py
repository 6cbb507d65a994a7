"""Replaying whatever a tape holds, as a folder of them needs."""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dexterm.api.replays import replay
from dexterm.tape.read import Tape
from dexterm.tape.replay import Difference

if TYPE_CHECKING:
    from dexterm.measure.parity.chats import ChatDifference


@dataclass
class TapeReplay:
    """`asks` counts what an engine could be given again. A pipeline's steps are not among them."""

    asks: int = 0
    difference: "Difference | ChatDifference | str | None" = None


def replay_any(tape: Tape, *, guarantees: bool = False) -> TapeReplay:
    """A market alone has nothing to replay."""
    match tape.header.holds:
        case "market":
            return TapeReplay()
        case "chat":
            from dexterm.measure.parity.chats import replay_chat

            chat = asyncio.run(replay_chat(tape))
            return TapeReplay(chat.counts["ask"], chat.difference)
        case "pipeline":
            from dexterm.pipeline.flow import Replayed
            from dexterm.pipeline.lines import PipelineLine

            return TapeReplay(0, Replayed.of(list(tape.lines(PipelineLine))).difference or None)
    run = replay(tape.path, guarantees=guarantees)
    return TapeReplay(run.counts["ask"], run.difference)
