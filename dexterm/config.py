"""config.json: how the runner and the market clients behave, whatever the strategy."""

from typing import Annotated

from pydantic import Field

from dexterm.core.strategy import Closed, RunnerCaps
from dexterm.documents import load_or_default
from dexterm.home import home


class RunnerSettings(RunnerCaps):
    slots: Annotated[int, Field(ge=1, le=16)] | None = None  # asks in flight; None is the engine's own number

    @property
    def caps(self) -> RunnerCaps:
        return RunnerCaps(**self.model_dump(include=set(RunnerCaps.model_fields)))


class Config(Closed):
    runner: RunnerSettings = RunnerSettings()


def load_config() -> Config:
    return load_or_default(Config, home() / "config.json")
