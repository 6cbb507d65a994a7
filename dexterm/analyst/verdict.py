"""A model's verdict, checked by code: its form, its figures, and the red flags that it cannot clear."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Literal

from msgspec import Struct
from pydantic import Field, ValidationError

from dexterm.core.firewall import WRAPPER, Untrusted
from dexterm.core.strategy import Closed

MARK = "VERDICT"
Grade = Literal["avoid", "caution", "promising"]

REQUEST = (
    f'End with one line: {MARK} and a JSON object with "verdict" (avoid, caution or promising), a short '
    '"summary", "evidence" (up to 6 of {"fact": a name from the data, "value": its number}) and, '
    'only if you rank coins, "ranking" (their mints, best first).'
)

_LINE = re.compile(rf"^[ \t*`]*{MARK}[ \t:*`]*(\{{.*\}})[ \t*`\r]*$", re.MULTILINE)
_NUMBER = r"(?P<digits>(?:\d{1,3}(?:,\d{3}){1,9}|\d{1,30})(?:\.\d{1,30})?)"
_GIVEN = re.compile(rf"(?:(?<![\w.])(?P<name>[a-z][\w.]{{0,40}})=|(?<![\w.]))(?P<sign>-?){_NUMBER}(?!\w)")
_CITED = re.compile(rf"(?<![\w.]){_NUMBER}(?P<unit>[kKMB]|[xs]|)(?!\w|\.\d)%?")
_NOT_FIGURES = re.compile(r"^\W{0,4}\d{1,2}[.)]\s|\btop[ -]\d+|\b24[ -]hours?", re.IGNORECASE | re.MULTILINE)
_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9}


class _Cited(Closed):
    fact: Annotated[str, Field(max_length=40)]
    value: float


class Claimed(Closed):
    verdict: Grade
    summary: Annotated[str, Field(min_length=1, max_length=600)]
    evidence: Annotated[list[_Cited], Field(max_length=6)]
    ranking: Annotated[list[Annotated[str, Field(max_length=44)]], Field(max_length=12, default_factory=list)]


SCHEMA = Claimed.model_json_schema()


class CitedFact(Struct, frozen=True):
    fact: Untrusted
    value: float
    found: bool


class Ranked(Struct, frozen=True):
    mint: Untrusted
    found: bool
    red_flags: tuple[str, ...]


class CoinVerdict(Struct, frozen=True):
    """`verdict` is the model's own unless a hard red flag overrules it."""

    verdict: Grade
    model_verdict: Grade
    summary: Untrusted
    evidence: tuple[CitedFact, ...]
    ranking: tuple[Ranked, ...]
    no_tools_mode: bool


class Material:
    """The figures that dexterm gave a model. One that only a stranger's text holds is not among them."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.text = WRAPPER.sub(" ", "\n".join(texts))
        self._named: defaultdict[str, set[float]] = defaultdict(set)
        for found in _GIVEN.finditer(self.text):
            self._named[found["name"] or ""].add(float(found["sign"] + found["digits"].replace(",", "")))
        self._sizes = {abs(value) for values in self._named.values() for value in values}

    def has(self, fact: str, value: float) -> bool:
        """Whether that very fact has that value, as far as the value was written out."""
        digits = f"{value:.15f}".rstrip("0") if abs(value) < 1e-4 else repr(value).removesuffix(".0")
        return bool(fact) and _near(digits, 1, self._named.get(fact, ()))

    def lacks(self, prose: str) -> tuple[str, ...]:
        """The figures in prose that round from none here. Prose gives a sign in words, so it is ignored."""
        cited = {found[0]: found for found in _CITED.finditer(_NOT_FIGURES.sub(" ", prose))}
        return tuple(
            written
            for written, found in list(cited.items())[:200]
            if not _near(found["digits"].replace(",", ""), _SCALES.get(found["unit"], 1), self._sizes)
        )


def _near(digits: str, scale: float, values: Collection[float]) -> bool:
    cited, half_a_step = float(digits) * scale, 0.5 * scale * 10 ** -len(digits.partition(".")[2])
    # Zero is a claim of its own: an authority revoked, a creator who holds nothing.
    allowed = max(half_a_step, abs(cited) * 0.0005) * (1 + 1e-9) if cited else 0
    return any(abs(value - cited) <= allowed for value in values)


def split(text: str) -> tuple[str, Claimed | None]:
    """The prose, and the last verdict line if that is valid."""
    lines = _LINE.findall(text)
    try:
        return _LINE.sub("", text).strip(), Claimed.model_validate_json(lines[-1] if lines else "")
    except ValidationError:
        return text, None


def judge(
    claimed: Claimed,
    material: Material,
    red_flags: Mapping[str, tuple[str, ...]],
    *,
    overruled: bool,
    no_tools_mode: bool,
) -> CoinVerdict:
    mints = set(re.findall(r"\b\w{32,44}\b", material.text))
    ranking = [Ranked(Untrusted(m), m in mints, red_flags.get(m, ())) for m in dict.fromkeys(claimed.ranking)]
    return CoinVerdict(
        "avoid" if overruled else claimed.verdict,
        claimed.verdict,
        Untrusted(claimed.summary),
        tuple(CitedFact(Untrusted(e.fact), e.value, material.has(e.fact, e.value)) for e in claimed.evidence),
        tuple(sorted(ranking, key=lambda coin: (not coin.found, bool(coin.red_flags)))),
        no_tools_mode,
    )
