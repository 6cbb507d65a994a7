"""Coins whose right answer to a question is known: from the user's CSV file, or from the bundled set."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from dexterm.core.events import Listing
from dexterm.core.firewall import Untrusted
from dexterm.core.strategy import Question
from dexterm.core.text import CoinText
from dexterm.errors import DextermError
from dexterm.home.documents import check, read_text
from dexterm.measure.labelled_names import LABELLED_NAMES

HEADER_WITHIN_ROWS = 50
MAX_QUESTIONS = 10
_SEPARATORS = ",;\t|"
_TEXT_HEADINGS = {
    "name": ("name", "coin", "coinname", "token", "tokenname"),
    "symbol": ("symbol", "ticker", "tokensymbol", "tokenticker"),
    "description": ("description",),
}
_ANSWER_HEADINGS = ("label", "answer")
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "1,0"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "0,0"), False),
}
_LAYOUT = "Head one column name, and each column of yes and no with its question."


class Label(NamedTuple):
    text: CoinText
    yes: bool


Labels = dict[Question, list[Label]]


def _folded(words: str) -> str:
    return re.sub(r"[\W_]", "", words.casefold())


def _own_or(question: Question, own: Sequence[Question]) -> Question:
    """The strategy's own wording, examples and cut, if it asks the same thing."""
    return next((each for each in own if _folded(each.ask) == _folded(question.ask)), question)


def _coin_text(name: str, symbol: str = "", description: str = "") -> CoinText:
    listing = Listing(0, "", Untrusted(name), Untrusted(symbol), description=Untrusted(description))
    return CoinText().with_listing(listing)


def bundled_labels(own: Sequence[Question] = ()) -> Labels:
    return {
        _own_or(question, own): [
            *(Label(_coin_text(name), yes=True) for name in yes),
            *(Label(_coin_text(name), yes=False) for name in no),
        ]
        for question, (yes, no) in LABELLED_NAMES.items()
    }


def to_score(labels: Labels, count: int) -> Labels:
    """Up to `count` for each question, yes and no in turn. The examples that set its cut are left out."""
    chosen: Labels = {}
    for question, labelled in labels.items():
        examples = {name.casefold() for name in (*question.yes, *question.no)}
        unseen = [each for each in labelled if each.text.name.raw.casefold() not in examples]
        pairs = zip_longest([each for each in unseen if each.yes], [each for each in unseen if not each.yes])
        if some := [each for pair in pairs for each in pair if each][:count]:
            chosen[question] = some
    return chosen


def read_labels(path: Path, own: Sequence[Question]) -> Labels:
    try:
        return _read(path, read_text(path), own)
    except csv.Error as error:
        raise DextermError(f"{path} cannot be read as CSV: {error}.", "Look for a stray quote.") from None


def _read(path: Path, text: str, own: Sequence[Question]) -> Labels:
    headings, rows = _table(path, text)
    texts, questions = _text_columns(headings), _question_columns(path, headings, own)
    answers: dict[Question, dict[CoinText, bool]] = {question: {} for question in questions.values()}
    for line, row in rows:
        where = f"{path}, line {line},"
        if any(row[len(headings) :]):
            cause = f"{where} has {len(row)} cells under {len(headings)} headings."
            raise DextermError(cause, "Put quotes round a cell that holds the separator.")
        cells = dict(enumerate(row))
        coin = _coin_text(**{field: cells.get(place, "") for field, place in texts.items()})
        for place, question in questions.items():
            if cells.get(place) and row != headings:
                yes = _answer(where, cells[place], coin)
                if answers[question].setdefault(coin, yes) != yes:
                    raise DextermError(f"{where} contradicts an earlier label of that coin.", "Remove one.")
    for question, given in answers.items():
        if len(set(given.values())) < 2:
            cause = f'{path} needs both a yes and a no for "{Untrusted(question.ask).shown()}".'
            raise DextermError(cause, "Label more coins, or remove that column.")
    return {question: [Label(*each) for each in given.items()] for question, given in answers.items()}


def _answer(where: str, cell: str, coin: CoinText) -> bool:
    if not coin:
        raise DextermError(f"{where} has a label and no name.", "Give the name, or remove the line.")
    if cell.casefold() not in _ANSWERS:
        cause = f'{where} has the label "{Untrusted(cell).shown(40)}".'
        raise DextermError(cause, "Write yes or no, or leave the cell empty.")
    return _ANSWERS[cell.casefold()]


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    for row in reader:
        yield reader.line_num, [cell.strip() for cell in row]


def _table(path: Path, text: str) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The header is the first row with a name column and another, under any separator."""
    for separator in _SEPARATORS:
        for above, (_, row) in enumerate(islice(_rows(text, separator, strict=False), HEADER_WITHIN_ROWS), 1):
            if "name" in _text_columns(row) and sum(map(bool, row)) > 1:
                return row, islice(_rows(text, separator, strict=True), above, None)
    raise DextermError(f"{path} has no header with a name column and a column of labels.", _LAYOUT)


def _text_columns(headings: list[str]) -> dict[str, int]:
    """A `coin` or `token` column beside one called `name` holds something else, such as the mint."""
    folded, found = [_folded(heading) for heading in headings], {}
    for field, spellings in _TEXT_HEADINGS.items():
        if places := [folded.index(spelling) for spelling in spellings if spelling in folded]:
            found[field] = places[0]
    return found


def _question_columns(path: Path, headings: list[str], own: Sequence[Question]) -> dict[int, Question]:
    known = {_folded(question.ask): question for question in (*LABELLED_NAMES, *own)}
    found = {}
    for place, heading in enumerate(headings):
        if _folded(heading) in known:
            found[place] = known[_folded(heading)]
        elif heading.endswith(("?", "\uff1f")):
            found[place] = check(Question, {"ask": heading}, f"A heading of {path}")
        elif _folded(heading) in _ANSWER_HEADINGS:
            if len(own) != 1:
                cause = f'{path} has a column "{heading}", and the strategy has {len(own)} questions.'
                raise DextermError(cause, "Head that column with the question that it answers.")
            found[place] = own[0]
    if not found:
        raise DextermError(f"{path} has no column of labels.", _LAYOUT)
    if len(found) > MAX_QUESTIONS:
        raise DextermError(f"{path} has over {MAX_QUESTIONS} questions.", "Split it into several files.")
    return found
