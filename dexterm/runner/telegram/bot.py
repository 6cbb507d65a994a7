"""The bot. All that it can ask of the owner is a status, a pause, a kill, or the answer to an approval."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from functools import partial
from time import time

from dexterm.core.events import Control, End, Line
from dexterm.core.records import Approval, Clamp, Fill, Halt, Refusal
from dexterm.errors import DextermError
from dexterm.runner.client import Client
from dexterm.runner.messages import RunNotice
from dexterm.runner.status_text import holding, overview
from dexterm.runner.telegram.api import BotApi, BotMessage, Press, TelegramError, inert, pieces
from dexterm.runner.telegram.link import BotAccount, paired_link
from dexterm.runner.telegram.outbox import Outbox
from dexterm.runner.telegram.tickets import Ticket, redeem
from dexterm.tape.describe import describe, short, sol

STALE_COMMAND_S = 300  # a /kill from last week is not meant for this run; one sent during a restart is
LAST_WORDS_S = 1
TROUBLE = "Telegram: "
HELP = (
    "/status     the run and the book\n"
    "/positions  what is held\n"
    "/pause      stop entries\n"
    "/kill       throw the kill switch\n"
    "Resuming, releasing and settings need the terminal."
)
CONTROLS = {
    "kill": "The kill switch is on. Entries and sessions have stopped; exits go on.",
    "release": "The kill switch was released.",
    "pause": "Paused. Exits go on.",
    "resume": "Resumed.",
    "flatten": "Selling every position, and paused.",
}


class Bot:
    def __init__(self, link: BotAccount, client: Client, notify: Callable[[str], None]) -> None:
        assert link.account is not None, "a bot runs only once it is paired"
        self._link, self._account, self._client, self._notify = link, link.account, client, notify
        self._api = BotApi(link)
        self._outbox = Outbox(partial(self._note_trouble, "sending"))
        self._troubles: dict[str, str] = {}
        self._tickets: dict[str, Ticket] = {}  # by order
        self._began_s = time()

    async def run(self) -> None:
        """Until the owner stops."""
        async with self._api, self._client.subscribe() as lines, asyncio.TaskGroup() as group:
            chores = [group.create_task(self._listen()), group.create_task(self._outbox.run())]
            await self._follow(lines)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._outbox.empty.wait(), LAST_WORDS_S)
            for chore in chores:
                chore.cancel()

    def _note_trouble(self, activity: str, error: TelegramError | None) -> None:
        if error is None:
            if self._troubles.pop(activity, None) and not self._troubles:
                self._notify(f"{TROUBLE}working again.")
            return
        if error.cause not in self._troubles.values():
            self._notify(f"{TROUBLE}{error.cause} {error.fix}".strip())
        self._troubles[activity] = error.cause

    def _say(self, text: str, *, urgent: bool = False) -> None:
        for piece in pieces(text):
            send = partial(self._api.call, "sendMessage", chat_id=self._account, **inert(piece))
            self._outbox.post(send, urgent=urgent)

    async def _follow(self, lines: AsyncIterator[Line]) -> None:
        with suppress(DextermError):
            for approval in (await self._client.status()).approvals:
                await self._offer(approval)
        async for line in lines:
            match line:
                case Approval():
                    await self._offer(line)
                case Clamp() if line.order in self._tickets and self._tickets[line.order].used:
                    self._tickets[line.order].text += f"\nApproved: {describe(line)}."
                case Fill():
                    self._withdraw(line.order, "Bought.")
                    self._say(f"{await self._name(line.mint)}\n{describe(line)}")
                case Refusal(order=str(order)):
                    silence = line.reason == "not_approved"
                    self._withdraw(order, "Skipped: no answer." if silence else f"Not bought: {line.reason}.")
                case Halt():
                    self._say(f"Halted by {line.reason}: no more entries this UTC day.")
                case Control() if line.action in CONTROLS:
                    self._say(CONTROLS[line.action], urgent=True)
                case RunNotice() if not line.text.startswith(TROUBLE):
                    self._say(line.text)
                case End():
                    self._say("The run has stopped.")

    async def _name(self, mint: str) -> str:
        with suppress(DextermError):
            if coin := await self._client.coin(mint):
                return f"{short(mint)} {(coin.name or coin.symbol).shown(32)}".strip()
        return short(mint)

    async def _offer(self, approval: Approval) -> None:
        if approval.order in self._tickets:
            return
        text = (
            f"Buy {sol(approval.lamports)} on paper?\n{await self._name(approval.mint)}\n{approval.mint}\n"
            f"No answer in {(approval.expires_ms - approval.t) // 1000} s is a skip."
        )
        ticket = self._tickets[approval.order] = Ticket(approval, self._account, text)

        async def send() -> None:
            if approval.order in self._tickets:
                buttons = {"chat_id": self._account, "reply_markup": ticket.keyboard}
                sent = await self._api.call("sendMessage", BotMessage, **buttons, **inert(text))
                ticket.message_id = sent.message_id

        self._outbox.post(send, urgent=True)

    def _withdraw(self, order: str, ending: str) -> None:
        """Take the buttons off an order's message, and say how it ended."""

        async def edit(ticket: Ticket) -> None:
            if ticket.message_id is not None:
                place = {"chat_id": self._account, "message_id": ticket.message_id}
                await self._api.call("editMessageText", **place, **inert(f"{ticket.text}\n{ending}"))

        if ticket := self._tickets.pop(order, None):
            self._outbox.post(partial(edit, ticket))

    async def _listen(self) -> None:
        async with aclosing(self._api.updates(partial(self._note_trouble, "reading"))) as updates:
            async for update in updates:
                sender = update.sender if isinstance(update, Press) else update.author
                try:
                    # Strangers get no answer at all. The file is read again so that `revoke` acts at once.
                    if sender and sender.id == self._account and paired_link() == self._link:
                        await (self._press(update) if isinstance(update, Press) else self._obey(update))
                except DextermError as error:
                    self._say(error.cause, urgent=True)

    async def _press(self, press: Press) -> None:
        status = await self._client.status()
        waiting = [ticket for ticket in self._tickets.values() if ticket.approval in status.approvals]
        verdict = "This button has expired, or was used already."
        if answer := redeem(waiting, press.data, press.sender.id, status.now_ms):
            approval, approved = answer
            await self._client.tap(approval.order, approved=approved)
            verdict = "Approved, at the price and caps of now." if approved else "Skipped."
        toast = partial(self._api.call, "answerCallbackQuery", callback_query_id=press.id, text=verdict)
        self._outbox.post(toast, urgent=True)

    async def _obey(self, message: BotMessage) -> None:
        if message.date < self._began_s - STALE_COMMAND_S:
            return
        word = next(iter(message.text.split()), "")
        match word.partition("@")[0].lower():
            case "/pause":
                await self._client.control("pause")
            case "/kill":
                await self._client.control("kill")
            case "/status":
                pairs = overview(await self._client.status())
                self._say("\n".join(f"{label}: {value}" for label, value in pairs), urgent=True)
            case "/positions":
                status = await self._client.status()
                rows = (holding(position, status.now_ms) for position in status.book.positions.values())
                text = "\n\n".join(
                    "{1} {0}\ncost {2}, worth {3} ({4}), held {5}".format(*row) for row in rows
                )
                self._say(text or "Nothing is held.", urgent=True)
            case _:
                self._say(HELP, urgent=True)
