"""What can go wrong that a user can put right.

DextermError            exit 1, shown as a cause and a fix
├── UsageError          exit 2: the call itself is wrong
├── TapeError           (tape.format) a tape cannot be read
└── EngineError         (engines.session) a model gave no answer
"""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # the exit code after Ctrl-C


class DextermError(Exception):
    exit_code = 1

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.fix = fix


class CutShortWarning(UserWarning):
    """A recorded market has no closing seal, so its last trades may be missing."""


class UsageError(DextermError):
    exit_code = 2


def explained(error: DextermError | OSError) -> DextermError:
    if isinstance(error, DextermError):
        return error
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    fix = "Free some space on its disk." if full else "Check the path."
    return DextermError(f"{error.filename or 'A file'}: {error.strerror or error}.", fix)


@contextmanager
def explaining() -> Iterator[None]:
    """For the Python API: a file's fault is a DextermError too, and a traceback ends with the fix."""
    try:
        yield
    except (DextermError, OSError) as error:
        failure = explained(error)
        if failure.fix:
            failure.add_note(failure.fix)
        raise failure from None
