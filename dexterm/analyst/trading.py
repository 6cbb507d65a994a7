"""The tools that reach the book. They only ask: its owner holds the mandate, the clamp and the fills."""

from typing import Annotated

from pydantic import Field

from dexterm.analyst.dossier import pairs
from dexterm.analyst.proposing import StrategyName
from dexterm.analyst.tool import Mint, Output, Tool, World
from dexterm.core.book import Position
from dexterm.core.firewall import wrap
from dexterm.core.pool import LAMPORTS_PER_SOL
from dexterm.errors import DextermError
from dexterm.home.strategies import load_for_a_model
from dexterm.runner.messages import Outcome, Status

WAIT_S = 45  # under the 60 s after which Codex gives up on a tool
_WHAT_THE_USER_CAN_DO = {
    "agent_paper_off": "The user has not turned agent paper trading on (--agent-paper).",
    "no_mandate": "No mandate is armed. Only the user can arm one.",
}


def _in_sol(**lamports: int) -> str:
    return pairs({f"{name}_sol": amount / LAMPORTS_PER_SOL for name, amount in lamports.items()})


def _position(held: Position) -> str:
    return (
        f"{held.mint} {wrap(held.name, 'name')} {_in_sol(cost=held.cost_lamports, value=held.value_lamports)}"
        + (" (no current price; valued at the last one)" if held.unpriced else "")
    )


def _mandate(status: Status) -> str:
    if (mandate := status.book.mandate) is None or mandate.expires_ms <= status.now_ms:
        return "No mandate is armed."
    caps = _in_sol(
        left=mandate.total_lamports - status.book.mandate_spent_lamports,
        trade=mandate.trade_lamports,
        coin=mandate.coin_lamports,
        daily_loss=mandate.daily_loss_lamports,
    )
    return f"Mandate, tier {mandate.tier}: {caps} expires_s={(mandate.expires_ms - status.now_ms) // 1000}"


def _settled(outcome: Outcome) -> Output:
    if refusal := outcome.refusal:
        raise DextermError(f"Refused: {refusal.reason}.", _WHAT_THE_USER_CAN_DO.get(refusal.reason, ""))
    if (fill := outcome.fill) is None:
        return Output("The order is pending, and may wait for the user's approval. Do not send it again.")
    if fill.side == "sell":
        return Output(f"Sold: {_in_sol(received=fill.lamports, profit=fill.profit_lamports)}")
    rules = dict.fromkeys(cut.rule for clamp in outcome.clamps for cut in clamp.cuts)
    cut = f" The size was cut by: {', '.join(rules)}." if rules else ""
    return Output(f"Bought: {_in_sol(paid=fill.lamports, fees=fill.fee_lamports)}{cut}")


class ShowBook(Tool):
    """The paper book: cash, positions, the armed mandate, and whether a strategy is running."""

    tool_name = "show_book"

    async def run(self, world: World) -> Output:
        status = await world.book.book_status()
        book = status.book
        states = {
            "The book is closed: neither a runner nor the app is open.": status.pid is None,
            "A strategy is running.": status.running,
            "Entries are paused.": status.paused,
            "The kill switch is on.": status.killed,
            f"Entries are halted for today: {book.today.halt}.": book.today.halt,
            f"Agent paper trading is {'on' if status.agent_paper else 'off'}.": True,
        }
        lines = [
            _in_sol(cash=book.cash_lamports, equity=book.equity_lamports, realised=book.realised_lamports),
            " ".join(words for words, holds in states.items() if holds),
            _mandate(status),
            *map(_position, book.positions.values()),
        ]
        return Output("\n".join(lines))


class PaperBuy(Tool):
    """Buy a coin on paper. It needs an armed mandate, and code cuts the size to the caps."""

    tool_name = "paper_buy"
    needs = "paper"
    mint: Mint
    sol: Annotated[float, Field(gt=0, le=10**6, description="SOL to spend, fees included")]

    async def run(self, world: World) -> Output:
        lamports = round(self.sol * LAMPORTS_PER_SOL)
        return _settled(await world.book.order(self.mint, "buy", lamports=lamports, wait_s=WAIT_S))


class PaperSell(Tool):
    """Sell a paper position, or a part of it. It needs an armed mandate."""

    tool_name = "paper_sell"
    needs = "paper"
    mint: Mint
    sell_pct: Annotated[int, Field(ge=1, le=100, description="1 to 100; 100 by default")] = 100

    async def run(self, world: World) -> Output:
        return _settled(await world.book.order(self.mint, "sell", sell_pct=self.sell_pct, wait_s=WAIT_S))


class StartRun(Tool):
    """Start paper-trading a strategy under the armed mandate. It never undoes a pause."""

    tool_name = "start_run"
    needs = "full"
    strategy: StrategyName

    async def run(self, world: World) -> Output:
        load_for_a_model(self.strategy)  # the owner would take a path, and quote a bad file
        await world.book.start(self.strategy)
        paused = (
            " Entries stay paused until the user resumes them." if (await world.book.status()).paused else ""
        )
        return Output(f"The run has started.{paused}")


class PauseRun(Tool):
    """Stop new entries; exits go on. Only the user can resume."""

    tool_name = "pause_run"
    needs = "full"

    async def run(self, world: World) -> Output:
        await world.book.control("pause")
        return Output("Entries are paused.")
