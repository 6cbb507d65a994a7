"""An agent's words, followed from its thoughts file, beside its trades."""

from codecs import BOM_UTF8
from collections import deque
from itertools import islice
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from dexterm.analyst import lines
from dexterm.core.firewall import Untrusted
from dexterm.tape.describe import short
from dexterm.tape.format import decoder
from dexterm.tape.read import UNREADABLE
from dexterm.tui import story
from dexterm.tui.panes import Words, pane, set_title
from dexterm.tui.picture import Picture
from dexterm.tui.transcript import aside
from dexterm.tui.words import ACCENT, DIM, label, stack, time_of_day

TAIL_BYTES = 2**16
ROWS_KEPT = 12
SPEECH_CHARS = 1_500


class Thoughts:
    """The end of a file that may not exist yet, or be emptied. Only so much is read, however large it is."""

    def __init__(self, path: Path) -> None:
        self.path, self.trouble = path, ""
        self.said: deque[Text | str] = deque(maxlen=ROWS_KEPT)  # a `str` is the model's own speech
        self._read_to, self._unreadable, self._decode = 0, 0, decoder(lines.ChatLine).decode

    def catch_up(self) -> None:
        try:
            size = self.path.stat().st_size
            with self.path.open("rb") as file:
                start = file.seek(max(self._read_to if size >= self._read_to else 0, size - TAIL_BYTES))
                whole, newline, _ = file.read(TAIL_BYTES).rpartition(b"\n")
        except OSError as error:
            self.trouble = (
                "waiting for the file" if isinstance(error, FileNotFoundError) else f"{error.strerror}"
            )
            return
        began_mid_line, self._read_to = start not in (0, self._read_to), start + len(whole + newline)
        for raw in filter(bytes.strip, whole.split(b"\n")[began_mid_line:]):
            try:
                self._hear(self._decode(raw.removeprefix(BOM_UTF8)))
            except UNREADABLE:
                self._unreadable += 1
        self.trouble = f"lines that are not an agent's: {self._unreadable:,}" if self._unreadable else ""

    def _hear(self, line: lines.ChatLine) -> None:
        if isinstance(line, lines.Text):
            before = self.said.pop() if self.said and isinstance(self.said[-1], str) else ""
            self.said.append(f"{before}{line.text.raw}"[-SPEECH_CHARS:])
        elif isinstance(line, lines.ChatQuestion):
            self.said.append(Text(f"› {lines.describe(line)}", f"bold {ACCENT}"))
        elif words := aside(line, short):
            self.said.append(words)


class Ribbon(Container):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._thoughts, self._words, self._trades = Thoughts(path), Words(id="thoughts"), Words(id="deeds")

    def compose(self) -> ComposeResult:
        yield from (pane(self._words, "AGENT"), pane(self._trades, "ITS TRADES"))

    def redraw(self, picture: Picture) -> None:
        thoughts, (width, height) = self._thoughts, self._words.size
        thoughts.catch_up()
        set_title(self._words, f"AGENT · {label(Untrusted(thoughts.path.name))}", thoughts.trouble)
        rows: list[Text] = []
        for said in thoughts.said:
            if isinstance(said, str):
                rows += Text(Untrusted(said).shown(SPEECH_CHARS)).wrap(self.app.console, max(1, width))
            else:
                rows += said.split()
        self._words.show(stack(rows[-height:]))
        latest = islice((each for each in reversed(picture.episodes.all) if each.by_agent), height)
        with_time = self.screen.has_class("-wide")
        trades = [
            Text.assemble(
                ((f"{time_of_day(each.t)} " if with_time else ""), DIM),
                f"{picture.name(each.mint)} ",
                story.outcome(each),
            )
            for each in latest
        ]
        self._trades.show(stack(reversed(trades)) or Text("None yet.", DIM))
