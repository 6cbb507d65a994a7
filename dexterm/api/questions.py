"""dexterm.ask"""

from pathlib import Path
from typing import get_args

from dexterm.analyst.conversation import Role, open_conversation
from dexterm.analyst.lines import Answer
from dexterm.analyst.skills import SKILLS, SkillName
from dexterm.analyst.source import open_source
from dexterm.analyst.tool import World
from dexterm.analyst.turn import Tell
from dexterm.api.blocking import wait_for
from dexterm.api.paths import GivenPaths, given_path, given_paths
from dexterm.errors import UsageError, explaining
from dexterm.home.ai import PROFILES, Profile
from dexterm.tape.time_range import Moment, TimeRange


@explaining()
def ask(
    question: str = "",
    *,
    mint: str | None = None,
    skill: SkillName | None = None,
    market: GivenPaths | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    engine: str | None = None,
    model: str | None = None,
    profile: Profile = "full",
    out: str | Path | None = None,
    role: Role = "analyst",
    verdict: bool = False,
    tell: Tell = lambda line: None,
) -> Answer:
    """Ask the analyst. `tell` hears each line as it comes. A failed turn gives an Answer that says so."""
    for given, known in ((skill, SKILLS), (profile, PROFILES), (role, get_args(Role))):
        if given and given not in known:
            raise UsageError(f'"{given}" is not one of: {", ".join(known)}.')
    recorded, tape = given_paths([] if market is None else market), given_path(out) if out else None

    async def converse() -> Answer:
        async with (
            open_source(recorded, TimeRange(since, until)) as source,
            open_conversation(
                engine, World(source), tell, role=role, model=model, profile=profile, tape=tape
            ) as conversation,
        ):
            return await conversation.ask(question, mint=mint, skill=skill, wants_verdict=verdict)

    return wait_for(converse())
