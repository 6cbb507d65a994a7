"""dexterm ai agent"""

from pathlib import Path

from dexterm.analyst.lines import ChatLine
from dexterm.analyst.thoughts import open_thoughts
from dexterm.api.questions import ask
from dexterm.cli.options import MarketFiles, Since, Until
from dexterm.cli.output.chat import Narrator
from dexterm.home.ai import Profile
from dexterm.home.engine_table import EngineSetting


def agent(
    goal: str,
    /,
    *,
    thoughts: Path | None = None,
    market: MarketFiles = (),
    since: Since = None,
    until: Until = None,
    engine: EngineSetting | None = None,
    model: str | None = None,
    profile: Profile = "full",
    out: Path | None = None,
) -> int:
    """Set an agent to work on dexterm's tools. It can trade only under a mandate that you have armed.

    Parameters
    ----------
    goal
        What it should do.
    thoughts
        Add each step to this file as it happens, as a line of JSON.
    market
        Read a recorded market, as it stands at its end, in place of the live one.
        Repeat it for several files of one market.
    engine
        Who works, in place of the one that is set.
    model
        The engine's model.
    profile
        The most that the model may do. A local one never gets more than `ai restrictions` allows.
    out
        Where to tape the work, in place of chats/ in dexterm's home.
    """
    narrator = Narrator()
    keep = open_thoughts(thoughts, out) if thoughts else None

    def tell(line: ChatLine) -> None:
        if keep:
            keep(line)
        narrator.tell(line)

    answer = ask(
        goal,
        role="agent",
        market=market,
        since=since,
        until=until,
        engine=engine,
        model=model,
        profile=profile,
        out=out,
        tell=tell,
    )
    return int(answer.failure is not None)
