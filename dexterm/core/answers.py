"""A model's answer to a question: how it is read, and whether it lets a coin through."""

import re
from math import log
from typing import NamedTuple

from dexterm.core.decision import Malformed
from dexterm.core.events import Reply
from dexterm.core.strategy import Question

DEFAULT_CUT = 0.5
_LEAST = 1e-12
# The word must stand alone, or "No doubt" would be a no. Hosted models add Markdown and a reason.
_WORD = re.compile(r"""[\s*_`"']*(yes|no)[*_`"' \t\r]*(?:\Z|[.,;:!\n\u2013\u2014]|- )""", re.IGNORECASE)


class Belief(NamedTuple):
    """How likely a model finds a yes, and the cut that the question's examples gave on that scale."""

    p_yes: float
    cut: float | None = None


class Judgement(NamedTuple):
    confidence: float  # in the wanted answer
    min_confidence: float

    @property
    def passed(self) -> bool:
        return self.confidence >= self.min_confidence


def log_odds(probability: float) -> float:
    return log(max(probability, _LEAST) / max(1 - probability, _LEAST))


def read_answer(reply: Reply) -> Belief:
    """Without a probability from the server, the model's word counts as certain."""
    word = _WORD.match(reply.text.raw)
    if word is None:
        raise Malformed(
            "the answer is neither yes nor no" if reply.text.raw.strip() else "the reply is empty"
        )
    if reply.p_yes is None:
        return Belief(1.0 if word[1].lower() == "yes" else 0.0)
    return Belief(reply.p_yes, reply.cut)


def judge(question: Question, belief: Belief) -> Judgement:
    cut = DEFAULT_CUT if belief.cut is None else belief.cut
    confidence = belief.p_yes
    if not question.want:
        confidence, cut = 1 - confidence, 1 - cut
    return Judgement(confidence, cut if question.min_confidence is None else question.min_confidence)
