"""Reads a command line against a table of options written as `--help` shows them."""

from typing import NamedTuple


class Option(NamedTuple):
    name: str
    value: str
    """Empty for a flag, else `<required>`, `<several...>` or `[optional]`."""

    def __str__(self) -> str:
        return f"{self.name} {self.value}".strip()


class Dialect(NamedTuple):
    """What one program takes for a mistake, and how it words each."""

    unknown: str
    missing: str
    invalid: str
    repeated: str | None = None
    values_may_look_like_options: bool = False
    unlisted_choices: tuple[tuple[str, str], ...] = ()


class UsageError(Exception):
    pass


class CommandLine:
    """`table` holds options such as `-m,--model=<MODEL>`. Each is looked up by its last spelling."""

    def __init__(
        self,
        argv: list[str],
        table: str,
        choices: dict[str, str],
        dialect: Dialect,
        repeatable: tuple[str, ...] = (),
    ) -> None:
        known: dict[str, Option] = {}
        for entry in table.split():
            names, _, placeholder = entry.partition("=")
            known |= dict.fromkeys(names.split(","), Option(names.split(",")[-1], placeholder))
        self.words: list[str] = []
        self._given: dict[str, list[str]] = {}
        rest = argv[::-1]
        while rest:
            word = rest.pop()
            if word == "--":
                self.words += rest[::-1]
                break
            if not _is_option(word):
                self.words.append(word)
                continue
            name, equals, inline = word.partition("=")
            if name not in known:
                raise UsageError(dialect.unknown.format(name))
            option = known[name]
            if dialect.repeated and option.name in self and option.name not in repeatable:
                raise UsageError(dialect.repeated.format(option))
            values = [inline] if equals else _take_values(option, rest, dialect)
            if option.value.startswith("<") and not values:
                raise UsageError(dialect.missing.format(option))
            limited = option.name in choices and (option.name, values[0]) not in dialect.unlisted_choices
            if limited and values[0] not in choices[option.name].split(", "):
                raise UsageError(dialect.invalid.format(option, values[0], choices[option.name]))
            self._given.setdefault(option.name, []).extend(values)

    def __contains__(self, name: str) -> bool:
        return name in self._given

    def all(self, name: str) -> list[str]:
        return self._given.get(name, [])

    def last(self, name: str, default: str = "") -> str:
        return (self.all(name) or [default])[-1]


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _take_values(option: Option, rest: list[str], dialect: Dialect) -> list[str]:
    values = []
    greedy = dialect.values_may_look_like_options and option.value.startswith("<")
    if rest and option.value and (greedy or not _is_option(rest[-1])):
        values.append(rest.pop())
    while rest and option.value.endswith("...>") and not _is_option(rest[-1]):
        values.append(rest.pop())
    return values
