"""Settings that are valid one by one, and together do not do what they seem to."""

import re
from collections.abc import Iterator
from decimal import Decimal

from dexterm.core.firewall import MAX_CHARS, Untrusted
from dexterm.core.strategy import Bounds, Entry, Reentry, RunnerCaps, Strategy, fall_to_sell

# Words that only a coin's text can settle. "Memecoin" alone says nothing about which coin.
_ABOUT_TEXT = re.compile(
    r"\b(?:nam(?:es?|ed|ing)|tickers?|symbols?|descriptions?|websites?|socials?|twitter|telegram|memes"
    r"|them(?:es?|ed)|narratives?|animals?|dogs?|cats?|frogs?|celebrit(?:y|ies)|politic\w+|funny|cute)\b",
    re.IGNORECASE,
)
_FRACTIONAL_SIZE = re.compile(
    r"\b(?:size|stake|bet|risk|put|spend)\b[^.%]{0,30}?(\d+\.\d+) ?%"
    r"|\b(\d+\.\d+) ?% of (?:the|my) (?:book|bankroll)",
    re.IGNORECASE,
)


def misplaced_notes(strategy: Strategy) -> Iterator[str]:
    """A run says this too, since no model could follow such notes, and nothing else would show it."""
    if size := _FRACTIONAL_SIZE.search(strategy.notes):
        pct = size[1] or size[2]
        yield (
            f"notes ask for a size of {pct}%, but a model can name only a whole percentage. "
            f"Round it, or make it the strategy's own size:  size_pct = {pct}"
        )
    if word := _ABOUT_TEXT.search(strategy.notes):
        yield (
            f'notes say "{word[0]}", but a decision never sees a coin\'s name or description. '
            'Move that wish to a question:  [[questions]] ask = "Is this coin about …?"'
        )


def _about_asks(strategy: Strategy) -> Iterator[str]:
    yield from misplaced_notes(strategy)
    for number, question in enumerate(strategy.questions, 1):
        if question.min_confidence == 0:
            yield f"Question {number} has min_confidence 0, so any answer lets a coin through."
        elif question.min_confidence is None and bool(question.yes) != bool(question.no):
            yield f"Question {number} needs examples under both yes and no before they can set its cut."
    if strategy.decision.by == "rules" and strategy.notes:
        yield 'decision.by is "rules", so no model decides, and the notes guide nothing.'


def _about_exits(strategy: Strategy) -> Iterator[str]:
    exits = strategy.exits
    if exits.stop_pct == exits.time_stop_s == "off":
        yield "exits.stop_pct and exits.time_stop_s are both off, so a losing position may be held for ever."
    elif exits.time_stop_s == "off":
        yield "exits.time_stop_s is off, so a dead coin keeps its place under caps.max_positions."
    if exits.followed_sell and not strategy.wallets.follow:
        yield "exits.followed_sell is on, but wallets.follow is empty, so it never sells."


def _about_adds(strategy: Strategy, first: Decimal, most: Decimal) -> Iterator[str]:
    """`first` is the first buy's size once the caps have cut it, and `most` the cap on one buy."""
    exits, caps = strategy.exits, strategy.caps
    sizes = [first * step.buy_pct / 100 for step in strategy.adds]
    for step, size in zip(strategy.adds, sizes, strict=True):
        add = f"The add at {step.at_pct:+}%"
        if -step.at_pct >= fall_to_sell(exits.stop_pct):
            yield f"{add} is never made, since exits.stop_pct sells first."
        elif exits.take_profit and step.at_pct >= exits.take_profit[0].gain_pct:
            yield f"{add} is never made, since exits.take_profit sells first, and adds end at the first sale."
        elif size < strategy.fills.min_trade_sol:
            yield f"{add} is {size.normalize():f} SOL, under fills.min_trade_sol, so it will be refused."
        elif size > most:
            yield f"{add} is {size.normalize():f} SOL, which the cap on one buy cuts to {most:f}."
    total, room = (
        first + sum(min(size, most) for size in sizes),
        min(caps.max_coin_sol, caps.max_exposure_sol),
    )
    if total > room:
        rule = "max_coin_sol" if room == caps.max_coin_sol else "max_exposure_sol"
        yield f"With all its adds a position is {total.normalize():f} SOL, and caps.{rule} is {room:f}."


def _about_reentry(strategy: Strategy) -> Iterator[str]:
    reentry, entry = strategy.reentry, strategy.entry
    if not reentry.times and reentry.cooldown_s != Reentry().cooldown_s:
        yield "reentry.cooldown_s does nothing until reentry.times is 1 or more."
    if (
        reentry.times
        and entry.max_age_s is not None
        and reentry.cooldown_s >= entry.max_age_s - (entry.min_age_s or 0)
    ):
        yield "A coin is past entry.max_age_s by the end of reentry.cooldown_s, so none is entered again."


def surprises(strategy: Strategy, runner: RunnerCaps) -> Iterator[str]:
    caps, least = strategy.caps, strategy.fills.min_trade_sol
    size = strategy.size_of(strategy.bankroll_sol)
    ceilings = {
        "caps.max_trade_sol": caps.max_trade_sol,
        "caps.max_coin_sol": caps.max_coin_sol,
        "caps.max_exposure_sol": caps.max_exposure_sol,
        "runner.max_trade_sol in config.json": runner.max_trade_sol,
    }
    rule, ceiling = min(ceilings.items(), key=lambda pair: pair[1])
    if min(size, ceiling) < least:
        setting = "size_sol" if strategy.size_sol else "size_pct of bankroll_sol"
        cause = setting if size < ceiling else rule
        yield f"{cause} is under fills.min_trade_sol ({least:f} SOL), so its buys will be refused."
    elif size > ceiling and strategy.size_sol:
        yield f"size_sol is {size.normalize():f} SOL, which {rule} cuts to {ceiling:f}."
    elif size > ceiling:
        yield f"size_pct is {size.normalize():f} SOL of the bankroll, which {rule} cuts to {ceiling:f}."
    for name in ("max_positions", "max_entries_per_day"):
        if getattr(caps, name) == 0:
            yield f"caps.{name} is 0, so nothing can be bought."
    if strategy.size_sol and strategy.size_pct != Strategy().size_pct:
        yield "size_sol takes the place of size_pct, which does nothing."
    yield from _about_exits(strategy)
    yield from _about_adds(strategy, min(size, ceiling), min(caps.max_trade_sol, runner.max_trade_sol))
    yield from _about_reentry(strategy)
    yield from _about_asks(strategy)
    by_model = strategy.decision.by == "model"
    if strategy.entry == Entry() and (by_model or strategy.questions):
        yield "[entry] is empty, so every coin is offered to the model."
    elif strategy.entry == Entry():
        yield '[entry] is empty and decision.by is "rules", so every coin is entered.'
    if by_model and not strategy.notes.strip() and strategy.prefer == Bounds():
        yield "There are no notes and no [prefer], so the model has no guidance to follow."
    if len(Untrusted(strategy.notes).shown(len(strategy.notes) + 1)) > MAX_CHARS["notes"]:
        yield f"The model is given only the first {MAX_CHARS['notes']} characters of the notes."
