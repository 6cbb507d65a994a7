"""Reading gzip, short of a bomb."""

import gzip
import io
from pathlib import Path
from typing import Any

from dexterm.tape.lines import TapeError

MAX_EXPANSION = 100  # trades and tapes shrink about tenfold
ANY_EXPANSION_BYTES = 2**21


class _Expanding(io.RawIOBase):
    def __init__(self, path: Path, packed: io.BufferedReader) -> None:
        self._path, self._packed, self._size = path, packed, 0
        self._gzip = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._gzip.readinto1(buffer)  # one read, so that all before a cut still comes through
        self._size += size
        if self._size > max(ANY_EXPANSION_BYTES, MAX_EXPANSION * self._packed.tell()):
            cause = f"{self._path} expands to over {MAX_EXPANSION} times its size."
            raise TapeError(cause, "If you trust it, gunzip it first.")
        return size

    def close(self) -> None:
        self._gzip.close()
        self._packed.close()
        super().close()


def open_gzip(path: Path) -> io.BufferedReader:
    return io.BufferedReader(_Expanding(path, path.open("rb")))
