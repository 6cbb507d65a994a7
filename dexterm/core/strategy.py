"""What a person writes to steer a run: a strategy, and the runner's own caps on top of it."""

import re
from collections.abc import Iterable
from decimal import Decimal
from math import ceil
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    create_model,
    field_validator,
    model_validator,
)

from dexterm.core.events import BASE58_ADDRESS
from dexterm.core.facts import ALL_FACTS, FACTS, Fact

MAX_WALLETS = 10_000  # in a list

Sol = Annotated[Decimal, Field(gt=0, le=10**9, decimal_places=9)]
Share = Annotated[int, Field(ge=1, le=100)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Seconds = Annotated[int, Field(ge=1, le=30 * 86_400)]
Level = Annotated[float, Field(ge=0)]
Gain = Annotated[int, Field(ge=1, le=10**6)]
Off = Literal["off"]

PAST_DAYS = 7  # how long the book remembers a coin that it has sold


def _says_off(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in ("off", "none")
    return value is None or value is False


def _or_off(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return "off" if _says_off(value) else validate(value)
    except ValidationError as error:
        raise ValueError(f'{error.errors()[0]["msg"]}, or "off"') from None


def _whole_if_it_is(value: Any, validate: ValidatorFunctionWrapHandler) -> float:
    """So that 3 is written back as 3, which is all that the first release reads."""
    number: float = validate(value)
    return int(number) if number.is_integer() else number


ShareOrOff = Annotated[Share | Off, WrapValidator(_or_off)]
SecondsOrOff = Annotated[Seconds | Off, WrapValidator(_or_off)]
Size = Annotated[float, Field(gt=0, le=100), WrapValidator(_whole_if_it_is), PlainSerializer(lambda pct: pct)]
_OFF_IS_EMPTY = BeforeValidator(lambda value: () if _says_off(value) else value)
_OFF_IS_FALSE = BeforeValidator(lambda value: False if _says_off(value) else value)
_OFF_IS_UNSET = BeforeValidator(lambda value: None if _says_off(value) else value)


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="wrap")
    @classmethod
    def _no_switch_for_a_number(cls, values: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        """pydantic would read `stop_pct = true` as a stop at 1%."""
        model = validate(values)
        for name, value in values.items() if isinstance(values, dict) else ():
            if isinstance(value, bool) and type(getattr(model, name, None)) in (int, float):
                raise ValueError(f"{name} takes a number, and not true or false")
        return model


def _limits(facts: Iterable[Fact], ends: tuple[str, ...]) -> dict[str, Any]:
    kinds: dict[str, Any] = {"count": Count, "level": Level, "change": float}
    return {f"{end}_{fact.name}": (kinds[fact.kind] | None, None) for fact in facts for end in ends}


if TYPE_CHECKING:  # which cannot see fields made from a table, so it is shown those that code names

    class _Limits(Closed):
        min_age_s: float | None = None
        max_age_s: float | None = None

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


def _addresses(wallets: tuple[str, ...]) -> tuple[str, ...]:
    for number, wallet in enumerate(wallets, 1):
        if not re.match(BASE58_ADDRESS, wallet.strip()):
            raise ValueError(f"entry {number} is not a Solana address (a file's path takes no brackets)")
    return tuple(dict.fromkeys(wallet.strip() for wallet in wallets))


WalletList = Annotated[tuple[str, ...], Field(max_length=MAX_WALLETS), AfterValidator(_addresses)]


class Wallets(Closed):
    """Addresses alone: the loader reads any file first."""

    follow: WalletList | None = None
    avoid: WalletList | None = None

    @model_validator(mode="after")
    def _lists_agree(self) -> Self:
        if both := set(self.follow or ()) & set(self.avoid or ()):
            raise ValueError(f"{min(both)} is under both follow and avoid")
        return self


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
    gain_pct: Gain
    sell_pct: Share  # of all the units bought


class Exits(Closed):
    take_profit: Annotated[tuple[Rung, ...], _OFF_IS_EMPTY] = (
        Rung.model_construct(gain_pct=50, sell_pct=50),
        Rung.model_construct(gain_pct=100, sell_pct=50),
    )
    trail_pct: ShareOrOff = 25
    trail_after_pct: Count = 20
    stop_pct: ShareOrOff = 25
    time_stop_s: SecondsOrOff = 900
    liquidity_drop_pct: ShareOrOff = 40
    creator_sell: Annotated[bool, _OFF_IS_FALSE] = True
    followed_sell: Annotated[bool, _OFF_IS_FALSE] = False

    @model_validator(mode="after")
    def _ladder_climbs(self) -> Self:
        gains = [rung.gain_pct for rung in self.take_profit]
        if gains != sorted(set(gains)) or sum(rung.sell_pct for rung in self.take_profit) > 100:
            raise ValueError("take_profit needs rising gain_pct, and sell_pct adding up to 100 at most")
        return self


def fall_to_sell(setting: int | Off) -> int:
    """The fall that sets off an exit. One that is off waits for a fall to nothing, which no pool makes."""
    return 100 if setting == "off" else setting


class AddStep(Closed):
    """A further buy, when the price has moved this far from that of the first."""

    gain_pct: Gain | None = None
    dip_pct: Annotated[int, Field(ge=1, le=99)] | None = None
    buy_pct: Annotated[int, Field(ge=1, le=1_000)] = 100  # of what the first buy cost

    @model_validator(mode="after")
    def _has_one_level(self) -> Self:
        if (self.gain_pct is None) == (self.dip_pct is None):
            raise ValueError("an add needs either gain_pct or dip_pct")
        return self

    @property
    def at_pct(self) -> int:
        return self.gain_pct or -(self.dip_pct or 0)


class Reentry(Closed):
    times: Annotated[Count | None, _OFF_IS_UNSET] = None  # unset, only the run remembers what it has traded
    cooldown_s: Annotated[int, Field(ge=0, le=PAST_DAYS * 86_400)] = 60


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
        yes = {name.casefold() for name in self.yes}
        for name in self.no:
            if name.casefold() in yes:
                raise ValueError(f"the example {name!r} is under both yes and no")
        return self


class Deciding(Closed):
    by: Literal["model", "rules"] = "model"  # "rules" enters whatever passes the gates and questions
    facts: Annotated[tuple[str, ...], Field(max_length=len(FACTS))] = ()  # on the card
    window_s: Annotated[int, Field(ge=1, le=3_600)] = 20
    ask_again_s: Seconds = 20
    max_waits: Count = 2
    review_s: Seconds = 60
    approval_s: Seconds = 60

    @field_validator("facts")
    @classmethod
    def _may_be_on_a_card(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name in ALL_FACTS and name not in FACTS:
                raise ValueError(f"{name} is made from strangers' text, so it can only be a gate")
            if name not in FACTS:
                raise ValueError(f"{name[:40]!r} is not a fact; choose from {', '.join(FACTS)}")
        return names


class Fills(Closed):
    latency_ms: Annotated[int, Field(ge=0, le=60_000)] = 800
    max_slippage_pct: Count = 15
    network_fee_lamports: Count = 105_000
    min_trade_sol: Sol = Decimal("0.01")


class Strategy(Closed):
    name: Annotated[str, Field(pattern=r"^[\w .-]{1,64}$")] = "custom"
    notes: Annotated[str, Field(max_length=10_000)] = ""  # the user's guidance for decisions
    bankroll_sol: Sol = Decimal(10)
    size_pct: Size = 3
    size_sol: Annotated[Sol | None, _OFF_IS_UNSET] = None  # takes the place of size_pct
    adds: Annotated[tuple[AddStep, ...], Field(max_length=10), _OFF_IS_EMPTY] = ()
    questions: Annotated[tuple[Question, ...], Field(max_length=10)] = ()
    # A validated default would build its validator on import, in every command.
    entry: Entry = Entry.model_construct()
    prefer: Bounds = Bounds.model_construct()  # guidance too, and where a card's words change
    wallets: Wallets = Wallets.model_construct()
    caps: Caps = Caps.model_construct()
    exits: Exits = Exits.model_construct()
    reentry: Reentry = Reentry.model_construct()
    decision: Deciding = Deciding.model_construct()
    fills: Fills = Fills.model_construct()

    @model_validator(mode="after")
    def _has_its_lists(self) -> Self:
        for name, fact in FACTS.items():
            if fact.wallet_list and not getattr(self.wallets, fact.wallet_list):
                limits = (
                    getattr(each, end + name)
                    for each in (self.entry, self.prefer)
                    for end in ("min_", "max_")
                )
                if any(limit is not None for limit in limits):
                    raise ValueError(f"a bound on {name} needs wallets.{fact.wallet_list}, which is empty")
        return self

    @model_validator(mode="after")
    def _adds_differ(self) -> Self:
        if len({step.at_pct for step in self.adds}) < len(self.adds):
            raise ValueError("two adds have the same gain_pct or dip_pct")
        return self

    @model_validator(mode="after")
    def _questions_differ(self) -> Self:
        """An answer and its cut are remembered by the question's words, so a repeat would get the first's."""
        if len({" ".join(question.ask.split()) for question in self.questions}) < len(self.questions):
            raise ValueError("two questions ask the same thing")
        return self

    def size_of(self, book_sol: Decimal) -> Decimal:
        """The SOL that an entry asks for, from a book of that worth."""
        return self.size_sol or book_sol * Decimal(str(self.size_pct)) / 100

    @property
    def advised_pct(self) -> int:
        """A reply's size is a whole percentage. This is the one that stands for the strategy's own size."""
        return min(100, ceil(self.size_of(self.bankroll_sol) * 100 / self.bankroll_sol))


class RunnerCaps(Closed):
    max_trade_sol: Sol = Decimal(1)
    max_sessions_per_day: Count = 200
    max_turns_per_day: Count = 1_000
    max_usd_per_day: Annotated[float, Field(gt=0)] = 5.0
    max_plan_pct: Share = 90
