"""A sweep's words and figures, the same in the terminal and on the page. All of it is plain text."""

from dexterm.core.firewall import Untrusted
from dexterm.core.strategy import Strategy
from dexterm.errors import UsageError
from dexterm.home.strategies.overrides import value_of
from dexterm.measure.sweep.results import Row, Sweep
from dexterm.measure.sweep.setting_run import PartResult
from dexterm.measure.sweep.space import shown_value
from dexterm.measure.sweep.verdict import CONFIDENCE, interval_text
from dexterm.tape.describe import counted, sol_figure


def title(sweep: Sweep) -> str:
    return f"{counted(len(sweep.rows), 'setting')} of {sweep.start.setting.strategy.name}"


def about(sweep: Sweep) -> str:
    parts = f"tuned on all {sweep.train_coins:,} coins, with none held out"
    if sweep.holdout_coins:
        parts = f"tuned on {sweep.train_coins:,} coins, with the newest {sweep.holdout_coins:,} held out"
    return " · ".join(filter(None, [Untrusted(sweep.about).shown(), parts]))


def varied_keys(sweep: Sweep) -> list[str]:
    """The keys that need a column: those that differ between rows, or all if there is one row."""
    first = sweep.rows[0].setting.values
    return [key for key in first if any(row.setting.values[key] != first[key] for row in sweep.rows)] or [
        *first
    ]


def figure_headings(sweep: Sweep) -> list[str]:
    held_out = ["held out", f"{CONFIDENCE:.0%} interval", "coins"] if sweep.holdout_coins else []
    return ["tuned", "coins", *held_out]


def _own_value(strategy: Strategy, key: str) -> object:
    try:
        value = value_of(strategy, key)
    except UsageError:  # the key lies in a list that only the settings have
        return None
    return f"its own {len(value):,}" if key.startswith("wallets.") and value else value


def value_cells(row: Row, keys: list[str]) -> list[str]:
    values, strategy = row.setting
    return [shown_value(values[key] if key in values else _own_value(strategy, key)) for key in keys]


def _profit(part: PartResult) -> str:
    return sol_figure(part.profit_lamports, 3, signed=True)


def figure_cells(sweep: Sweep, row: Row) -> list[str]:
    train, held, interval = row.result.train, row.result.holdout, sweep.interval(row)
    cells = [_profit(train), f"{train.sums.count:,}"]
    if held:
        cells += [_profit(held), interval_text(interval) if interval else "-", f"{held.sums.count:,}"]
    return cells
