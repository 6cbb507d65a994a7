"""Questions as steps of a run."""

import pytest

from dexterm.tui.episodes import Episodes
from dexterm.tui.story import asked, outcome, story
from tests.parity import scenarios


def steps(scenario):
    episodes = Episodes()
    for line in scenario().lines:
        episodes.add(line)
    return episodes.all


@pytest.mark.parametrize(
    ("scenario", "rows"),
    [
        (
            scenarios.questions_by_rules,
            [
                ("question 1", "bought 0.3000"),
                ("question 1", "kept out by question 1"),
                ("question 1", "bought 0.2998"),
                ("no answer", "✗ malformed_reply"),
                ("no answer", "✗ engine_error"),
            ],
        ),
        (
            scenarios.question_makes_way,
            [
                ("question 1", "let through"),
                ("enter", "bought 0.3000"),
                ("made way", ""),
                ("exit", "sold -0.0076 exit"),
                ("question 1", "kept out by question 1"),
            ],
        ),
    ],
)
def test_each_question_is_a_step_with_what_came_of_it(scenario, rows):
    assert [(asked(step).plain, outcome(step).plain) for step in steps(scenario)] == rows


def test_a_steps_story_has_the_question_and_the_figures_that_judged_it():
    told = story(steps(scenarios.questions_by_rules)[1]).plain
    assert "Quantum Bank" in told and "confidence 0.60, and 0.80 is needed" in told


def test_a_withdrawn_questions_late_reply_stays_with_its_own_step():
    assert "IT REPLIED  in 1,000 ms\nno" in story(steps(scenarios.question_makes_way)[-1]).plain
