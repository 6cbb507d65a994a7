"""The registry of tools, and the one door through which every engine calls them."""

from collections.abc import Awaitable, Callable
from itertools import accumulate

from msgspec import structs
from pydantic import ValidationError

from dexterm.analyst import past_runs, proposing, reading, trading
from dexterm.analyst.lines import Result
from dexterm.analyst.prompt import inert
from dexterm.analyst.tool import MAX_RESULT_CHARS, Tool, World
from dexterm.clock import now_ms
from dexterm.engines.profiles import allows, lower
from dexterm.errors import DextermError
from dexterm.home.ai import Profile

_NOT_A_MINT = "give the address that search_coins shows, not a name"
CUT = "(The rest was cut.)"

TOOLS: dict[str, type[Tool]] = {
    tool.tool_name: tool
    for tool in (
        reading.CoinDossier,
        reading.ListCoins,
        reading.SearchCoins,
        reading.PriceHistory,
        reading.RecentTrades,
        reading.TopHolders,
        reading.ReadPage,
        trading.ShowBook,
        past_runs.ReadRun,
        proposing.ShowStrategy,
        proposing.ProposeEdit,
        proposing.DraftMandate,
        proposing.EditWatchlist,
        trading.PaperBuy,
        trading.PaperSell,
        trading.StartRun,
        trading.PauseRun,
    )
}


def offered(profile: Profile | None) -> dict[str, type[Tool]]:
    return {name: tool for name, tool in TOOLS.items() if profile and allows(profile, tool.needs)}


def cut(text: str, max_chars: int) -> str:
    """Whole lines only, so that no wrapper is split."""
    if len(text) <= max_chars:
        return text
    lines = text.split("\n")
    fitting = sum(end + len(CUT) <= max_chars for end in accumulate(len(line) + 1 for line in lines))
    return "\n".join([*lines[:fitting], CUT])


def not_offered(profile: Profile | None) -> Result:
    names = ", ".join(offered(profile)) or "none"
    return Result(now_ms(), "refused", f"Refused: that tool is not offered. The tools are: {names}.", profile)


def _problems(tool: type[Tool], error: ValidationError) -> str:
    """Only our own field names are repeated: an unknown one is the model's text."""
    found = [
        f"{field}: {problem['msg'] if problem['type'] != 'string_pattern_mismatch' else _NOT_A_MINT}"
        if problem["loc"] and (field := problem["loc"][0]) in tool.model_fields
        else f"it takes an object with only {', '.join(tool.model_fields) or 'no fields'}"
        for problem in error.errors()
    ]
    return f"Invalid arguments: {'; '.join(dict.fromkeys(found))}."


class Toolbox:
    """`ceiling` reads a local model's profile from ai.json. It is asked again at every call."""

    def __init__(
        self, world: World, profile: Profile, ceiling: Callable[[], Awaitable[Profile]] | None = None
    ) -> None:
        self.world, self._profile, self._ceiling = world, profile, ceiling

    async def profile(self) -> Profile:
        return lower(self._profile, await self._ceiling()) if self._ceiling else self._profile

    async def call(self, name: str, arguments: object) -> Result:
        try:
            profile = await self.profile()
        except DextermError as error:
            return Result(now_ms(), "refused", f"Refused: {inert(error.cause)}")
        if (tool := offered(profile).get(name)) is None:
            return not_offered(profile)
        if isinstance(arguments, dict):  # small models write null for what they mean to leave out
            arguments = {field: value for field, value in arguments.items() if value is not None}
        try:
            call = tool.model_validate({} if arguments is None else arguments)
        except ValidationError as error:
            return Result(now_ms(), "invalid", _problems(tool, error), profile)
        return structs.replace(await self.run(call), profile=profile)

    async def run(self, call: Tool) -> Result:
        try:
            text, red_flags = await call.run(self.world)
        except DextermError as error:
            return Result(
                now_ms(), "error", cut(inert(f"{error.cause} {error.fix}".strip()), MAX_RESULT_CHARS)
            )
        except OSError as error:
            return Result(now_ms(), "error", f"dexterm's own files are out of reach: {error.strerror}.")
        return Result(now_ms(), "ok", cut(text, MAX_RESULT_CHARS), red_flags=red_flags)
