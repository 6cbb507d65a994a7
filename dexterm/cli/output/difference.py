"""Where a replay parts from its tape, in words."""

from dexterm.core.firewall import Untrusted
from dexterm.core.revisions import RULES_NUMBER, changes_since
from dexterm.tape.format import Header, build, encode, plain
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


def other_build_lines(header: Header) -> list[str]:
    """Why a tape from another build may differ, with no fault in either."""
    written = f"dexterm {Untrusted(header.build).shown(40)} wrote this tape under rules {header.rules_number}"
    if header.rules_number > RULES_NUMBER:
        return ["", f"{written}, and this build has rules {RULES_NUMBER}. Upgrade dexterm to replay it."]
    if changes := changes_since(header.rules_number):
        first = f"The rules changed: {written}, and replay uses rules {RULES_NUMBER}. Since then:"
        return ["", first, *(f"  - {change}" for change in changes)]
    if header.checkpoint and header.build != build():
        return [
            "",
            f"{written}. It opens with that build's checkpoint, which this one may read only in part.",
        ]
    return []
