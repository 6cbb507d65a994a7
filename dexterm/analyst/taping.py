"""A conversation's way onto its tape."""

from dexterm.analyst.lines import ChatLine, Text
from dexterm.core.firewall import Untrusted
from dexterm.tape.write import TapeWriter


class Taping:
    """Writes each stretch of speech as one line."""

    def __init__(self, writer: TapeWriter) -> None:
        self._writer = writer
        self._pieces: list[Text] = []

    def write(self, line: ChatLine) -> None:
        if isinstance(line, Text):
            self._pieces.append(line)
            return
        if pieces := self._pieces:
            self._writer.write(Text(pieces[0].t, Untrusted("".join(piece.text.raw for piece in pieces))))
            self._pieces = []
        self._writer.write(line)
        self._writer.flush()
