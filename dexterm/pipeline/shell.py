"""Values in a shell command, as data.

A value never enters the script. It goes into a variable, and the script gets a reference to that variable,
spelled for the quotes that surround it. So a misread quote can misplace a value, but cannot run it.
"""

import re
import shlex
import shutil
from typing import NamedTuple

from dexterm.pipeline.templates import Slot, TemplateError, Values, parse

_HOLE = "\0"  # neither a command nor a value can hold one
_TOKEN = re.compile(
    r"""\\[^\0]|\$\(\(|\$\(|<<<|(?P<here><<-?)[ \t]*(?P<quote>['"\\]?)(?P<word>[\w.-]+)['"]?|.""", re.DOTALL
)
_CLOSERS = {"'": "'", '"': '"', "`": "`", "(": ")", "$(": ")", "$((": ")"}
_HERE = "<<"
# Bash is /bin/sh on macOS and Fedora. Where it expects a number, it runs the command in `a[$(command)]`.
_ARITHMETIC = re.compile(
    r"""
    \$\(\( .*? \)\) | \$\[ [^\]\n]* | \$\{ \w+ (?: \[ | :(?![-=+?]) ) [^}\n]*
    | (?<=\[\[\ ) (?=[^\n]*?\ -(?:eq|ne|lt|le|gt|ge)\ ) .*? \]\]
    | (?: ^ | [;&|!{] | \b(?:if|elif|while|until|for|then|else|do)\b ) [ \t]*
      (?: \(\( .*? \)\) | (?:let|(?:declare|typeset|local)\ -i)\ [^\n;&|]* | \w+\[ [^\]\n]* \]\+?= )
    """,
    re.VERBOSE | re.MULTILINE,
)
# An assignment's name and word, as far as any command in that.
_ASSIGNMENT = re.compile(r"""\b(\w+)\+?=((?:"[^"(`]*"?|'[^']*'|[^\s;&|(`"'])*)""")
# Only a subscript makes arithmetic run a command, and only one that is more than words and numbers.
_RUNS_IN_ARITHMETIC = re.compile(r"\w\[(?![\w\s.,:+*/-]*\])")
_SUBSTITUTION = re.compile(r"`|[$<>]\(|\$\{")
_EVALUATED = "a value in shell arithmetic could run as code. Use [ VALUE -gt 1 ], or expr."
_ENDS_IN_A_FILTER = re.compile(r"(?<!\|)\|\s*(?:tee|tail|head|cat)\b(?![^\n;&|]*\|(?!\|))")


class Script(NamedTuple):
    variables: str  # assignments, for the shell to read first
    body: str


def shell_for(body: str, *, status_decides: bool) -> list[str]:
    """`pytest | tail` has the status of tail, so it could never fail. Debian's sh has no pipefail."""
    if status_decides and _ENDS_IN_A_FILTER.search(body):
        bash = shutil.which("bash")
        return [*([bash, "--posix"] if bash else ["/bin/sh"]), "-e", "-o", "pipefail"]
    return ["/bin/sh", "-e"]


def render_script(template: str, values: Values) -> Script:
    text, data = "", []
    for part in parse(template):
        if isinstance(part, Slot) and not part.raw:
            data.append(part.value(values))
            text += _HOLE
        else:
            text += part if isinstance(part, str) else part.value(values)
    _refuse_arithmetic(text, data)
    body, *pieces = text.split(_HOLE)
    for number, (within, piece) in enumerate(zip(_surroundings(text), pieces, strict=True)):
        if (len(body) - len(body.rstrip("\\"))) % 2 and within != "'":
            raise TemplateError("a value follows a backslash, which would hide it. Remove the backslash.")
        if body.endswith("$") and not body.endswith("\\$") and within != "'":
            body = body[:-1] + "\\$"
        name = f"${{dexterm_{number}}}"
        body += {"'": f"'\"{name}\"'", '"': name, _HERE: name}.get(within, f'"{name}"') + piece
    return Script("".join(f"dexterm_{n}={shlex.quote(value)}\n" for n, value in enumerate(data)), body)


def _refuse_arithmetic(text: str, data: list[str]) -> None:
    operands = set(re.findall(r"\w+|\0", " ".join(_ARITHMETIC.findall(text))))
    holders, assignments = {_HOLE}, _ASSIGNMENT.findall(text)
    while more := {name for name, word in assignments if holders & _read_by(word)} - holders:
        holders |= more
    if holders & operands:
        raise TemplateError(_EVALUATED)
    # A value can also get there through `read`, a function or a file, which the text does not show.
    given = "".join(data)
    if operands and _RUNS_IN_ARITHMETIC.search(given) and _SUBSTITUTION.search(given):
        raise TemplateError(
            "The command does arithmetic, where Bash could run one of its values as code.",
            "Use expr, or do the arithmetic in a step that takes no value.",
        )


def _read_by(word: str) -> set[str]:
    """The values and the variables in a word. ${#name} is only a length."""
    return set(re.findall(r"\0|(?<![\w#])\w+", word))


def _surroundings(text: str, outermost: str = "") -> list[str]:
    """For each hole, the innermost quote or bracket that is open there."""
    found: list[str] = []
    opened, documents, at = [outermost], [], 0
    while token := _TOKEN.match(text, at):
        word, within, start, at = token[0], opened[-1], token.start(), token.end()
        if word == _HOLE:
            if "$((" in opened:
                raise TemplateError(_EVALUATED)
            found.append(within)
        elif within == "'":
            at = start + 1  # nothing is special here, not even a backslash
            if word == "'":
                opened.pop()
        elif word == _CLOSERS.get(within):
            opened.pop()
        elif word in ("`", "$(", "$(("):
            opened += [word, "("] if word == "$((" else [word]
        elif within in ('"', _HERE):
            at = start + 1 if token["here"] else at
        elif word in _CLOSERS:
            opened.append(word)
        elif word == "#" and (start == 0 or text[start - 1] in " \t\n;&|("):
            at = end if (end := text.find("\n", at)) >= 0 else len(text)
            found += [""] * text.count(_HOLE, start, at)
        elif token["here"] and "$((" not in opened:
            documents.append(token)
        elif word == "\n":
            while documents:
                at = _here_document(documents.pop(0), text, at, found)
    return found


def _here_document(opening: re.Match[str], text: str, start: int, found: list[str]) -> int:
    indent = "\t*" if opening["here"] == "<<-" else ""
    closing = re.compile(rf"^{indent}{re.escape(opening['word'])}$|\Z", re.MULTILINE).search(text, start)
    assert closing
    document = text[start : closing.start()]
    if opening["quote"] and _HOLE in document:
        fix = f"Write <<{opening['word']} without quotes: the value is still data."
        raise TemplateError(f"a quoted here-document cannot take a value. {fix}")
    found += _surroundings(document, _HERE)
    return closing.end()
