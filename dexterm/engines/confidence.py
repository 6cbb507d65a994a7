"""From a server's log-probabilities to the probability of a yes, and from examples to a cut."""

from collections.abc import Sequence
from math import exp
from statistics import mean

from dexterm.engines.engine import TokenOdds


def probability_of_yes(tokens: Sequence[TokenOdds]) -> float | None:
    """The share of yes in yes and no, at the last token that is one of them."""
    for token in reversed(tokens):
        if _word(token.text) in ("yes", "no"):
            shares = {"yes": 0.0, "no": 0.0}
            for text, logprob in {token.text: token.logprob, **token.rivals}.items():
                if _word(text) in shares:
                    shares[_word(text)] += exp(logprob)
            total = sum(shares.values())
            return shares["yes"] / total if total else None
    return None


def _word(token: str) -> str:
    return token.strip(' \n"').lower()


def cut_between(yes: Sequence[float], no: Sequence[float]) -> float | None:
    """The probability of a yes that parts a question's examples. None unless the model tells them apart."""
    if not yes or not no or mean(yes) - mean(no) < 1e-9:
        return None
    return (mean(yes) + mean(no)) / 2
