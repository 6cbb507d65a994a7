"""Options that every command has which takes a strategy or a recorded market."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Sets = Annotated[
    tuple[str, ...],
    Parameter(
        name="--set",
        json_list=False,
        help="KEY=VALUE replaces a strategy's value, such as exits.stop_pct=20. It can be repeated.",
    ),
]
MarketFiles = Annotated[tuple[Path, ...], Parameter(json_list=False)]
Since = Annotated[
    str | None,
    Parameter(name="--from", help="Start the market here: 2026-01-01T12:30 (UTC), or +2h from its start."),
]
Until = Annotated[str | None, Parameter(help="End the market just before this time.")]
