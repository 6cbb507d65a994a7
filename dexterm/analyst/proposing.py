"""The tools by which a model suggests. What they write does nothing until the user acts on it."""

import json
from typing import Annotated, Any, Literal

from pydantic import Field

from dexterm.analyst.tool import Mint, Note, Output, Tool, World
from dexterm.core.firewall import Untrusted, wrap
from dexterm.errors import DextermError
from dexterm.home import watchlist
from dexterm.home.strategies import load_for_a_model, names_for_a_model, proposals
from dexterm.home.strategies.writing import cuts, fields
from dexterm.runner import mandates

StrategyName = Annotated[str, Field(max_length=64, description="Such as scalp")]


def _value(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


class ShowStrategy(Tool):
    """Every field of a trading strategy: gates, size, caps and exits. With no name, list the strategies."""

    tool_name = "show_strategy"
    strategy: StrategyName = ""

    async def run(self, world: World) -> Output:
        if not self.strategy:
            return Output(f"Strategies: {', '.join(names_for_a_model())}")
        strategy = load_for_a_model(self.strategy)
        values = {name: value for name, value in fields(strategy).items() if name in proposals.EDITABLE}
        lines = [f"{name}={_value(value)}" for name, value in values.items() if value is not None]
        for (field, cut), question in zip(cuts(strategy).items(), strategy.questions, strict=True):
            asks = f"{wrap(Untrusted(question.ask), 'notes')} wants {'yes' if question.want else 'no'}"
            lines.append(f"{field}={_value(cut)} for the question {asks}")
        notes = [f"Notes: {wrap(Untrusted(strategy.notes), 'notes')}"] if strategy.notes else []
        return Output("\n".join(lines + notes))


class ProposeEdit(Tool):
    """Propose a change to a strategy. Code grades it tighter or looser, and only the user can apply it."""

    tool_name = "propose_edit"
    needs = "propose"
    strategy: StrategyName
    edits: Annotated[dict[str, Any], Field(description='New values by field: {"exits.stop_pct": 15}')]
    note: Note = ""

    async def run(self, world: World) -> Output:
        review = proposals.propose(self.strategy, self.edits, Untrusted(self.note))
        changes = [f"{c.field}: {_value(c.before)} to {_value(c.after)}, {c.grade}" for c in review.changes]
        first = f"Proposal {review.proposal.id} is {review.grade}. It is not applied."
        return Output("\n".join([first, *changes, "The user reviews it with: dexterm strategy proposals"]))


class DraftMandate(Tool):
    """Draft the caps, in SOL, under which an agent may paper-trade. Only the user can arm it."""

    tool_name = "draft_mandate"
    needs = "propose"
    total_sol: float
    coin_sol: Annotated[float, Field(description="At most total_sol")]
    trade_sol: Annotated[float, Field(description="At most coin_sol")]
    daily_loss_sol: float
    hours: Annotated[float, Field(description="Until it expires; 24 by default")] = 24
    tier: Annotated[mandates.Tier, Field(description="approve: the user confirms each buy")] = "approve"
    note: Note = ""

    async def run(self, world: World) -> Output:
        draft = mandates.draft(**self.model_dump(exclude={"note"}), note=Untrusted(self.note))
        return Output(f"Drafted, and not armed. The user arms it with: dexterm mandate arm {draft.id}")


class EditWatchlist(Tool):
    """Add a coin to the user's watchlist, or remove one that a model added."""

    tool_name = "edit_watchlist"
    needs = "propose"
    mint: Mint
    action: Literal["add", "remove"] = "add"
    note: Note = ""

    async def run(self, world: World) -> Output:
        if self.action == "add":
            watchlist.watch(self.mint, Untrusted(self.note))
            return Output("It is on the watchlist.")
        if not watchlist.unwatch(self.mint):
            raise DextermError("It is not on the watchlist, or the user put it there.")
        return Output("It is off the watchlist.")
