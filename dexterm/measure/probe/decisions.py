"""A short evaluation: opposite notes on six cards, and one question, put as the runner puts them."""

from typing import NamedTuple

from dexterm.core.prompts import Cards
from dexterm.core.state import Rules
from dexterm.core.strategy import Deciding, RunnerCaps, Strategy
from dexterm.engines.choose import model_session
from dexterm.engines.engine import Engine, EngineError
from dexterm.measure.cases import OPPOSITES, cases
from dexterm.measure.evaluation import DecidedCase, Evaluation, Exam
from dexterm.measure.labels import bundled_labels
from dexterm.measure.reading import Agreement, QuestionScore, agreement, is_right, question_scores
from dexterm.measure.saved_trials import SavedTrials

# Longer than a usual window, so that a slow model's time is measured and not just cut off.
PATIENCE_S = 180
CARDS = 6
CONFIDENCE = 0.95


class ProbedDecision(NamedTuple):
    question: str  # the notes, and the card
    expected: str
    action: str | None  # None is no decision, and `error` says why
    right: bool
    latency_ms: int
    error: str | None


class PromptReading(NamedTuple):
    decisions: list[ProbedDecision]
    notes: Agreement
    questions: list[QuestionScore]


async def read_and_decide(engine: Engine) -> PromptReading:
    """Every model sits the same test. The engine is already open."""
    strategy = Strategy(decision=Deciding(by="rules", window_s=PATIENCE_S))
    session = model_session(engine, Cards(strategy).briefing())
    session.purpose = "probe"
    question, labels = next(iter(bundled_labels().items()))
    evaluation = Evaluation(Rules(strategy, RunnerCaps()), session, SavedTrials(None))
    await evaluation.run(Exam(cases(CARDS, opposites=OPPOSITES[:1]), {question: labels}, hostile=False))
    if evaluation.stopped:
        raise EngineError(evaluation.stopped.cause, evaluation.stopped.fix)
    return PromptReading(
        [_probed(each) for each in evaluation.decided],
        agreement(evaluation.decided, CONFIDENCE),
        question_scores(evaluation.answered, CONFIDENCE),
    )


def _probed(decided: DecidedCase) -> ProbedDecision:
    case, outcome = decided
    expected = "enter" if case.fits else "skip"
    error = outcome.detail if outcome.failure else None
    question = f"{case.notes} {case.card}"
    return ProbedDecision(question, expected, outcome.action, is_right(decided), outcome.latency_ms, error)
