"""Settings that are valid one by one, and together do not do what they seem to."""

from collections.abc import Iterator

from dexterm.core.strategy import Bounds, Entry, RunnerCaps, Strategy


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
    if strategy.entry == Entry():
        yield "[entry] is empty, so every coin is offered to the model."
    if strategy.prefer == Bounds():
        yield "[prefer] is empty, so every coin that passes the gates is graded strong."
