"""Standard streams that cannot stop a command, so that it finishes its work and exits by its own outcome."""

import errno
import io
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

NOBODY_READS = (errno.EIO, errno.EPIPE)  # a closed terminal, and a closed pipe


class ShieldedFile(io.FileIO):
    """What cannot be written is dropped, and `failure` says why."""

    failure: OSError | None = None

    def write(self, block: "ReadableBuffer", /) -> int:
        try:
            return super().write(block)
        except OSError as error:
            self.failure = error
            return memoryview(block).nbytes


def shield(stream: io.TextIOWrapper, errors: str) -> io.TextIOWrapper:
    raw = ShieldedFile(stream.fileno(), "w", closefd=False)
    by_line = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(io.BufferedWriter(raw), stream.encoding, errors, line_buffering=by_line)


def output_failure() -> OSError | None:
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return raw.failure if isinstance(raw, ShieldedFile) else None
