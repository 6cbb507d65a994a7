"""A conversation with the analyst or the agent, on any engine. docs/analyst.md shows how to hold one."""

import asyncio
import re
import secrets
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import structs

from dexterm.analyst import verdict
from dexterm.analyst.dossier import Dossier, flagged, unknown_in
from dexterm.analyst.lines import Answer, ChatLine, ChatQuestion, Failure, Text
from dexterm.analyst.local import LocalChat
from dexterm.analyst.prompt import ChatHistory, Prompt, findings
from dexterm.analyst.reading import ReadPage, dossiers
from dexterm.analyst.skills import SKILLS, SkillName
from dexterm.analyst.tool import World
from dexterm.analyst.toolbox import Toolbox
from dexterm.analyst.turn import ASK_AGAIN, Chat, Tell, TooManyRefusals, Turn
from dexterm.clock import now_ms
from dexterm.core.firewall import Untrusted
from dexterm.engines.choose import current_profile, open_engine
from dexterm.engines.engine import Engine, EngineError, Purpose
from dexterm.engines.guard import Killed, guarded_turn, until_killed
from dexterm.engines.local import LocalEngine
from dexterm.engines.written_calls import has_written_call
from dexterm.errors import DextermError, UsageError
from dexterm.home import folder
from dexterm.home.ai import Profile
from dexterm.market.fields import address, checked
from dexterm.tape.format import Header
from dexterm.tape.write import TapeWriter

Role = Literal["analyst", "agent"]

MAX_QUESTION_CHARS = 4_000
MAX_ON_SCREEN = 8
TURN_S = {"analyst": 600, "agent": 1_800}
NO_TOOLS = "({model} has no tool calling: answering from the dossier without tools)"
_FAILURES: dict[type, Failure] = {TooManyRefusals: "refusals", Killed: "cancelled"}


class Conversation:
    """`tell` hears every line as it happens. Questions take turns; cancel the task to stop one."""

    def __init__(
        self, chat: Chat, toolbox: Toolbox, tell: Tell, role: Role = "analyst", purpose: Purpose | None = None
    ) -> None:
        self.chat, self._toolbox, self._tell, self._role = chat, toolbox, tell, role
        self._purpose: Purpose = purpose or role
        self._history = ChatHistory()
        self._last: ChatQuestion | None = None
        self._busy = asyncio.Lock()

    async def ask(
        self,
        text: str,
        *,
        mint: str | None = None,
        on_screen: Sequence[str] = (),
        skill: SkillName | None = None,
        wants_verdict: bool = False,
    ) -> Answer:
        """A question that cannot be put raises DextermError. One that fails gives an Answer that says so."""
        text = text.strip() or (SKILLS[skill].question if skill else "")
        if not 0 < len(text) <= MAX_QUESTION_CHARS:
            raise UsageError(f"A question or a goal has 1 to {MAX_QUESTION_CHARS:,} characters.")
        reads = SKILLS[skill].reads if skill else None
        dossier = None if reads == "screen" else await self._subject(text, mint, goes_on=not on_screen)
        if reads in ("coin", "page") and not dossier:
            raise UsageError(f"{skill} is about one coin.", "Name it:  --mint ADDRESS")
        screen = await self._screen(on_screen) if reads == "screen" or (on_screen and not dossier) else ()
        page = (
            (await self._toolbox.run(ReadPage(mint=dossier.mint))).text if dossier and reads == "page" else ""
        )
        profile = await self._toolbox.profile() if self.chat.has_tools else None
        return await self.put(
            ChatQuestion(
                now_ms(), Untrusted(text), self._role, profile, skill, wants_verdict, dossier, screen, page
            )
        )

    async def _subject(self, text: str, mint: str | None, *, goes_on: bool) -> Dossier | None:
        """The coin that was named, or the one address in the text, or else the last question's coin."""
        source = self._toolbox.world.source
        if mint:
            return await source.dossier(checked(mint))
        mints = set(filter(None, map(address, re.findall(r"\w+", text))))
        if not mints and goes_on and self._last and self._last.dossier:
            mints = {self._last.dossier.mint}
        # A guess may be a wallet, so a failed look-up is only a gap.
        return (await dossiers(source, mints))[0] if len(mints) == 1 else None

    async def _screen(self, mints: Sequence[str]) -> tuple[Dossier, ...]:
        """With no screen to look at, the coins that are trending stand in for it."""
        source = self._toolbox.world.source
        mints = mints or [coin.mint for coin in await source.coins("trending")]
        return await dossiers(source, map(checked, mints[:MAX_ON_SCREEN]))

    async def warm(self) -> None:
        """While the user reads, let a local server read the last exchange. The next `ask` may cancel it."""
        if self._last:
            with suppress(EngineError):  # the next question will meet the same fault, and report it
                await self.chat.warm(self._history.opening(self._last, "Question:"), self._last.profile)

    async def put(self, question: ChatQuestion) -> Answer:
        """Ask with all the data given, as a replay does."""
        chat = self.chat
        async with self._busy, guarded_turn(self._purpose, hosted=chat.billed, priced=chat.priced) as bill:
            self._last, prompt = question, self._history.prompt(question)
            turn = Turn(question, self._toolbox, self._tell, bill)
            self._tell(question)
            if self.chat.notice:
                turn.notice(self.chat.notice)
            if not question.profile:
                self._tell(Text(now_ms(), Untrusted(NO_TOOLS.format(model=self.chat.model) + "\n")))
            try:
                async with asyncio.timeout(TURN_S[question.role]):
                    text = await until_killed(self._purpose, chat.answer(prompt, turn))
                answer = self._checked(prompt, turn, text)
            except DextermError as error:
                answer = self._failed(turn, _FAILURES.get(type(error), "engine"), error.cause, error.fix)
            except TimeoutError:
                answer = self._failed(turn, "timeout", f"No answer came in {TURN_S[question.role]:,} s.")
            except asyncio.CancelledError:
                self._tell(self._failed(turn, "cancelled", "The question was cancelled."))
                raise
            turn.pause()
            self._tell(answer)
            return answer

    def _ending(self, turn: Turn, text: str = "") -> Answer:
        """What is said of every turn: its cost, and the red flags of each coin that it dealt with."""
        question, chat, cost_usd = turn.question, self.chat, turn.bill.cost_usd
        red_flags = flagged([*filter(None, [question.dossier]), *question.screen])
        named = text + str([call.arguments for call, _ in turn.calls])
        for _, result in turn.calls:
            is_one_row = "\n" not in result.text  # a search found the coin, though the model never names it
            for mint, flags in result.red_flags.items():
                if is_one_row or mint in named:
                    red_flags[mint] = tuple(dict.fromkeys([*red_flags.get(mint, ()), *flags]))
        cost = "cost not reported" if cost_usd is None else f"${cost_usd:.4f}"
        caption = " · ".join(filter(None, [chat.agent, chat.model, cost if chat.billed else "local $0"]))
        return Answer(now_ms(), caption, cost_usd, Untrusted(text), red_flags=red_flags)

    def _failed(self, turn: Turn, failure: Failure, cause: str, fix: str = "") -> Answer:
        return structs.replace(self._ending(turn), failure=failure, cause=cause, fix=fix)

    def _checked(self, prompt: Prompt, turn: Turn, text: str) -> Answer:
        question = turn.question
        if not text.strip():
            raise EngineError("The model's answer is empty.", "Ask again.")
        if has_written_call(text, turn.tools):
            raise EngineError("The model wrote out a tool call in place of an answer.", ASK_AGAIN)
        prose, claimed = verdict.split(text) if question.wants_verdict else (text, None)
        material = verdict.Material([*self._history.given, *findings(turn.calls)])
        self._history.keep(prompt, turn.calls, text)
        unverified = material.lacks(f"{prose}\n{claimed.summary if claimed else ''}")
        dealt_with = {coin.mint for coin in (question.dossier, *question.screen) if coin}
        dealt_with.update(unknown_in(verdict.Material(findings(turn.calls)).text))
        unknown = {
            mint: facts
            for mint, facts in unknown_in(material.text).items()
            if facts and (mint in dealt_with or mint in text)
        }
        answer = structs.replace(self._ending(turn, text), unverified=unverified, unknown=unknown)
        if not question.wants_verdict:
            return answer
        if not claimed:
            cause = "The model gave no valid verdict."
            return structs.replace(answer, failure="bad_verdict", cause=cause, fix=ASK_AGAIN)
        flags = answer.red_flags
        overruled = (
            question.dossier.mint in flags if question.dossier else bool(flags) and not question.screen
        )
        judged = verdict.judge(claimed, material, flags, overruled=overruled, no_tools_mode=not turn.tools)
        return structs.replace(answer, verdict=judged)


