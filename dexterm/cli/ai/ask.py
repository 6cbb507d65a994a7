"""dexterm ai ask"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dexterm.analyst.lines import ChatLine, Notice
from dexterm.analyst.skills import SkillName
from dexterm.api import questions
from dexterm.cli.options import MarketFiles, Since, Until
from dexterm.cli.output.chat import Narrator, answer_json
from dexterm.cli.output.screen import AsJson, say_json
from dexterm.home.ai import Profile
from dexterm.home.engine_table import EngineSetting


def ask(
    question: str = "",
    /,
    *,
    mint: str | None = None,
    skill: SkillName | None = None,
    market: MarketFiles = (),
    since: Since = None,
    until: Until = None,
    engine: Annotated[EngineSetting | None, Parameter(name=["--engine", "--analyst-engine"])] = None,
    model: str | None = None,
    profile: Profile = "full",
    out: Path | None = None,
    as_json: AsJson = False,
) -> int:
    """Ask the analyst. With --json, it gives a verdict that code has checked.

    Parameters
    ----------
    question
        What you want to know. A skill has a question of its own.
    mint
        The coin that the question is about.
    skill
        A ready-made job.
    market
        Read a recorded market, as it stands at its end, in place of the live one.
        Repeat it for several files of one market.
    engine
        Who answers, in place of the one that is set.
    model
        The engine's model.
    profile
        The most that the model may do. A local one never gets more than `ai restrictions` allows.
    out
        Where to tape the conversation, in place of chats/ in dexterm's home.
    """
    narrator, notices = Narrator(), []

    def tell(line: ChatLine) -> None:
        if isinstance(line, Notice):
            notices.append(line.text)
        if isinstance(line, Notice) or not as_json:
            narrator.tell(line)

    answer = questions.ask(
        question,
        mint=mint,
        skill=skill,
        market=market,
        since=since,
        until=until,
        engine=engine,
        model=model,
        profile=profile,
        out=out,
        verdict=as_json,
        tell=tell,
    )
    if as_json:
        say_json(answer_json(answer) | {"notices": notices})
    return int(answer.failure is not None)
