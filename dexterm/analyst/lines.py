"""What happens in a conversation. The same lines go to the screen, the thoughts file and the tape."""

import json
from typing import Any, Literal

from msgspec import field

from dexterm.analyst.dossier import Dossier
from dexterm.analyst.skills import SkillName
from dexterm.analyst.verdict import CoinVerdict
from dexterm.core.events import Line
from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.home.ai import Profile

Status = Literal["ok", "error", "invalid", "refused"]  # only the first two ran
Failure = Literal["refusals", "bad_verdict", "engine", "timeout", "cancelled"]
RedFlags = dict[str, tuple[str, ...]]  # by mint


class ChatQuestion(Line, frozen=True, tag="question"):
    """The user's words, with all that dexterm fetched for them. With no `profile`, no tool is offered."""

    text: Untrusted
    role: Literal["analyst", "agent"]
    profile: Profile | None = None
    skill: SkillName | None = None
    wants_verdict: bool = False
    dossier: Dossier | None = None
    screen: tuple[Dossier, ...] = ()
    page: str = ""  # as the page tool gave it


class Text(Line, frozen=True):
    """The next piece of what the model is saying."""

    text: Untrusted


class Call(Line, frozen=True):
    """The model asks for a tool. Both fields are its own words, unchecked."""

    tool: Untrusted
    arguments: Any


class Result(Line, frozen=True):
    """What the last call gave, exactly as the model was told."""

    status: Status
    text: str
    profile: Profile | None = None
    red_flags: RedFlags = field(default_factory=dict)


class Notice(Line, frozen=True):
    text: str


class Answer(Line, frozen=True):
    """How a turn ended. `unverified` holds the figures in it that no dossier or tool result has."""

    caption: str
    cost_usd: float | None
    text: Untrusted = NO_TEXT
    verdict: CoinVerdict | None = None
    red_flags: RedFlags = field(default_factory=dict)
    unverified: tuple[str, ...] = ()
    failure: Failure | None = None
    cause: str = ""
    fix: str = ""
    unknown: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by mint, facts that it was not told


ChatLine = ChatQuestion | Text | Call | Result | Notice | Answer


def describe(line: ChatLine) -> str:
    """One line of plain text, never markup."""
    match line:
        case ChatQuestion() | Text():
            words = line.text.raw
        case Call():
            words = f"{line.tool.shown(64)} {json.dumps(line.arguments, ensure_ascii=False)}"
        case Result():
            words = f"{line.status}: {line.text}"
        case Notice():
            words = line.text
        case Answer():
            words = f"{line.caption}: {line.cause or (line.verdict and line.verdict.verdict) or 'answered'}"
    return Untrusted(words).shown(400)
