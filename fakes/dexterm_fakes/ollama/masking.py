"""Stars out secrets before an exchange is saved, or matched against one that was."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar, cast

# A shorter value, such as the customary key "ollama", would also match ordinary words.
MIN_LENGTH = 8
_SECRET_NAME = re.compile("auth|key|token|secret|cookie|password", re.I)
_SECRET_VARIABLE = re.compile(
    r"(?:^|_)(?:KEY|TOKEN|PASS|PAT)(?:_?\d+)?$|_PWD$|SECRET|PASSW(?:OR)?D|(?:API|ACCESS|PRIVATE)_?KEY", re.I
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]*+:([^\s/@]++)@")
_CREDENTIAL = re.compile(rf"[^\s=;,]{{{MIN_LENGTH},}}")
_WELL_KNOWN = re.compile(
    r"\b(?:sk-[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|hf_\w{30,}|xox[abprs]-[\w-]{20,}|AKIA[A-Z0-9]{16}"
    r"|AIza[\w-]{35}|[sr]k_(?:live|test)_\w{20,}|gsk_\w{30,})"
    r"|(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]++\.[\w-]++"
    r"|(?<=PRIVATE KEY-----)\s(?>[^-]|-(?!-))++(?=-----END)",
    re.ASCII,
)
_JSON_STRING = re.compile(r'"(?P<text>(?>[^"\\\n]|\\.)*+)(?:"(?P<is_key>\s*:)?)?')
_CHARACTER = re.compile(r"\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4}|\\.|.", re.S)
# Token ids and a logprob's bytes spell the text out again.
_SPELLED_OUT = re.compile(r'("(?:context|bytes)":\s*\[)([\d,\s]*)')

Span = tuple[int, int]
Secret = str | re.Pattern[str]
T = TypeVar("T")


def listed(given: Iterable[T]) -> list[T]:
    """One text in place of a list would otherwise be taken a character at a time."""
    return cast(list[T], [given]) if isinstance(given, str | re.Pattern) else list(given)


class Secrets:
    """The texts and patterns given, secret variables, well-known kinds of key, and credentials seen."""

    def __init__(self, given: Iterable[Secret], environment: Mapping[str, str]) -> None:
        given = listed(given)
        variables = (value for name, value in environment.items() if _SECRET_VARIABLE.search(name))
        self._texts = {value for value in variables if len(value) >= MIN_LENGTH}
        self._texts |= {each for each in given if isinstance(each, str) and each}
        self._patterns = [_WELL_KNOWN, *(each for each in given if isinstance(each, re.Pattern))]
        self._found_one = False

    def learn_credentials(self, sent: Iterable[tuple[str, str]]) -> None:
        for name, value in sent:
            if _SECRET_NAME.search(name):
                self._texts.update(_CREDENTIAL.findall(value))

    def masked(self, text: str, *, streamed: bool = False) -> str:
        """Of the same length, so that chunks can be cut again where they were. JSON stays JSON.

        A `streamed` secret comes a token at a time, so the strings under each key are read as one.
        """
        is_json = text.lstrip().startswith(("{", "[", "data:", "event:"))
        spans = self._in_json(text, streamed) if is_json else self._in_text(text)
        if spans:
            self._found_one = True
            characters = list(text)
            for start, end in spans:
                characters[start:end] = "*" * (end - start)
            text = "".join(characters)
        if self._found_one:
            text = _SPELLED_OUT.sub(lambda found: found[1] + re.sub(r"\d", "1", found[2]), text)
        return text

    def _in_text(self, text: str) -> list[Span]:
        patterns = [*self._patterns, *(re.compile(re.escape(each)) for each in self._texts)]
        spans = [found.span() for pattern in patterns for found in pattern.finditer(text) if found[0]]
        return spans + [found.span(1) for found in _URL_PASSWORD.finditer(text)]

    def _in_json(self, text: str, streamed: bool) -> list[Span]:
        groups: dict[str | int, list[re.Match[str]]] = defaultdict(list)
        key = ""
        for string in _JSON_STRING.finditer(text):
            if string["is_key"]:
                key = string["text"]
            groups[key if streamed and not string["is_key"] else string.start()].append(string)
        return [span for strings in groups.values() for span in self._in_strings(text, strings)]

    def _in_strings(self, text: str, strings: list[re.Match[str]]) -> list[Span]:
        if not self._in_text("".join(_unescaped(each["text"]) for each in strings)):
            return []
        written = [found for each in strings for found in _CHARACTER.finditer(text, *each.span("text"))]
        meant = "".join(_unescaped(each[0])[0] for each in written)
        return [each.span() for start, end in self._in_text(meant) for each in written[start:end]]


def _unescaped(written: str) -> str:
    try:
        return str(json.loads(f'"{written}"', strict=False)) if "\\" in written else written
    except ValueError:
        return written
