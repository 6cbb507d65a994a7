"""What a person writes to steer a run: a strategy, and the runner's own caps on top of it."""

from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model, model_validator

from dexterm.core.facts import ALL_FACTS, FACTS, Fact

Sol = Annotated[Decimal, Field(gt=0, le=10**9, decimal_places=9)]
Share = Annotated[int, Field(ge=1, le=100)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Seconds = Annotated[int, Field(ge=1, le=30 * 86_400)]
Level = Annotated[float, Field(ge=0)]


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def _limits(facts: Iterable[Fact], ends: tuple[str, ...]) -> dict[str, Any]:
    kinds: dict[str, Any] = {"count": Count, "level": Level, "change": float}
    return {f"{end}_{fact.name}": (kinds[fact.kind] | None, None) for fact in facts for end in ends}


if TYPE_CHECKING:  # which cannot see fields made from a table, so it is shown those that code names

    class _Limits(Closed):
        min_age_s: float | None = None

    class _Vetoes(Closed): ...

else:
    _from_text = (fact for fact in ALL_FACTS.values() if fact.from_text)
    _Limits = create_model("_Limits", __base__=Closed, **_limits(FACTS.values(), ("min", "max")))
    _Vetoes = create_model("_Vetoes", __base__=Closed, **_limits(_from_text, ("max",)))


class Bounds(_Limits):
    """Limits on a coin's facts. Each field is `min_` or `max_` and a fact; one left out is not checked."""

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        for fact in FACTS:
            low, high = getattr(self, f"min_{fact}"), getattr(self, f"max_{fact}")
            if low is not None and high is not None and low > high:
                raise ValueError(f"min_{fact} is above max_{fact}, so no coin could pass")
        return self


class Entry(_Vetoes, Bounds):
    """The gates: a coin outside any of them is never offered to a model."""

    venue: Literal["curve", "dex", "any"] = "any"
    unknown: Literal["refuse", "allow"] = "refuse"
    mayhem: Literal["refuse", "allow"] = "refuse"
    window_s: Seconds = 60


class Caps(Closed):
    max_trade_sol: Sol = Decimal("0.5")
    max_coin_sol: Sol = Decimal(1)
    max_exposure_sol: Sol = Decimal(3)
    max_positions: Count = 5
    max_entries_per_day: Count = 50
    max_daily_loss_sol: Sol = Decimal(2)
    max_drawdown_pct: Share = 30
    max_loss_streak: Annotated[int, Field(ge=1)] = 8
    max_impact_pct: Share = 5


class Rung(Closed):
    gain_pct: Annotated[int, Field(ge=1, le=10**6)]
    sell_pct: Share  # of the units first bought


class Exits(Closed):
    take_profit: tuple[Rung, ...] = (Rung(gain_pct=50, sell_pct=50), Rung(gain_pct=100, sell_pct=50))
    trail_pct: Share = 25
    trail_after_pct: Count = 20
    stop_pct: Share = 25
    time_stop_s: Seconds = 900
    liquidity_drop_pct: Share = 40
    creator_sell: bool = True

    @model_validator(mode="after")
    def _ladder_climbs(self) -> Self:
        gains = [rung.gain_pct for rung in self.take_profit]
        if gains != sorted(set(gains)) or sum(rung.sell_pct for rung in self.take_profit) > 100:
            raise ValueError("take_profit needs rising gain_pct, and sell_pct adding up to 100 at most")
        return self


ExampleName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=48)]


class Question(Closed):
    """Asked about a coin's text. The answer can only keep the coin out."""

    ask: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
    want: bool = True
    min_confidence: Annotated[float, Field(ge=0, le=1)] | None = None  # unset, the examples set it
    yes: Annotated[tuple[ExampleName, ...], Field(max_length=50)] = ()
    no: Annotated[tuple[ExampleName, ...], Field(max_length=50)] = ()

    @model_validator(mode="after")
    def _examples_agree(self) -> Self:
        if {name.casefold() for name in self.yes} & {name.casefold() for name in self.no}:
            raise ValueError("the same example is under both yes and no")
        return self


class Deciding(Closed):
    by: Literal["model", "rules"] = "model"  # "rules" enters whatever passes the gates and questions
    window_s: Annotated[int, Field(ge=1, le=3_600)] = 20
    ask_again_s: Seconds = 20
    max_waits: Count = 2
    review_s: Seconds = 60
    approval_s: Seconds = 60


class Fills(Closed):
    latency_ms: Annotated[int, Field(ge=0, le=60_000)] = 800
    max_slippage_pct: Count = 15
    network_fee_lamports: Count = 105_000
    min_trade_sol: Sol = Decimal("0.01")


class Strategy(Closed):
    name: Annotated[str, Field(pattern=r"^[\w .-]{1,64}$")] = "custom"
    notes: Annotated[str, Field(max_length=10_000)] = ""  # may be a stranger's, so prompts wrap it
    bankroll_sol: Sol = Decimal(10)
    size_pct: Share = 3
    questions: Annotated[tuple[Question, ...], Field(max_length=10)] = ()
    entry: Entry = Entry()
    prefer: Bounds = Bounds()  # judged on the card, for the model to weigh
    caps: Caps = Caps()
    exits: Exits = Exits()
    decision: Deciding = Deciding()
    fills: Fills = Fills()


class RunnerCaps(Closed):
    max_trade_sol: Sol = Decimal(1)
    max_sessions_per_day: Count = 200
    max_turns_per_day: Count = 1_000
    max_usd_per_day: Annotated[float, Field(gt=0)] = 5.0
    max_plan_pct: Share = 90
