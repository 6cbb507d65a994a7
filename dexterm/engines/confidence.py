"""From a server's log-probabilities to a probability, and from many of those to a cut.

A small model ranks far better than its own word shows, since it leans one way on every card.
"""

from collections.abc import Sequence
from math import exp
from statistics import mean

from dexterm.core.answers import log_odds
from dexterm.engines.engine import TokenOdds

# In log-odds. Less than this between the yes and the no examples is noise.
MIN_EXAMPLE_GAP = 0.1
# Notes that move a model less than this, from its best card to its worst, are not about those facts.
MIN_NOTES_SPREAD = 3.0
# Notes may rightly fit every card or none, so a model that is over 95% sure is never overruled.
MAX_LEANING = 3.0


def probability(tokens: Sequence[TokenOdds], word: str, rival: str) -> float | None:
    """The share of `word` in the two words, at the first token that is one of them."""
    for token in tokens:
        if _word(token.text) in (word, rival):
            shares = {word: 0.0, rival: 0.0}
            for text, logprob in {token.text: token.logprob, **token.rivals}.items():
                if _word(text) in shares:
                    shares[_word(text)] += exp(logprob)
            total = sum(shares.values())
            return shares[word] / total if total else None
    return None


def _word(token: str) -> str:
    return token.strip(' \n"').lower()


def _from_log_odds(value: float) -> float:
    return 1 / (1 + exp(-value))


def cut_between(yes: Sequence[float], no: Sequence[float]) -> float | None:
    """The probability of a yes that parts a question's examples. None unless the model tells them apart."""
    if not yes or not no:
        return None
    high, low = mean(map(log_odds, yes)), mean(map(log_odds, no))
    return _from_log_odds((high + low) / 2) if high - low >= MIN_EXAMPLE_GAP else None


def cut_for_notes(spread: Sequence[float]) -> float | None:
    """The model's average probability of an entry over a balanced spread of cards, which is its leaning."""
    odds = [log_odds(each) for each in spread]
    if not odds or max(odds) - min(odds) < MIN_NOTES_SPREAD:
        return None
    return _from_log_odds(max(-MAX_LEANING, min(MAX_LEANING, mean(odds))))
