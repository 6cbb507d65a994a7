"""With -p nobody can be asked, so Claude Code denies an edit, and its plain output does not say so.

The answer is therefore asked for as JSON, which lists the denials.
"""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from dexterm.core.firewall import Untrusted

JSON_FLAGS = ("--output-format", "json")
_OWN_OUTPUT = ("--output-format", "--json-schema", "--help", "-h", "--version", "-v")


class Printout(NamedTuple):
    text: bytes
    denials: list[str]


def prints_plain_answer(arguments: list[str]) -> bool:
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    names = {option.partition("=")[0] for option in options}
    return bool(names & {"-p", "--print"}) and names.isdisjoint(_OWN_OUTPUT)


def read_printout(printed: bytes) -> Printout:
    """Anything but a result is passed on as it is. With --verbose, the result ends a list of events."""
    with suppress(ValueError, RecursionError):
        match json.loads(printed):
            case {"type": "result", **result} | [*_, {"type": "result", **result}]:
                return _of_result(result)
    return Printout(printed, [])


def _of_result(result: dict[Any, Any]) -> Printout:
    said = result.get("result")
    if not isinstance(said, str):
        said = f"Error: {'; '.join(map(str, result.get('errors') or [result.get('subtype')]))}"
    denials = dict.fromkeys(map(_denial, result.get("permission_denials") or []))
    return Printout(f"{said}\n".encode(errors="replace"), list(denials))


def _denial(denied: Any) -> str:
    match denied:
        case {"tool_name": tool, "tool_input": {"file_path": what} | {"command": what}}:
            return Untrusted(f"{tool}: {what}").shown(200)
        case {"tool_name": tool}:
            return Untrusted(str(tool)).shown(200)
    return "a tool call"
