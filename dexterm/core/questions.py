"""A strategy's questions about a coin's text. All that an answer can do is keep that coin out."""

import hashlib

from dexterm.core.answers import Belief, judge
from dexterm.core.events import Listing
from dexterm.core.prompts import question_card
from dexterm.core.records import Ask, Screening
from dexterm.core.state import Context, PendingAsk, Progress

MAX_ANSWERS = 20_000  # remembered at once; the one that has gone unused for longest is forgotten
MAX_TEXTS = 4  # for one coin, so that rewriting its text cannot run up a bill


def hear(context: Context, listing: Listing) -> bool:
    """Take in a coin's text, and say whether it changed. If so, the answers about the old one lapse."""
    if not context.strategy.questions:
        return False
    progress = context.state.progress.setdefault(listing.mint, Progress())
    text = progress.text.with_listing(listing)
    if text == progress.text:
        return False
    progress.text, progress.passed, progress.vetoed = text, 0, False
    progress.texts += 1
    return True


def cleared(context: Context, mint: str) -> bool:
    """Whether every question has let through the text that the coin has now."""
    progress = context.state.progress.get(mint)
    return (progress.passed if progress else 0) == len(context.strategy.questions)


def standing(context: Context, mint: str) -> str | None:
    """What the questions hold against a coin, once every answer that is already known has been used."""
    if not context.strategy.questions:
        return None
    progress = context.state.progress.get(mint)
    if progress is None or not progress.text:
        return "no_text"
    if progress.asking:
        return "unanswered"
    while not (progress.vetoed or cleared(context, mint)):
        key = _key(_next_card(context, progress))
        if key not in context.state.answers:
            return "text_keeps_changing" if progress.texts > MAX_TEXTS else "unanswered"
        _apply(context, mint, key, context.state.answers[key], reused=True)
    return f"question_{progress.passed + 1}" if progress.vetoed else None


def is_veto(reason: str) -> bool:
    return reason.startswith("question_")


def wording(context: Context, mint: str) -> str:
    """The question that the coin has come to."""
    return context.strategy.questions[context.state.progress[mint].passed].ask


def request(context: Context, mint: str) -> None:
    """Queue the coin's next question. It has no window until it is asked, since nothing in it goes stale."""
    progress = context.state.progress[mint]
    if not progress.asking:
        progress.asking = True
        context.state.queue.append(PendingAsk(mint, "question", context.state.now_ms))


def next_turn(context: Context) -> PendingAsk | None:
    """The oldest queued question whose text is not with the model already, as another coin's."""
    state = context.state
    with_model = {turn.key for turn in state.asked if turn.phase == "question"}
    for turn in state.queue:
        if not with_model or _turn_key(context, turn.mint) not in with_model:
            return turn
    return None


def ask(context: Context, turn: PendingAsk) -> None:
    state, progress = context.state, context.state.progress[turn.mint]
    window_ms, card = context.strategy.decision.window_s * 1000, _next_card(context, progress)
    progress.asking = True
    progress.asks += 1
    turn.ordinal, turn.key = progress.asks, _key(card)
    turn.asked_ms, turn.deadline_ms = state.now_ms, state.now_ms + window_ms
    state.asked.append(turn)
    context.after(window_ms + 1, "window", turn.mint)
    what = (turn.mint, turn.phase, turn.ordinal, turn.deadline_ms, card)
    context.record(Ask(state.now_ms, *what, metered=False, question=progress.passed + 1))


def release(context: Context, mint: str) -> None:
    """The coin's question is neither queued nor with the model any more."""
    context.state.progress[mint].asking = False


def take(context: Context, turn: PendingAsk, belief: Belief) -> None:
    """Use an answer. If the coin's text changed meanwhile, it serves only copies of the old text."""
    if turn.key == _turn_key(context, turn.mint):
        _apply(context, turn.mint, turn.key, belief, reused=False)
    else:
        _remember(context, turn.key, belief)


def _next_card(context: Context, progress: Progress) -> str:
    return question_card(context.strategy.questions[progress.passed], progress.text)


def _key(card: str) -> str:
    return hashlib.sha256(card.encode()).hexdigest()[:20]


def _turn_key(context: Context, mint: str) -> str:
    return _key(_next_card(context, context.state.progress[mint]))


def _remember(context: Context, key: str, belief: Belief) -> None:
    answers = context.state.answers
    answers.pop(key, None)
    answers[key] = belief
    if len(answers) > MAX_ANSWERS:
        del answers[next(iter(answers))]


def _apply(context: Context, mint: str, key: str, belief: Belief, *, reused: bool) -> None:
    progress = context.state.progress[mint]
    _remember(context, key, belief)
    judgement = judge(context.strategy.questions[progress.passed], belief)
    found = (judgement.confidence, judgement.min_confidence, judgement.passed, reused)
    context.record(Screening(context.state.now_ms, mint, progress.passed + 1, *found))
    if judgement.passed:
        progress.passed += 1
    else:
        progress.vetoed = True
