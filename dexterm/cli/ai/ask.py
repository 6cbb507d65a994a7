"""dexterm ai ask | agent"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dexterm.analyst.lines import ChatLine, Notice
from dexterm.analyst.skills import SkillName
from dexterm.analyst.thoughts import open_thoughts
from dexterm.api import questions
from dexterm.cli.options import MarketAtEnd, ModelName, Since, Until
from dexterm.cli.output.chat import Narrator, answer_json
from dexterm.cli.output.screen import AsJson, say_json
from dexterm.home.ai import Profile
from dexterm.home.engine_table import EngineSetting


@Parameter(name="*")
@dataclass(frozen=True)
class ChatOptions:
    model: ModelName = None
    market: MarketAtEnd = ()
    since: Since = None
    until: Until = None
    profile: Profile = "full"
    """The most that the model may do. A local one never gets more than `ai restrictions` allows."""
    out: Path | None = None
    """Where to write the tape, in place of chats/ in dexterm's home."""


_DEFAULTS = ChatOptions()


def ask(
    question: str = "",
    /,
    *,
    mint: str | None = None,
    skill: SkillName | None = None,
    engine: Annotated[EngineSetting | None, Parameter(name=["--engine", "--analyst-engine"])] = None,
    chat: ChatOptions = _DEFAULTS,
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
    engine
        Who answers, in place of the one that is set.
    """
    narrator, notices = Narrator(), []

    def tell(line: ChatLine) -> None:
        if isinstance(line, Notice):
            notices.append(line.text)
        if isinstance(line, Notice) or not as_json:
            narrator.tell(line)

    answer = questions.ask(
        question, mint=mint, skill=skill, engine=engine, verdict=as_json, tell=tell, **vars(chat)
    )
    if as_json:
        say_json(answer_json(answer) | {"notices": notices})
    return int(answer.failure is not None)


def agent(
    goal: str,
    /,
    *,
    thoughts: Path | None = None,
    engine: EngineSetting | None = None,
    chat: ChatOptions = _DEFAULTS,
) -> int:
    """Set an agent to work on dexterm's tools. It can trade only under a mandate that you have armed.

    Parameters
    ----------
    goal
        What it should do.
    thoughts
        Add each step to this file as it happens, as a line of JSON.
    engine
        Who works, in place of the one that is set.
    """
    narrator = Narrator()
    keep = open_thoughts(thoughts, chat.out) if thoughts else None

    def tell(line: ChatLine) -> None:
        if keep:
            keep(line)
        narrator.tell(line)

    answer = questions.ask(goal, role="agent", engine=engine, tell=tell, **vars(chat))
    return int(answer.failure is not None)
