"""The app may be minding exits, so a failure costs only the piece of work that met it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb

from rich.text import Text

from dexterm.errors import DextermError, explained
from dexterm.tui.words import BAD, prose, stack

MAX_FAULT_CHARS = 200


def unexpected(fault: Exception) -> DextermError:
    where = "".join(f" at {Path(f.filename).name}:{f.lineno}" for f in extract_tb(fault.__traceback__)[-1:])
    cause = f"Unexpected fault{where}: {repr(fault)[:MAX_FAULT_CHARS]}"
    return DextermError(cause, "Only that step was lost. Please report it.")


def as_error(failure: Exception) -> DextermError:
    return explained(failure) if isinstance(failure, DextermError | OSError) else unexpected(failure)


def trouble(failure: Exception) -> Text:
    error = as_error(failure)
    return stack([prose(f"✗ {error.cause}", BAD), *filter(None, [prose(error.fix)])])


@contextmanager
def contained(tell: Callable[[Text], object]) -> Iterator[None]:
    try:
        yield
    except Exception as failure:
        tell(trouble(failure))
