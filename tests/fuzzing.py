"""Seeded damage to good input."""

from contextlib import contextmanager
from random import Random

JUNK = (
    None,
    True,
    0,
    -1,
    0.5,
    10**30,
    2**63,
    1e308,
    float("nan"),
    "",
    "x",
    "\0",
    "\ud800",
    [],
    [[]],
    {},
    {"": 1},
)
_SPLINTERS = (
    b"\0",
    b"\xff",
    b'"',
    b",",
    b";",
    b"\n",
    b"\r",
    b"[",
    b"{",
    b"}",
    b"\\",
    b"-",
    b"9" * 30,
    b"\xc3\xa9",
)


def tries(count, *clear_errors, salt=""):
    """Yields a source of chance, and a context to try the input in. Some input must be taken."""
    taken = []

    @contextmanager
    def attempt(seed):
        try:
            yield
            taken.append(seed)
        except clear_errors as error:
            assert str(error), f"seed {seed}"
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise

    for seed in range(count):
        yield Random(f"{salt}{seed}"), attempt(seed)
    assert len(taken) >= count // 40, "nearly all the input was refused, so little was tested"


def joined(chance, parts, most):
    return "".join(chance.choices(parts, k=chance.randint(1, most)))


def damaged(chance, data):
    """With a few bytes lost, replaced or added, and now and then cut short."""
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        data[start : start + chance.choice([0, 1, 1, 4])] = chance.choice([b"", *_SPLINTERS])
    return bytes(data[: chance.randrange(len(data) + 1)] if chance.random() < 0.15 else data)


def spoiled(chance, value):
    """A copy of a JSON value, with junk for one of its parts."""
    if not (value and isinstance(value, dict | list)) or chance.random() < 0.1:
        return chance.choice(JUNK)
    copy = value.copy()
    place = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[place] = spoiled(chance, value[place])
    return copy
