"""dexterm autotrade run"""

import asyncio
from pathlib import Path

from dexterm.cli.backtest import run_recorded
from dexterm.cli.screen import AsJson
from dexterm.cli.tape import Columns, column_map
from dexterm.config import load_config
from dexterm.core.desk import Rules
from dexterm.engines.choose import RunEngine, trading_session
from dexterm.errors import UsageError
from dexterm.strategies import load_strategy


def run(
    strategy: str,
    /,
    *,
    paper: bool = False,
    engine: RunEngine | None = None,
    model: str | None = None,
    market: Path | None = None,
    column: Columns = (),
    out: Path | None = None,
    as_json: AsJson = False,
) -> int:
    """Paper-trade a strategy on the live market or a recorded one.

    Parameters
    ----------
    strategy
        scalp, swing, momentum, one of your own, or a TOML file.
    paper
        Required: there is no other kind of trading.
    engine
        Who decides; rules is the gates alone. The default is in ai.json.
    model
        The engine's model, for this run.
    market
        A tape, or a CSV or JSON Lines file of trades, to run on with a fresh book.
    out
        Where to write the run's tape. The default is under dexterm's home.
    """
    if not paper:
        raise UsageError("dexterm only trades on paper, and wants you to say so.", "Add:  --paper")
    chosen, runner = load_strategy(strategy), load_config().runner
    session = trading_session(chosen, engine, model)
    rules = Rules(chosen, runner.caps, runner.slots or session.slots)
    if market is None:
        raise UsageError("There is no market to trade on.", "Add:  --market FILE")
    return asyncio.run(run_recorded(rules, session, market, column_map(column), out, as_json=as_json))
