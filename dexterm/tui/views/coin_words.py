"""A coin's facts and checks, in words."""

from collections.abc import Iterator

from rich.text import Text

from dexterm.analyst.dossier import Dossier, from_core
from dexterm.core.facts import ALL_FACTS
from dexterm.runner.messages import CoinDetail, Status
from dexterm.tape.describe import shares_apart, sol
from dexterm.tui import words
from dexterm.tui.exit_plan import ExitPlan
from dexterm.tui.picture import Listed, Picture
from dexterm.tui.words import BAD, DIM, GOOD, WARN, label, plain, prose

# Where a card's label is too long for the pane, or needs the briefing to be understood.
_LABELS = {
    "market_cap_sol": "cap, SOL",
    "liquidity_sol": "pool, SOL",
    "buy_ratio": "buys for a sale",
    "authorities": "live authorities",
    "top10_pct": "top ten's share",
    "curve_pct": "curve sold",
    "volume_sol": "volume, SOL",
    "buyers": "recent buyers",
    "creator_launches": "creator's coins",
    "creator_dumps": "creator's rugs",
    "avoided_pct": "avoided share",
    "name_copies": "name copies",
}
_IN_USD = {"market_cap_sol": "market_cap_usd", "liquidity_sol": "liquidity_usd"}


def fact_text(name: str, value: float | None) -> Text:
    if name == "momentum_pct":
        return words.change(value)
    if value is not None and name == "age_s":
        return Text(words.span(value * 1000))
    if value is None or name in _IN_USD or value >= 10_000:
        return words.figure(value)
    return Text(ALL_FACTS[name].shown(value))


def _range_text(name: str, least: float, most: float | None) -> Text:
    low = fact_text(name, least).plain
    return Text(f"≥{low}" if most is None else f"{low.removesuffix('%')}–{fact_text(name, most).plain}", WARN)


def listed_fact(coin: Listed, name: str) -> Text:
    """For a narrow column: where the figure is only one end of a range, it says which."""
    text = fact_text(name, value := coin.fact(name))
    if value is None or not (coin.view and name in coin.view.doubts):
        return text
    return Text(f"{'≥' if value == coin.view.doubts[name][0] else '≤'}{text.plain}")


def fact_rows(coin: Listed, dossier: Dossier, now_ms: int) -> Iterator[tuple[str, Text]]:
    """The feed's figure, or else a look-up's. A list's fact is left out where nothing counts it."""
    for name, fact in ALL_FACTS.items():
        value = coin.age_s(now_ms) if name == "age_s" else coin.fact(name)
        value, title = dossier.facts.get(name) if value is None else value, _LABELS.get(name, fact.on_card)
        if coin.view and name in coin.view.doubts and coin.fact(name) is not None:
            yield title, _range_text(name, *coin.view.doubts[name])
        elif value is None and (in_usd := dossier.facts.get(_IN_USD.get(name, ""))):
            yield title.replace("SOL", "USD"), words.figure(in_usd)
        elif value is not None or not fact.wallet_list:
            yield title, fact_text(name, value)


def red_flags(coin: Listed) -> tuple[str, ...]:
    return Dossier(coin.mint, facts=from_core(coin.facts, coin.view.doubts)).red_flags if coin.view else ()


def has_gates(status: Status) -> bool:
    entry = status.strategy["entry"]
    return entry["venue"] != "any" or any(
        v is not None for k, v in entry.items() if k[:4] in ("min_", "max_")
    )


def _position(picture: Picture, mint: str) -> Iterator[Text]:
    if held := picture.status.book.positions.get(mint):
        plan = ExitPlan(picture, held)
        worth = Text.assemble(sol(held.value_lamports), " ", words.gain(held), ("  time left ", DIM))
        levels = [("stop", plan.stop(with_cap=True)), ("target", plan.target(with_cap=True))]
        yield words.pairs([("held", worth + plan.time_left()), *levels], 7)


def _gates(status: Status, coin: Listed) -> Iterator[Text]:
    strategy = plain(status.strategy["name"])
    if not (coin.view and has_gates(status)):
        return
    if coin.view.gate:
        yield Text(f"✗ fails {strategy}'s gate {coin.view.gate}", WARN)
    else:
        yield Text(f"✓ passes {strategy}'s gates", GOOD)


def _answers(status: Status, detail: CoinDetail) -> Iterator[Text]:
    """Each answer comes before its question, which may be too long for the pane."""
    answers = {found.question: found for found in detail.answers}
    for number, question in enumerate(status.strategy["questions"], 1):
        ask, wanted = plain(question["ask"]), "yes" if question["want"] else "no"
        if detail.awaits_answer and number == detail.still_valid + 1:
            yield Text(f"· Being asked: {ask}", DIM)
        elif (found := answers.get(number)) is None:
            yield Text(f"· Not asked: {ask}", DIM)
        else:
            outcome = (f"✓ {wanted.title()}", GOOD) if found.passed else ("✗ Kept out", WARN)
            confidence, needed = shares_apart(found.confidence, found.min_confidence)
            when = "" if number <= detail.still_valid else ", before its text changed"
            yield Text.assemble(outcome, (f" ({wanted} at {confidence}, needs {needed}{when}): ", DIM), ask)


def checks(picture: Picture, coin: Listed, detail: CoinDetail, dossier: Dossier) -> Iterator[Text]:
    """What bears on trading it, the most pressing first."""
    yield from _position(picture, coin.mint)
    flags = dict.fromkeys([*red_flags(coin), *dossier.red_flags])
    yield from [Text(f"⚑ {flag}", BAD) for flag in flags] or [Text("No red flag in what is known.", DIM)]
    if coin.view and coin.view.stale:
        yield Text(f"! no fresh price: {coin.view.stale}", WARN)
    if coin.view and coin.view.mayhem:
        yield Text("! a mayhem coin: its curve may hold far less SOL than its price implies", WARN)
    yield from _answers(picture.status, detail)
    yield from _gates(picture.status, coin)
    yield from (Text(f"! {label(risk, 160)}", WARN) for risk in dossier.risks)
    if coin.view and coin.view.doubts:
        yield Text("? Some of its trades are missing, so some facts are ranges.", DIM)
    yield from (prose(f"? {gap}", DIM) for gap in dossier.gaps)
    if dossier.description:
        yield Text(f"“{label(dossier.description, 400)}”", f"italic {DIM}")
