"""dexterm autotrade run"""

import asyncio
from pathlib import Path

from dexterm.api.runs import Backtest
from dexterm.cli.autotrade.backtest import run_recorded
from dexterm.cli.autotrade.live import run_live
from dexterm.cli.options import (
    Columns,
    Decider,
    MarketFiles,
    ModelName,
    Sets,
    Since,
    StrategyName,
    Until,
    column_map,
)
from dexterm.cli.output.screen import AsJson, say
from dexterm.cli.terminal import require_terminal
from dexterm.core.strategy import Strategy
from dexterm.engines.choose import is_local, rules_for, trading_session
from dexterm.engines.session import Session
from dexterm.errors import DextermError, UsageError
from dexterm.home import kill_switch
from dexterm.home.config import load_config
from dexterm.home.runs import backtest_tape
from dexterm.home.strategies import load_strategy
from dexterm.home.strategies.advice import misplaced_notes
from dexterm.home.strategies.overrides import with_flags
from dexterm.runner.telegram.link import paired_link
from dexterm.tape.time_range import TimeRange


def run(
    strategy: StrategyName,
    /,
    *,
    paper: bool = False,
    engine: Decider = None,
    model: ModelName = None,
    sets: Sets = (),
    market: MarketFiles = (),
    since: Since = None,
    until: Until = None,
    column: Columns = (),
    out: Path | None = None,
    approvals: bool = False,
    agent_paper: bool = False,
    idle: bool = False,
    as_json: AsJson = False,
) -> int:
    """Paper-trade a strategy on the live market or, with a fresh book, on a recorded one.

    Parameters
    ----------
    paper
        Required: there is no other kind of trading.
    out
        Where to write the run's tape. The default is under dexterm's home.
    approvals
        Each entry waits for a tap in Telegram.
    agent_paper
        Let agents trade under an armed mandate. It needs a person at a terminal.
    idle
        Ask no model: only mind the book's exits, and take orders under the strategy's caps.
    """
    if not paper:
        raise UsageError("dexterm only trades on paper, and wants you to say so.", "Add:  --paper")
    if market and (approvals or agent_paper or idle):
        raise UsageError("--approvals, --agent-paper and --idle are for the live market.", "Drop --market.")
    if idle and (engine or model):
        raise UsageError("An idle runner asks no model.", "Drop --idle, or --engine and --model.")
    if column and not market:
        raise UsageError("--column describes a file of trades.", "Add:  --market FILE")
    time_range = TimeRange(since, until)
    time_range.require_market(market)
    chosen, runner = with_flags(load_strategy(strategy), sets), load_config().runner
    if kill_switch.killed() and not idle:
        minding = f"Or only mind the exits:  dexterm autotrade run {strategy} --paper --idle"
        raise DextermError(kill_switch.refusal().cause, f"{kill_switch.HOW_TO_RELEASE}\n{minding}")
    if market:
        # The market is read outside the loop, where Ctrl-C is heard at once.
        backtest = Backtest(chosen, market, engine, model, column_map(column), out, time_range)
        backtest.tape = backtest_tape(out)
        _announce(chosen, backtest.session)
        return asyncio.run(run_recorded(backtest, as_json=as_json))
    session = None if idle else trading_session(chosen, engine, model)
    _announce(chosen, session)
    rules = rules_for(chosen, session)._replace(approvals=approvals or runner.approvals)
    if not paired_link() and rules.approvals:
        raise DextermError("Approvals need a paired Telegram account.", "Start with:  dexterm telegram setup")
    if agent_paper:
        require_terminal("Turning on agent paper trading")
    return asyncio.run(run_live(rules, session, out, agent_paper=agent_paper, as_json=as_json))


def _announce(strategy: Strategy, session: Session | None) -> None:
    if session and session.notice:
        say(session.notice, "yellow", stderr=True)
    if session and session.reads:
        for warning in misplaced_notes(strategy):
            say(warning, "yellow", stderr=True)
    if session and is_local(session.agent):
        say(
            "The model first reads its briefing, which can take a minute or two on a CPU.", "dim", stderr=True
        )
