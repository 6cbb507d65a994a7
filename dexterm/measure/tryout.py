"""A strategy's questions, put to a sample of a market's coins with nothing traded."""

import hashlib
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass

from dexterm.core.answers import Judgement, judge, log_odds, read_answer
from dexterm.core.decision import Malformed
from dexterm.core.events import Listing, MarketEvent
from dexterm.core.prompts import question_card
from dexterm.core.records import Ask
from dexterm.core.strategy import Question, Strategy
from dexterm.core.text import CoinText
from dexterm.engines.session import Session
from dexterm.runner.turn import take_turn
from dexterm.tape.tally import FAILURES_IN_A_ROW


@dataclass(frozen=True)
class Tried:
    """One question about one coin. Without a `judgement`, `failure` says why there is none."""

    question: int
    mint: str
    text: CoinText
    judgement: Judgement | None = None
    failure: str = ""
    graded: bool = False  # whether the server gave a probability, and not only a word
    has_cut: bool = False  # whether the question's examples gave a cut

    @property
    def margin(self) -> float:
        """How far it is from the cut, in log-odds, since small models crowd their answers near 0 and 1."""
        if self.judgement is None:
            return -1
        return abs(log_odds(self.judgement.confidence) - log_odds(self.judgement.min_confidence))


def distinct_texts(events: Iterable[MarketEvent]) -> dict[CoinText, str]:
    """Each text that a coin ended up with, and the first mint that had it."""
    by_mint: dict[str, CoinText] = {}
    for event in events:
        if type(event) is Listing:
            by_mint[event.mint] = by_mint.get(event.mint, CoinText()).with_listing(event)
    texts: dict[CoinText, str] = {}
    for mint, text in by_mint.items():
        if text:
            texts.setdefault(text, mint)
    return texts


def draw(texts: dict[CoinText, str], coins: int, seed: int) -> dict[CoinText, str]:
    """A larger sample holds a smaller one, so that a question can be tuned on the same coins."""
    shuffled = sorted(texts, key=lambda text: hashlib.sha256(f"{seed} {texts[text]}".encode()).digest())
    return {text: texts[text] for text in shuffled[:coins]}


async def _try(strategy: Strategy, session: Session, number: int, mint: str, text: CoinText) -> Tried:
    question = strategy.questions[number - 1]
    card, deadline_ms = question_card(question, text), strategy.decision.window_s * 1000
    reply, _ = await take_turn(session, Ask(0, mint, "question", 1, deadline_ms, card, question=number))
    if reply.error is not None:
        return Tried(number, mint, text, failure=reply.error)
    try:
        judgement = judge(question, read_answer(reply))
    except Malformed as problem:
        return Tried(number, mint, text, failure=str(problem))
    return Tried(number, mint, text, judgement, graded=reply.p_yes is not None, has_cut=reply.cut is not None)


async def try_questions(
    strategy: Strategy, session: Session, sample: dict[CoinText, str]
) -> AsyncIterator[Tried]:
    """Every question about every coin, where a run would stop at a coin's first veto. A cap raises."""
    failures = 0
    for number in range(1, len(strategy.questions) + 1):
        for text, mint in sample.items():
            session.check_allowance()
            tried = await _try(strategy, session, number, mint, text)
            yield tried
            failures = failures + 1 if tried.failure else 0
            if failures == FAILURES_IN_A_ROW:
                return


def doubtful_first(answers: Iterable[Tried], question: int) -> list[Tried]:
    return sorted((each for each in answers if each.question == question), key=lambda each: each.margin)


def _coins_with_all(answers: Iterable[Tried], questions: int) -> int:
    return sum(count == questions for count in Counter(each.mint for each in answers).values())


def answered(answers: Iterable[Tried], questions: int) -> int:
    """How many coins got an answer to every question."""
    return _coins_with_all((each for each in answers if each.judgement), questions)


def let_through(answers: Iterable[Tried], questions: int) -> int:
    """How many coins passed every question."""
    return _coins_with_all((each for each in answers if each.judgement and each.judgement.passed), questions)


def against_its_example(question: Question, tried: Tried) -> str | None:
    """The list, yes or no, that holds this coin's name although the coin fell on the other side."""
    if tried.judgement is None:
        return None
    taken_as_yes = tried.judgement.passed == question.want
    word, names = ("no", question.no) if taken_as_yes else ("yes", question.yes)
    return word if tried.text.name.shown().casefold() in {name.casefold() for name in names} else None
