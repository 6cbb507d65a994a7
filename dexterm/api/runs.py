"""dexterm.backtest"""

import sys
from asyncio import CancelledError
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property
from os import fspath
from pathlib import Path
from typing import Any

from dexterm.api.blocking import wait_for
from dexterm.api.paths import GivenPaths, given_path, given_paths
from dexterm.core.events import Line
from dexterm.core.strategy import Strategy
from dexterm.engines.choose import rules_for, trading_session
from dexterm.engines.function import Decide
from dexterm.engines.guard import until_killed
from dexterm.errors import UsageError, explaining
from dexterm.home.runs import backtest_tape
from dexterm.home.strategies import load_strategy
from dexterm.home.strategies.overrides import overridden
from dexterm.runner import backtest as runner
from dexterm.tape.format import run_header
from dexterm.tape.market import Market, cut_to, open_market
from dexterm.tape.report.run import RunLines, RunReport
from dexterm.tape.tally import FAILURES_IN_A_ROW, Tally, leading_sentences
from dexterm.tape.time_range import WHOLE, Moment, TimeRange
from dexterm.tape.write import TapeWriter, require_new

GivenStrategy = str | Path | Strategy
GivenMarket = GivenPaths | Market


def given_strategy(strategy: GivenStrategy) -> Strategy:
    return strategy if isinstance(strategy, Strategy) else load_strategy(fspath(strategy))


def given_market(market: GivenMarket, columns: Mapping[str, str] | None, time_range: TimeRange) -> Market:
    if isinstance(market, Market):
        return cut_to(market, time_range)
    return open_market(given_paths(market), dict(columns or {}), time_range)


class Backtest:
    """One run on a recorded market, with a fresh book. Its figures are those so far."""

    def __init__(
        self,
        strategy: Strategy,
        market: GivenMarket,
        engine: str | Decide | None,
        model: str | None = None,
        columns: Mapping[str, str] | None = None,
        out: Path | None = None,
        time_range: TimeRange = WHOLE,
    ) -> None:
        if out:
            require_new(out)
        self.session, self.tape = trading_session(strategy, engine, model), out
        self.market = given_market(market, columns, time_range)
        rules = rules_for(strategy, self.session)
        self._header = run_header(rules, self.session.agent, self.session.model, about=self.market.about)
        self.core, self.tally = self._header.core(), Tally()
        self.started = self.finished = False
        self._kept: list[Line] = []  # all but the trades of coins not held, which no report needs

    async def run(self, watch: runner.Sink | None = None) -> None:
        """`watch` gets lines once they are on the tape, but for the trades that caused nothing.

        Cancelled, the run still ends properly.
        """
        await until_killed(self.session.purpose, self._run(watch))

    async def _run(self, watch: runner.Sink | None) -> None:
        def sink(lines: Sequence[Line]) -> None:
            if writer:
                writer.add(*lines)

        def note(lines: Sequence[Line], idle_trades: int) -> None:
            if writer:
                writer.keep(lines)
            self._kept += lines
            self.tally.trades += idle_trades
            for line in lines:
                self.tally.add(line)
            if watch:
                watch(lines)

        async with self.session:
            await self.session.warm()
            with TapeWriter(self.tape, self._header) if self.tape else nullcontext() as writer:
                self.started = True
                with suppress(CancelledError):  # which would leave the tape unsealed
                    await runner.backtest(self.core, self.market.events(), self.session, sink, note)
                    self.finished = True

    @property
    def failure(self) -> str | None:
        """Set if the engine failed for good, which must not pass for a strategy that found little to buy."""
        tally = self.tally
        if tally.failures and not (tally.decisions or tally.questions["answered"]):
            return f"The engine gave no decision at all. The last failure: {tally.last_failure}"
        if tally.errors_in_a_row >= FAILURES_IN_A_ROW:
            return (
                f"The engine stopped answering, and failed the last {tally.errors_in_a_row:,} asks, "
                f"so these are not the strategy's figures. The last failure: {tally.last_failure}"
            )
        return None

    @property
    def caveats(self) -> list[str]:
        """What the figures do not show by themselves: asks that failed, caps that bit and prices lost."""
        found = leading_sentences(self.summary)
        return [self.failure, *found[1:]] if self.failure else found

    @property
    def summary(self) -> dict[str, Any]:
        """What `dexterm autotrade run --json` prints."""
        about = {"agent": self.session.agent, "model": self.session.model, "finished": self.finished}
        return {"tape": self.tape and str(self.tape)} | about | self.tally.summary(self.core.book)

    @cached_property
    def report(self) -> dict[str, Any]:
        """What `dexterm report --json` prints."""
        return RunReport(RunLines(self._header, self._kept)).summary()

    @property
    def trades(self) -> list[dict[str, Any]]:
        """A row for each position, from its first buy to its last sale."""
        return list(self.report["trades"])


@explaining()
def backtest(
    strategy: GivenStrategy,
    market: GivenMarket,
    *,
    set: Mapping[str, Any] | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    engine: str | Path | None = None,
    model: str | None = None,
    decide: Decide | None = None,
    columns: Mapping[str, str] | None = None,
    out: str | Path | None = None,
) -> Backtest:
    """Paper-trade a strategy on a tape or a file of trades. With no `out`, no tape is written."""
    if decide is not None and (engine or not callable(decide)):
        raise UsageError("`decide` takes a function, in place of an `engine`.", "Give one or the other.")
    run = Backtest(
        overridden(given_strategy(strategy), set or {}),
        market,
        decide or (fspath(engine) if engine else None),
        model,
        columns,
        given_path(out) if out else None,
        TimeRange(since, until),
    )
    if run.tape:
        backtest_tape(run.tape)  # so that the analyst can read the run
    if run.session.notice:
        print(run.session.notice, file=sys.stderr)
    wait_for(run.run())
    for caveat in run.caveats:
        print(caveat, file=sys.stderr)
    return run
