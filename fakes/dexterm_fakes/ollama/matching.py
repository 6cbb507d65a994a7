"""When a request counts as the one that was recorded."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from dexterm_fakes.ollama.masking import MIN_LENGTH, listed

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?)\.?"
)
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?:Z|[+-]\d\d:?\d\d)?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATES = (
    rf"\d{{4}}[-/]\d\d[-/]\d\d(?:T{_TIME})?",
    r"\d\d?[/.]\d\d?[/.]\d{4}",
    rf"{_MONTH} +{_DAY}(?:,| {_TIME})? \d{{4}}",
    rf"(?:{_DAY} (?:of )?)?{_MONTH},? \d{{4}}",
    r"20\d\d[01]\d[0-3]\d[T_-]?\d{6}Z?",
)
_EPOCH = r"[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?"
TIMESTAMP = re.compile(rf"(?<![\w.])(?:{_WEEKDAY}(?:{'|'.join(_DATES)})|{_TIME}|{_EPOCH})(?!\d)")
_IGNORED = "<ignored>"
_STARS = re.compile(rf"\*{{{MIN_LENGTH},}}")


def compiled(patterns: Iterable[str | re.Pattern[str]]) -> list[re.Pattern[str]]:
    try:
        return [re.compile(each) for each in listed(patterns)]
    except re.error as error:
        raise ValueError(f"{error.pattern!r} is not a regular expression: {error}") from None


class Matching:
    """Compares method, path and body. Spacing and key order in JSON never count."""

    def __init__(
        self,
        ignore: Iterable[str | re.Pattern[str]] = (),
        ignore_fields: Iterable[str] = (),
        ignore_timestamps: bool = False,
    ) -> None:
        self._patterns = compiled(ignore)
        if ignore_timestamps:
            self._patterns.append(TIMESTAMP)
        self._fields = [tuple(each.split(".")) for each in listed(ignore_fields)]

    def key(self, method: str, path: str, body: str) -> str:
        """Equal for requests that match, and laid out for a diff."""
        with suppress(ValueError, RecursionError):
            value = self._kept(json.loads(body), self._fields)
            return f"{method} {path}\n{json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False)}"
        return f"{method} {path}\n{self._blanked(body.strip())}"

    def _kept(self, value: Any, fields: list[tuple[str, ...]]) -> Any:
        if isinstance(value, str):
            return self._blanked(value)
        if not isinstance(value, dict | list):
            return value
        kept = {}
        for name, each in value.items() if isinstance(value, dict) else enumerate(value):
            below = [field[1:] for field in fields if field[0] in (str(name), "*")]
            if () not in below:
                kept[name] = self._kept(each, below)
        return kept if isinstance(value, dict) else list(kept.values())

    def _blanked(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(_IGNORED, text)
        return text


def same_but_for_secrets(recorded: str, asked: str) -> bool:
    """A starred-out secret stands for any one word, since another machine has another key, or a dummy."""
    first, *rest = map(re.escape, _STARS.split(recorded))
    if not rest:
        return False
    rest[-1] += r"\Z"
    return bool(re.match(first + "".join(rf'(?>[^\s"]*?{part})' for part in rest), asked))
