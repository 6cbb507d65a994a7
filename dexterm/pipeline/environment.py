"""Which variables a step sees, and keeping the secret ones out of tapes, logs and prompts."""

import os
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from dexterm.home import PRIVATE, replacing, write_new

OUTPUT_CHARS = 20_000
CUT_MARK = f"[cut: these are the last {OUTPUT_CHARS:,} characters]\n"
MIN_SECRET_CHARS = 8  # a shorter value, such as "true", would be hidden wherever the word appears

_SECRET_NAME = re.compile(
    r"""
    (?!GIT_CONFIG_KEY_)  # the name of a setting: without it, git refuses to start
    ( .* ( (KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)S? | (^|[_-])(PAT|DSN|PASS|WEBHOOK) )
      ([_-]|$) (?<!_TOKENS)
    | .* [_-](PWD|AUTH)$ )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_URL_KEY = re.compile(r"([?&](?:api[_-]?key|key|(?:access_)?token)=)[\w-]{16,}", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"(?<=://)([^\s/:@\"]{0,200}:)[^\s/@\"]{1,500}(?=@)")
# Set when dexterm is started from a git hook. They would point git at the user's own checkout.
_GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def without_colours(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]{0,40}[A-Za-z]", "", text)


def user_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _GIT_LOCATIONS}


def passed(patterns: Iterable[str]) -> dict[str, str]:
    """The user's variables that a step asks for by name or pattern."""
    return {n: value for n, value in user_environment().items() if any(fnmatchcase(n, p) for p in patterns)}


class Secrets:
    """Secret variables, known by their names or as a harness's key."""

    def __init__(self, key_names: Iterable[str], *environments: Mapping[str, str]) -> None:
        self._key_names = set(key_names)
        values = {
            value: name
            for environment in (os.environ, *environments)
            for name, value in environment.items()
            if self._is_secret(name) and len(value) >= MIN_SECRET_CHARS
        }
        self._longest_first = sorted(values.items(), key=lambda pair: -len(pair[0]))

    def _is_secret(self, name: str) -> bool:
        return name in self._key_names or bool(_SECRET_NAME.match(name))

    def withheld(self) -> dict[str, str]:
        """The user's environment without them."""
        return {name: value for name, value in user_environment().items() if not self._is_secret(name)}

    def masked(self, text: str) -> str:
        for value, name in self._longest_first:
            text = text.replace(value, f"[hidden: {name}]")
        return _URL_KEY.sub(r"\1[hidden]", _URL_PASSWORD.sub(r"\1[hidden]", text))

    def unfinished_from(self, text: str) -> int:
        """Where the opening lines of a longer secret end this text; otherwise, its length."""
        openings = (
            value[: found.end()] for value, _ in self._longest_first for found in re.finditer("[\r\n]", value)
        )
        return len(text) - max((len(opening) for opening in openings if text.endswith(opening)), default=0)

    def hide(self, text: str) -> str:
        return self.masked(text).encode(errors="replace").decode()

    def hide_in(self, log: Path) -> None:
        """Every other byte stays as the step printed it."""
        printed = log.read_bytes().decode(errors="surrogateescape")
        if (masked := self.masked(printed)) != printed:
            with replacing(log) as draft:
                write_new(draft, masked.encode(errors="surrogateescape"), PRIVATE)

    def output(self, text: str) -> str:
        """What a step hands on. Secrets go first, since the cut could leave half of one."""
        text = self.hide(without_colours(text)).rstrip("\n")
        if len(text) <= OUTPUT_CHARS:
            return text
        return CUT_MARK + text[-OUTPUT_CHARS:]
