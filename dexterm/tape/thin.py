"""Cutting a part of a live run down to the coins that it asked about, so that it still replays."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Raw, structs

from dexterm.core.events import Event, Line, MarketEvent, Request
from dexterm.core.memory import Memory
from dexterm.core.records import Record, Refusal
from dexterm.core.state import State
from dexterm.home import replacing
from dexterm.tape.format import Header, TapeError, decoder, encode
from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay, ReplayResult
from dexterm.tape.write import TapeWriter

THINNED = "thinned to the coins that the run asked about"


def _is_background(line: Line) -> bool:
    """The market, and the word on each coin that never passed the gates."""
    return isinstance(line, MarketEvent) or (type(line) is Refusal and line.stage == "gate")


class _NeededCoins:
    """Watches a replay for the coins without which its records would change.

    An order's id counts the timers set before it. So a coin that set one is needed, and so is some coin
    for as long as there is any, since the sweep's timer is set only while there are coins.
    """

    def __init__(self, state: State) -> None:
        self.mints: set[str] = set()
        self._state, self._serial, self._anchor = state, -1, ""
        self._note_state()

    def note(self, event: Event, records: Sequence[Record]) -> None:
        if records or type(event) is Request:
            self.mints.update(
                getattr(line, "mint", "") for line in (event, *records) if not _is_background(line)
            )
        self._note_state()

    def _note_state(self) -> None:
        state = self._state
        if state.serial != self._serial:
            self._serial = state.serial
            self.mints.update(key for *_, key in state.timers)
            self.mints.update(turn.mint for turn in state.queue)
            self.mints.update(order.mint for order in state.orders.values())
        if state.coins and self._anchor not in state.coins:
            self._anchor = min(self.mints & state.coins.keys(), default=next(reversed(state.coins)))
            self.mints.add(self._anchor)


def _thinned_header(header: Header, mints: set[str], closing: Memory) -> Header:
    """The coins that are kept are remembered from the start, with what the others made of their facts."""
    remembered = closing.coins | {seen.mint: seen for seen in header.memory}
    memory = sorted((seen for seen in remembered.values() if seen.mint in mints), key=lambda seen: seen.t)
    checkpoint = header.checkpoint
    for part in ("coins", "progress"):
        if checkpoint and part in checkpoint:
            by_mint = decoder(dict[str, Raw]).decode(checkpoint[part])
            kept = {mint: entry for mint, entry in by_mint.items() if mint in mints}
            checkpoint = checkpoint | {part: Raw(encode(kept))}
    return structs.replace(
        header, about=f"{header.about}, {THINNED}", checkpoint=checkpoint, memory=tuple(memory)
    )


def _kept_lines(tape: Tape, mints: set[str]) -> Iterator[Line]:
    return (line for line in tape if not hasattr(line, "mint") or line.mint in mints)


def _require_match(result: ReplayResult, tape: Tape) -> None:
    if result.difference or result.condition == "edited":
        raise TapeError(f"{tape.path.name} stays whole, since it could not be shown to replay the same.")


def thin(tape: Tape, check_in: Callable[[], None]) -> None:
    """Rewrite a tape in place, or raise and leave it whole. `check_in` is called often, and may raise."""
    whole = Replay(tape)
    needed = _NeededCoins(whole.core.state)
    needed.mints.update(whole.core.book.positions)

    def watch(event: Event, records: Sequence[Record]) -> None:
        check_in()
        needed.note(event, records)

    _require_match(whole.run(watch), tape)
    with replacing(tape.path) as draft:
        writer = TapeWriter(
            draft, _thinned_header(tape.header, needed.mints, whole.core.memory), durable=False
        )
        try:
            for line in _kept_lines(tape, needed.mints):
                check_in()
                writer.write(line)
        finally:
            writer.close(whole=whole.verdict.condition == "intact")  # a part that a crash cut stays cut
        _require_match(Replay(Tape(draft)).run(lambda *_: check_in()), tape)
