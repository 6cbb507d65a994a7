"""dexterm sweep"""

import warnings
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dexterm.api import sweeps
from dexterm.cli.options import Columns, MarketFiles, ModelName, Since, StrategyName, Until, column_map
from dexterm.cli.output.progress import Advance, progress
from dexterm.cli.output.screen import AsJson, fits, say, say_json, say_pairs, say_table
from dexterm.errors import INTERRUPTED
from dexterm.home import write_new
from dexterm.home.strategies.overrides import assignments
from dexterm.home.strategies.writing import new_strategy_path
from dexterm.measure.sweep import wording
from dexterm.measure.sweep.results import Sweep
from dexterm.measure.sweep.space import shown
from dexterm.tape.describe import counted
from dexterm.tape.write import require_new

ROWS_SHOWN = 20


def sweep(
    strategy: StrategyName,
    /,
    *,
    market: MarketFiles,
    sets: Annotated[tuple[str, ...], Parameter(name="--set", json_list=False)] = (),
    trials: int | None = None,
    holdout: float = 0.3,
    engine: str | None = None,
    model: ModelName = None,
    since: Since = None,
    until: Until = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    save: str | None = None,
    html: Path | None = None,
    seed: int = 0,
    fresh: bool = False,
    column: Columns = (),
    as_json: AsJson = False,
) -> int:
    """Try many settings of a strategy, and test them on held-out coins. After a stop, run it again to go on.

    Parameters
    ----------
    sets
        KEY=10,20,30 tries each value, KEY=5..60 searches a range, and KEY=20 fixes one. It can be repeated.
    trials
        How many settings to try. The default is a whole grid, or 100 where there is a range.
    holdout
        The share of the coins, the newest, that plays no part in the ranking.
    engine
        Who answers the strategy's questions, once for each text. The default is in ai.json.
    jobs
        How many processes to use. The default is one for each core.
    scheduler
        Run on the Dask cluster whose scheduler has this address.
    save
        Keep the winner as a strategy of your own, under this new name.
    html
        Also write one self-contained page, to this new file.
    seed
        Draws a search's settings.
    fresh
        Forget the saved results and answers, and run every setting again.
    """
    if save is not None:
        new_strategy_path(save)  # refuses a name before the wait, and not after it
    if html:
        require_new(html)
    try:
        with (
            progress("Reading the market") as advance,
            warnings.catch_warnings(action="always", category=UserWarning),
        ):
            found = sweeps.sweep(
                strategy,
                market,
                assignments(sets),
                trials=trials,
                holdout=holdout,
                engine=engine,
                model=model,
                since=since,
                until=until,
                columns=column_map(column),
                jobs=jobs,
                scheduler=scheduler,
                seed=seed,
                fresh=fresh,
                progress=partial(_count, advance),
            )
    except KeyboardInterrupt:
        say("Stopped early. Run the same command to go on.", "yellow", stderr=True)
        return INTERRUPTED
    if as_json:
        say_json(found.summary)
    else:
        _say_sweep(found)
    _write(found, save, html)
    return 0


def _count(advance: Advance, done: int, total: int, asked: int) -> None:
    questions = f" · {counted(asked, 'question')} asked" if asked else ""
    advance(f"{done:,} of {total:,} settings{questions}", done, total)


def _say_sweep(found: Sweep) -> None:
    say(wording.title(found), "bold")
    say(wording.about(found), "dim")
    if found.reused:
        say(f"An earlier sweep had saved {found.reused:,} of the results.", "dim")
    for notice in found.notices:
        say(notice, "yellow")
    keys, best = wording.varied_keys(found), found.rows[:ROWS_SHOWN]
    part = f": the best {len(best)} (--json and --html have all)" if len(best) < len(found.rows) else ""
    say(f"\nProfit in SOL, after fees{part}", "bold")
    ranked = [*((str(rank), row) for rank, row in enumerate(best, 1)), ("start", found.start)]
    rows = [
        [rank, *wording.value_cells(row, keys), *wording.figure_cells(found, row)] for rank, row in ranked
    ]
    names, figures = [key.replace(".", ".\n", 1) for key in keys], wording.figure_headings(found)
    if not fits(["", *names, *figures], rows):  # or the keys would be folded in mid-word
        names = [f"#{number}" for number in range(1, len(keys) + 1)]
        say_pairs(zip(names, keys, strict=True))
    say_table(["", *names, *figures], rows)
    say()
    if found.has_winner:
        say(f"Winner: {shown(found.rows[0].setting.values)}")
    say(found.verdict.headline, "bold")
    for reason in found.verdict.reasons:
        say(f"  - {reason}")


def _write(found: Sweep, save: str | None, html: Path | None) -> None:
    if html:
        from dexterm.measure.sweep.page import page

        write_new(html, page(found).encode())
        say(f"Wrote {html}", stderr=True)
    if save is not None:
        say(f"Saved the winner as {found.save(save)}", stderr=True)
