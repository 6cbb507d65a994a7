"""A file of labels as people save it."""

from pathlib import Path

import pytest

from dexterm.core.strategy import Question
from dexterm.errors import DextermError
from dexterm.measure.labelled_names import LABELLED_NAMES
from dexterm.measure.labels import bundled_labels, read_labels, to_score

PET = Question(ask="Is it a pet?", yes=("Dog",), no=("Tax",))


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, own=(PET,)):
    Path("l.csv").write_text(text, encoding="utf-8", newline="")
    labels = read_labels(Path("l.csv"), own)
    return {question: [(each.text.name.raw, each.yes) for each in some] for question, some in labels.items()}


@pytest.mark.parametrize(
    "text",
    [
        'name,Is it a pet?\n"Cat, Esq",yes\nBank,no\n',
        "\ufeffMy labels\r\n\r\nName;IS IT A PET\r\nCat, Esq;TRUE\r\n;\r\nBank;False\r\nUnsure;\r\n",
        "Label\tCoin\tnotes\n1\tCat, Esq\tcute\n0\tBank",
        ',coin,name,answer\n0,So111, "Cat, Esq", Y\n1,So112,Bank,n\n,coin,name,answer\n2,So113,Bank,NO\n',
    ],
)
def test_each_way_of_saving_gives_the_same_labels(text):
    assert read(text) == {PET: [("Cat, Esq", True), ("Bank", False)]}


def test_a_heading_may_ask_a_question_that_the_strategy_does_not():
    labels = read("name,Is it a pet?,Is it rich?\nCat,yes,no\nBank,no,\nMint,,yes\n")
    assert labels[Question(ask="Is it rich?")] == [("Cat", False), ("Mint", True)]
    assert labels[PET] == [("Cat", True), ("Bank", False)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no header"),
        ("Cat,yes\nBank,no\n", "no header"),
        ("name,pet\nCat,yes\n", "no column of labels"),
        ("name,label\nCat,maybe\n", 'line 2, has the label "maybe"'),
        ("name,label\nCat, Esq,yes\n", "line 2, has 3 cells under 2 headings"),
        ("name,label\n,yes\n", "line 2, has a label and no name"),
        ("name,label\nCat,yes\nCat,no\n", "line 3, contradicts"),
        ("name,label\nCat,yes\n", "needs both a yes and a no"),
        ('name,label\nCat,yes\nBank,no\n"Rent,no\nFee,no\n', "cannot be read as CSV"),
    ],
)
def test_a_file_that_is_unclear_is_refused_with_its_cause(text, words):
    with pytest.raises(DextermError, match=words):
        read(text)


def test_a_bare_label_column_needs_a_strategy_with_one_question():
    with pytest.raises(DextermError, match="the strategy has 0 questions"):
        read("name,label\nCat,yes\nBank,no\n", own=())


def test_the_bundled_names_are_balanced_and_none_sets_a_cut():
    scored = to_score(bundled_labels(), 200)
    assert list(scored) == list(LABELLED_NAMES)
    assert [[each.yes for each in some] for some in scored.values()] == [[True, False] * 8] * 3
