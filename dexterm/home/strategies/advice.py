"""Settings that are valid one by one, and together do not do what they seem to."""

import re
from collections.abc import Iterator

from dexterm.core.strategy import Bounds, Entry, RunnerCaps, Strategy

# Words that only a coin's text can settle. "Memecoin" alone says nothing about which coin.
_ABOUT_TEXT = re.compile(
    r"\b(?:nam(?:es?|ed|ing)|tickers?|symbols?|descriptions?|websites?|socials?|twitter|telegram|memes"
    r"|them(?:es?|ed)|narratives?|animals?|dogs?|cats?|frogs?|celebrit(?:y|ies)|politic\w+|funny|cute)\b",
    re.IGNORECASE,
)


def _about_asks(strategy: Strategy) -> Iterator[str]:
    if word := _ABOUT_TEXT.search(strategy.notes):
        yield (
            f'notes say "{word[0]}", but a decision never sees a coin\'s name or description. '
            'Move that wish to a question:  [[questions]] ask = "Is this coin about …?"'
        )
    for number, question in enumerate(strategy.questions, 1):
        if question.min_confidence == 0:
            yield f"Question {number} has min_confidence 0, so any answer lets a coin through."
        elif question.min_confidence is None and bool(question.yes) != bool(question.no):
            yield f"Question {number} needs examples under both yes and no before they can set its cut."
    if strategy.decision.by == "rules" and strategy.notes:
        yield 'decision.by is "rules", so no model decides, and the notes guide nothing.'


def surprises(strategy: Strategy, runner: RunnerCaps) -> Iterator[str]:
    caps, least = strategy.caps, strategy.fills.min_trade_sol
    size = strategy.bankroll_sol * strategy.size_pct / 100
    ceilings = {
        "caps.max_trade_sol": caps.max_trade_sol,
        "caps.max_coin_sol": caps.max_coin_sol,
        "caps.max_exposure_sol": caps.max_exposure_sol,
        "runner.max_trade_sol in config.json": runner.max_trade_sol,
    }
    rule, ceiling = min(ceilings.items(), key=lambda pair: pair[1])
    if min(size, ceiling) < least:
        cause = "size_pct of bankroll_sol" if size < ceiling else rule
        yield f"{cause} is under fills.min_trade_sol ({least:f} SOL), so its buys will be refused."
    elif size > ceiling:
        yield f"size_pct is {size.normalize():f} SOL of the bankroll, which {rule} cuts to {ceiling:f}."
    for name in ("max_positions", "max_entries_per_day"):
        if getattr(caps, name) == 0:
            yield f"caps.{name} is 0, so nothing can be bought."
    yield from _about_asks(strategy)
    by_model = strategy.decision.by == "model"
    if strategy.entry == Entry() and (by_model or strategy.questions):
        yield "[entry] is empty, so every coin is offered to the model."
    elif strategy.entry == Entry():
        yield '[entry] is empty and decision.by is "rules", so every coin is entered.'
    if strategy.prefer == Bounds() and by_model:
        yield "[prefer] is empty, so every coin that passes the gates is graded strong."
