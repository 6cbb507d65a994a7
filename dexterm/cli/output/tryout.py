"""How a sample of coins fared under a strategy's questions, and how to tune them."""

from dexterm.cli.output.screen import say, say_table
from dexterm.core.firewall import Untrusted
from dexterm.core.strategy import Question, Strategy
from dexterm.core.text import CoinText
from dexterm.measure.tryout import Tried, against_its_example, answered, doubtful_first, let_through
from dexterm.tape.describe import counted, share, shares_apart

_TUNE_THE_CUT = (
    "Where the order is right and the cut is not, set min_confidence, or add names to yes and no, "
    "which moves the cut a little. Where the order is wrong, reword the question."
)
_TUNE_THE_WORDS = "If a coin is on the wrong side, reword the question, or add names like it to yes or no."


def say_tried(strategy: Strategy, answers: list[Tried], coins: int) -> None:
    for number, question in enumerate(strategy.questions, 1):
        if rows := doubtful_first(answers, number):
            _say_question(number, question, rows)
    questions = len(strategy.questions)
    known = answered(answers, questions)
    total = f"{let_through(answers, questions):,} of {counted(known, 'coin')} passed every question."
    if known < coins:
        total += f" That leaves out {coins - known:,} with an answer missing."
    say(f"\n{total}", "bold")
    if known:
        advice = _TUNE_THE_CUT if any(each.graded for each in answers) else _TUNE_THE_WORDS
        say(f"{advice} The same coins are drawn again.")


def _say_question(number: int, question: Question, rows: list[Tried]) -> None:
    wanted = "yes" if question.want else "no"
    say(f"\n{number}. {Untrusted(question.ask).shown(300)}  (wanted: {wanted})", "bold")
    graded = next((each for each in rows if each.graded), None)
    if graded and graded.judgement:
        needed = f"{share(graded.judgement.min_confidence)} in a {wanted}"
        say(f"A coin needs a confidence of {needed}. The nearest to that come first.")
        say(_source_of_cut(question, has_cut=graded.has_cut))
    elif any(each.judgement for each in rows):
        say("This engine gives no probabilities, so each confidence is 0 or 1.")
    say_table(["coin", "outcome", "confidence"], (_row(question, each) for each in rows), left=2)


def _source_of_cut(question: Question, *, has_cut: bool) -> str:
    if question.min_confidence is not None:
        return "min_confidence sets that cut."
    if has_cut:
        return "The examples set that cut."
    if question.yes and question.no:
        return (
            "The examples set no cut, since the model does not rank the yes ones above the no ones. "
            "Check them, reword the question, or choose a larger model."
        )
    return "That is the default. Examples under both yes and no would fit the cut to this model."


def _coin(text: CoinText) -> str:
    """The start of each part that the model read, since any of them may explain its answer."""
    title = (text.name or text.symbol).shown(48)
    if text.name and text.symbol:
        title += f" ({text.symbol.shown(16)})"
    parts = [title, text.description.shown(60), *(link.shown(30) for link in text.links)]
    return " · ".join(filter(None, parts))


def _row(question: Question, tried: Tried) -> list[str]:
    if tried.judgement is None:
        return [_coin(tried.text), f"no answer: {tried.failure}", ""]
    outcome = "let through" if tried.judgement.passed else "kept out"
    if word := against_its_example(question, tried):
        outcome += f", though it is under {word}"
    return [_coin(tried.text), outcome, shares_apart(*tried.judgement)[0]]