def chat_on(engine: Engine) -> Chat:
    if isinstance(engine, LocalEngine):
        return LocalChat(engine)
    from dexterm.analyst.hosted import HostedChat  # which imports MCP

    return HostedChat(engine)


@asynccontextmanager
async def open_conversation(
    engine: str | None,
    world: World,
    tell: Tell,
    *,
    role: Role = "analyst",
    model: str | None = None,
    profile: Profile = "full",
    tape: Path | None = None,
) -> AsyncIterator[Conversation]:
    """A local model gets the lower of `profile` and ai.json's. The tape goes in chats/ unless named."""
    async with open_engine(role, engine, model) as opened:
        chat = chat_on(opened)
        if role == "agent" and not chat.has_tools:
            fix = "Choose a model that has:  dexterm ai model qwen3:8b"
            raise DextermError(f"{chat.model} has no tool calling, which an agent needs.", fix)
        ceiling = None if chat.hosted else partial(current_profile, chat.model, chat.agent)
        toolbox = Toolbox(world, profile, ceiling)
        name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(2)}.tape"
        header = Header(holds="chat", about=world.source.about, agent=chat.agent, model=chat.model)
        writer = TapeWriter(tape or folder("chats") / name, header)
        pieces, is_empty = list[Text](), True

        def record(line: ChatLine) -> None:
            """Each stretch of speech is taped as one line."""
            nonlocal is_empty
            is_empty = False
            if isinstance(line, Text):
                pieces.append(line)
            else:
                if pieces:
                    writer.write(Text(pieces[0].t, Untrusted("".join(piece.text.raw for piece in pieces))))
                    pieces.clear()
                writer.write(line)
                writer.flush()
            tell(line)

        try:
            yield Conversation(chat, toolbox, record, role)
        finally:
            writer.close()
            if is_empty:
                writer.path.unlink()
