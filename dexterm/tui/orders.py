"""The user's own buys and sales. They go through the owner's clamp and fills like any other."""

import re
from collections.abc import Callable
from decimal import Decimal

from rich.text import Text

from dexterm.core.pool import lamports
from dexterm.errors import UsageError
from dexterm.runner.messages import Outcome
from dexterm.tape.describe import describe
from dexterm.tui.dialogs import Form
from dexterm.tui.words import GOOD, WARN

_AMOUNT = re.compile(r"(\d{1,9}\.?\d{0,9}|\.\d{1,9})( ?sol)?", re.IGNORECASE | re.ASCII)
# Most reasons are the name of a setting. These are not.
_IN_WORDS = {
    "killed": "the kill switch is on. R releases it",
    "no_trades": "no price of it has been seen",
    "feed_gap": "the market feed is down",
}
_SHARE = re.compile(r"(\d{1,3}) ?%?", re.ASCII)


def typed_sol(field: str, typed: str) -> Decimal:
    if not ((amount := _AMOUNT.fullmatch(typed)) and Decimal(amount[1])):
        fix = "Type one above 0 with a point and no comma, such as 0.25."
        raise UsageError(f"{field}: that is not an amount of SOL.", fix)
    return Decimal(amount[1])


def buy_form(name: str, about: str, buy: Callable[[int], None]) -> Form:
    def submit(typed: str) -> None:
        buy(lamports(typed_sol("Amount", typed)))

    return Form(f"BUY {name}", about, "buy on paper", {"Amount, SOL": "0.1"}, submit)


def sell_form(name: str, about: str, sell: Callable[[int], None]) -> Form:
    def submit(typed: str) -> None:
        if not ((share := _SHARE.fullmatch(typed)) and 1 <= int(share[1]) <= 100):
            raise UsageError(
                "That is not a share of the position.", "Type a whole percentage, from 1 to 100."
            )
        sell(int(share[1]))

    return Form(f"SELL {name}", about, "sell on paper", {"Share, %": "100"}, submit)


def told(name: str, outcome: Outcome) -> Text:
    cuts = "".join(f" {describe(clamp)}." for clamp in outcome.clamps if clamp.cuts)
    if outcome.fill:
        return Text.assemble((f"✓ {name}: {describe(outcome.fill)}.", GOOD), (cuts, WARN))
    if outcome.refusal:
        reason = _IN_WORDS.get(outcome.refusal.reason) or describe(outcome.refusal)
        return Text(f"✗ {name}: refused, {reason}.{cuts}", WARN)
    return Text(f"{name}: still pending.", WARN)
