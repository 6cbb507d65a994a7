"""Printing checks and warnings."""

from collections.abc import Iterable

from dexterm.cli.output.screen import say
from dexterm.measure.checks import Check

_NAME_WIDTH = 18


def say_checks(checks: Iterable[Check]) -> None:
    for check in checks:
        say("✓ " if check.ok else "✗ ", "green" if check.ok else "red", end="")
        say(f"{check.name:{_NAME_WIDTH}} {check.detail}")
        for line in check.fix.splitlines():
            say(f"  {'':{_NAME_WIDTH}} {line}")


def say_warnings(warnings: Iterable[str | None]) -> None:
    for warning in filter(None, warnings):
        say(f"! {warning}", "yellow")
