"""The options that several commands share, each with its help."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dexterm.errors import UsageError

_MARKET = "a tape, a recording's folder, or a file of trades. Repeat it for several files of one market."

StrategyName = Annotated[str, Parameter(help="A preset such as scalp, one of your own, or a TOML file.")]
Sets = Annotated[
    tuple[str, ...],
    Parameter(
        name="--set",
        json_list=False,
        show_default=False,
        help="KEY=VALUE replaces a strategy's value, such as exits.stop_pct=20. It can be repeated.",
    ),
]
Decider = Annotated[
    str | None,
    Parameter(
        help="Who decides: an engine's name, rules (the gates alone), or a Python file that defines decide. "
        "The default is in ai.json."
    ),
]
ModelName = Annotated[str | None, Parameter(help="The engine's model, for this command alone.")]
MarketFiles = Annotated[
    tuple[Path, ...], Parameter(json_list=False, show_default=False, help=f"A recorded market: {_MARKET}")
]
MarketAtEnd = Annotated[
    tuple[Path, ...],
    Parameter(
        json_list=False,
        show_default=False,
        help=f"Read this as it stands at its end, and not the live market: {_MARKET}",
    ),
]
Since = Annotated[
    str | None,
    Parameter(name="--from", help="Start the market here: 2026-01-01T12:30 (UTC), or +2h from its start."),
]
Until = Annotated[str | None, Parameter(help="End the market just before this time.")]
RunId = Annotated[str, Parameter(name="RUN", help="A run's id, as `dexterm pipeline runs` shows it.")]
Columns = Annotated[
    tuple[str, ...],
    Parameter(
        show_default=False,
        help="OURS=THEIRS names a column that is not recognised, such as mint=ca. Repeat it as needed.",
    ),
]


def column_map(columns: tuple[str, ...]) -> dict[str, str]:
    pairs = [column.partition("=") for column in columns]
    if wrong := [ours for ours, _, theirs in pairs if not theirs]:
        raise UsageError(f'--column "{wrong[0]}" has no second half.', "Write it as:  --column mint=ca")
    return {ours.strip().lower(): theirs for ours, _, theirs in pairs}
