"""The analyst's panel. A conversation keeps its engine and its coin; `/engine` chooses for the next one."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from time import monotonic
from typing import TYPE_CHECKING, ClassVar, get_args

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input

from dexterm.analyst.lines import Answer, ChatLine
from dexterm.analyst.skills import SKILLS, SkillName
from dexterm.engines.choose import engine_for
from dexterm.errors import DextermError, UsageError
from dexterm.home.engine_table import EngineSetting
from dexterm.tui.faults import contained, trouble
from dexterm.tui.link import Connection
from dexterm.tui.panes import Page, set_title
from dexterm.tui.transcript import ChatText
from dexterm.tui.words import ACCENT, DIM, MODEL, prose

if TYPE_CHECKING:
    from dexterm.analyst.conversation import Conversation

DRAW_S = 0.05
COMMANDS = f"/new, /engine NAME, {', '.join(f'/{name}' for name in SKILLS)}"


@dataclass(frozen=True)
class TypedQuestion:
    text: str
    skill: SkillName | None
    on_screen: Sequence[str]


@dataclass
class OpenChat:
    """One conversation, held by one task from its opening to its close."""

    engine: str
    questions: asyncio.Queue[TypedQuestion] = field(default_factory=asyncio.Queue)
    answering: asyncio.Task[Answer] | None = None
    task: asyncio.Task[None] | None = None


class Analyst(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "cancel or close"),
        Binding("pageup", "page(-1)", "scroll", key_display="pgup", priority=True),
        Binding("pagedown", "page(1)", "scroll", show=False, priority=True),
    ]

    def __init__(self, link: Connection, engine: EngineSetting | None) -> None:
        super().__init__(classes="pane")
        self._link, self._choice = link, engine
        self.in_view: Sequence[str] = ()
        self._page, self._input = Page(), Input(placeholder="Ask, or type / for commands", compact=True)
        self._transcript, self._caption = ChatText(), ""
        self.mint: str | None = None
        self._chat: OpenChat | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._since_s: float | None = None  # when the question being answered was put

    def compose(self) -> ComposeResult:
        self._page.can_focus = False
        yield from (self._page, self._input)

    def on_mount(self) -> None:
        self._ticker = self.set_interval(DRAW_S, self._draw, pause=True)

    async def close(self) -> None:
        self._end()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def enter(self) -> None:
        self.screen.set_focus(self._input)
        if not self._transcript.text:
            self._greet()
        self._draw()

    def begin(self, mint: str | None) -> None:
        """A new conversation, so that one coin's text never reaches another's."""
        self._end()
        self.mint, self._transcript, self._caption = mint, ChatText(), ""

    def _end(self) -> None:
        if self._chat and self._chat.task:
            self._chat.task.cancel()
        self._chat, self._since_s = None, None

    def _greet(self) -> None:
        try:
            engine_for("analyst", self._choice)
            subject = self._link.picture.name(self.mint) if self.mint else "the coins on screen"
            self._transcript.say(Text(f"Ask about {subject}, or type {COMMANDS}.", DIM))
        except DextermError as error:
            self._transcript.say(trouble(error))

    def _draw(self) -> None:
        engine: str = "no engine"
        with suppress(DextermError, OSError):
            engine = self._chat.engine if self._chat else engine_for("analyst", self._choice)
        about = f"  {self._link.picture.name(self.mint)}" if self.mint else ""
        caption = self._caption
        if self._since_s is None:
            self._ticker.pause()
        else:
            caption = f"thinking, {monotonic() - self._since_s:.0f} s · esc cancels"
        set_title(self, Text.assemble((f"ANALYST · {engine}", MODEL), about), caption)
        self._page.follow(self._transcript.text.copy())

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        typed = event.value.strip()
        command, _, rest = typed.partition(" ")
        skill = next((name for name in SKILLS if command == f"/{name}"), None)
        if self._since_s is not None and command not in ("/new", "/engine"):
            return self.app.bell()  # the words stay, to be sent once the answer is in
        self._input.clear()
        with contained(lambda words: self._transcript.say(words)):  # /new replaces the transcript
            if command == "/new":
                self.begin(self.mint)
                self._greet()
            elif command == "/engine":
                self._switch(rest.strip().lower())
            elif skill or (typed and not typed.startswith("/")):
                self.ask(rest if skill else typed, skill)
            elif typed:
                raise UsageError("There is no such command.", f"Type one of: {COMMANDS}")
        return self._draw()

    def _switch(self, name: str) -> None:
        for engine in get_args(EngineSetting):
            if engine == name:
                self._choice = engine
                later = f" This one stays on {self._chat.engine}: /new starts another." if self._chat else ""
                return self._transcript.say(Text(f"New conversations use {engine}.{later}", DIM))
        raise UsageError(
            "There is no such engine.", f"Type /engine and one of: {', '.join(get_args(EngineSetting))}"
        )

    def ask(self, text: str, skill: SkillName | None = None) -> None:
        shown = text or (SKILLS[skill].question if skill else "")
        self._transcript.say(prose(("\n" if self._transcript.text else "") + f"› {shown}", f"bold {ACCENT}"))
        try:
            self._chat = self._chat or self._open(engine_for("analyst", self._choice))
        except DextermError as error:
            return self._transcript.say(trouble(error))
        self._chat.questions.put_nowait(TypedQuestion(text, skill, () if self.mint else self.in_view))
        self._since_s, self._caption = monotonic(), ""
        self._page.scroll_end(immediate=True)
        return self._ticker.resume()

    def _open(self, engine: str) -> OpenChat:
        chat = OpenChat(engine)
        chat.task = asyncio.create_task(self._converse(chat, self._transcript))
        self._tasks.add(chat.task)
        chat.task.add_done_callback(self._tasks.discard)
        return chat

    async def _converse(self, chat: OpenChat, transcript: ChatText) -> None:
        await asyncio.to_thread(import_module, "dexterm.analyst.conversation")  # slow, and keys must work
        from dexterm.analyst.conversation import open_conversation
        from dexterm.analyst.tool import World

        def tell(line: ChatLine) -> None:
            transcript.tell(line, self._link.picture.name)
            if isinstance(line, Answer) and chat is self._chat:
                self._caption = line.caption

        try:
            world = World(self._link.source, book=self._link.agent)
            async with open_conversation(chat.engine, world, tell) as conversation:
                asked = await chat.questions.get()
                while True:
                    await self._answer(chat, conversation, asked)
                    warming = asyncio.create_task(conversation.warm())
                    try:
                        asked = await chat.questions.get()
                    finally:
                        warming.cancel()
                        await asyncio.gather(warming, return_exceptions=True)
        except Exception as failure:
            transcript.say(trouble(failure))
        finally:
            if chat is self._chat:
                self._chat, self._since_s = None, None

    async def _answer(self, chat: OpenChat, conversation: "Conversation", asked: TypedQuestion) -> None:
        asking = conversation.ask(asked.text, mint=self.mint, on_screen=asked.on_screen, skill=asked.skill)
        chat.answering = asyncio.create_task(asking)
        try:
            await chat.answering
        except DextermError as error:
            self._transcript.say(trouble(error))
        except asyncio.CancelledError:
            if chat is not self._chat:
                raise
            if not self._caption:  # it was still looking coins up, so the conversation has said nothing
                self._transcript.say(Text("Cancelled.", DIM))
        chat.answering = self._since_s = None

    def action_back(self) -> None:
        if self._since_s is None:
            self.app.call_next(self.app.run_action, "close_analyst")
        elif self._chat and self._chat.answering:
            self._chat.answering.cancel()
        else:
            self._end()
            self._transcript.say(Text("Cancelled.", DIM))

    def action_page(self, by: int) -> None:
        (self._page.scroll_page_down if by > 0 else self._page.scroll_page_up)()
