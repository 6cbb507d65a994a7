"""Where a replay parts from its tape, in words."""

from dexterm.tape.format import encode, plain
from dexterm.tape.replay import Difference


def _json(value: object) -> str:
    return encode(value).decode()


def difference_lines(difference: Difference) -> list[str]:
    """The broken guarantee, or else both records and each field that differs."""
    if breach := difference.breach:
        return [f"{breach}.", f"at  {_json(breach.line)}"]
    expected, actual = difference.expected, difference.actual
    sides = (("on the tape", expected), ("replayed", actual))
    lines = [f"{label:13}{_json(record) if record else 'nothing'}" for label, record in sides]
    if expected and type(expected) is type(actual):
        was, now = plain(expected), plain(actual)
        changed = (name for name in expected.__struct_fields__ if was.get(name) != now.get(name))
        lines += [f"{name:12} {_json(was.get(name))} → {_json(now.get(name))}" for name in changed]
    return lines
