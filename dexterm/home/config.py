"""config.json: how the runner and the market clients behave, whatever the strategy."""

from typing import Annotated

from pydantic import Field

from dexterm.core.strategy import Closed, RunnerCaps
from dexterm.home import home, write_private
from dexterm.home.documents import load_or_default
from dexterm.home.engine_table import EngineSetting
from dexterm.home.market import MarketSettings


class RunnerSettings(RunnerCaps):
    slots: Annotated[int, Field(ge=1, le=16)] | None = None  # asks in flight; None is the engine's own number
    approvals: bool = False

    @property
    def caps(self) -> RunnerCaps:
        return RunnerCaps(**self.model_dump(include=set(RunnerCaps.model_fields)))


class TapeSettings(Closed):
    part_minutes: Annotated[float, Field(gt=0, le=1_440)] = 60
    budget_mb: Annotated[float, Field(gt=0, le=10**9)] = 5_000


class AnalystSettings(Closed):
    engine: EngineSetting | None = None  # None leaves it to ai.json


class Config(Closed):
    runner: RunnerSettings = RunnerSettings.model_construct()
    tapes: TapeSettings = TapeSettings.model_construct()
    market: MarketSettings = MarketSettings.model_construct()
    analyst: AnalystSettings = AnalystSettings.model_construct()


def load_config() -> Config:
    return load_or_default(Config, home() / "config.json")


def forget_analyst_engine() -> str | None:
    """Remove the choice that would outrank ai.json's, and give what it was."""
    config = load_config()
    if config.analyst.engine:
        rest = config.model_dump_json(indent=2, exclude_unset=True, exclude={"analyst"})
        write_private((home() / "config.json").resolve(), rest + "\n")
    return config.analyst.engine
