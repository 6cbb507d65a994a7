"""Questions in a strategy's file: checked, shown, and edited by a proposal."""

import pytest

from dexterm.errors import DextermError
from dexterm.home.strategies import load_strategy, proposals

CUT = "questions.0.min_confidence"


@pytest.fixture
def mine(home):
    def write(text):
        (home / "strategies").mkdir(parents=True, exist_ok=True)
        (home / "strategies/mine.toml").write_text(text)
        return "mine"

    return write


def test_the_preset_is_copied_whole_and_has_no_surprise(dexterm):
    assert dexterm("strategy", "new", "mine", "--from", "narrative").code == 0
    assert load_strategy("mine") == load_strategy("narrative").model_copy(update={"name": "mine"})
    assert dexterm("strategy", "check", "mine", "--json").json["warnings"] == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('notes = "Only animal memes."', "Move that wish to a question"),
        ('notes = "If many buy, use a size of 7.5%."', "size_pct = 7.5"),
        ('notes = "Up 2.5% is flat. Enter with 0.5% of the book."', "size_pct = 0.5"),
        ('notes = "Skip silly Names."', 'notes say "Names"'),
        ('notes = "Be early."\ndecision.by = "rules"', "the notes guide nothing"),
        ('[[questions]]\nask = "Is it?"\nyes = ["Otter"]', "needs examples under both yes and no"),
        ('[[questions]]\nask = "Is it?"\nmin_confidence = 0', "any answer lets a coin through"),
    ],
)
def test_check_points_out_what_will_not_work(dexterm, mine, text, words):
    assert any(words in each for each in dexterm("strategy", "check", mine(text), "--json").json["warnings"])


def test_notes_about_facts_are_left_alone(dexterm, mine):
    name = mine(
        'notes = "Early memecoins with a broad crowd. Catch them rising, and never serial launchers."'
    )
    assert "question" not in dexterm("strategy", "check", name).out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('ask = " "', "ask"),
        ("want = false", "ask"),
        ('ask = "Is it?"\nmin_confidence = 70', "min_confidence"),
        ('ask = "Is it?"\nyes = ["Otter"]\nno = ["otter"]', "'otter' is under both yes and no"),
        ('ask = "Is it?"\n[[questions]]\nask = "Is  it?"\nwant = false', "ask the same thing"),
    ],
)
def test_a_bad_question_is_refused_by_name(dexterm, mine, text, words):
    outcome = dexterm("strategy", "check", mine(f"[[questions]]\n{text}"))
    assert outcome.code == 1 and "questions" in outcome.err and words in outcome.err


@pytest.mark.parametrize(
    ("has", "edits", "grade"),
    [
        ("", {CUT: 0.6}, "tighter"),
        ("", {CUT: 0.4}, "looser"),
        ("min_confidence = 0.8", {CUT: 0.9}, "tighter"),
        ("min_confidence = 0.8", {CUT: None}, "looser"),
        ('yes = ["Otter"]\nno = ["Bank"]', {CUT: 0.99}, "looser"),
        ("", {"decision.by": "rules"}, "looser"),
    ],
)
def test_an_edit_is_graded_and_applied(mine, has, edits, grade):
    review = proposals.propose(mine(f'[[questions]]\nask = "Is it?"  # mine\n{has}\n'), edits)
    assert review.grade == grade
    assert "# mine" in proposals.apply(review, loosen=True).read_text()
    edited = load_strategy("mine")
    assert edited.questions[0].min_confidence == edits.get(CUT)
    assert edited.decision.by == edits.get("decision.by", "model")


@pytest.mark.parametrize(
    "edits", [{"questions": []}, {"questions.0.ask": "Yes?"}, {"questions.0.want": False}]
)
def test_a_model_cannot_drop_or_reword_a_question(edits):
    with pytest.raises(DextermError, match="not one that can be edited"):
        proposals.propose("narrative", edits)
