"""What waits for the user: buys to approve, edits to a strategy, and mandates. Also the agent's switch."""

from functools import partial
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from dexterm.core.events import Mandate
from dexterm.core.records import Approval
from dexterm.home.stored_list import Item
from dexterm.home.strategies import proposals
from dexterm.home.strategies.proposals import Review
from dexterm.home.strategies.writing import as_toml
from dexterm.runner import mandates
from dexterm.runner.mandates import Draft
from dexterm.tape.describe import exact_sol, sol_figure
from dexterm.tui.dialogs import Form
from dexterm.tui.orders import typed_sol
from dexterm.tui.panes import Page, Words, pane, set_title
from dexterm.tui.table import Column, Table
from dexterm.tui.views.view import View
from dexterm.tui.words import BAD, DIM, GOOD, MODEL, WARN, gauge, label, pairs, plain, prose, span, stack

Waiting = Approval | Review | Draft


class ReviewItem(NamedTuple):
    id: str
    kind: str
    summary: str
    grade: Text
    detail: Text
    what: Waiting


def _note(item: Item) -> list[Text]:
    writer = "Your note" if item.by == "user" else "The model's note"
    return [Text.assemble((f"{writer}: ", DIM), (label(item.note, 400), MODEL))] if item.note else []


def _diff(review: Review) -> Text:
    lines = [prose(f"It can only be rejected: {review.problem}", BAD)] if review.problem else []
    for change in review.changes:
        before, after = ("(not checked)" if v is None else as_toml(v) for v in (change.before, change.after))
        grade = (f"  {change.grade}", DIM if change.grade == "tighter" else f"bold {WARN}")
        lines += [
            prose(f"- {change.field} = {before}", BAD),
            Text.assemble(prose(f"+ {change.field} = {after}", GOOD), grade),
        ]
    return stack([*lines, *_note(review.proposal)])


class ReviewView(View):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,enter", "accept", "accept"),
        Binding("n", "reject", "reject"),
        Binding("t", "switch", "agent on/off"),
        Binding("d", "draft", "draft"),
        Binding("v", "revoke", "revoke"),
    ]

    def __init__(self) -> None:
        super().__init__()
        columns: list[Column[ReviewItem]] = [
            Column("KIND", 9, lambda entry: Text(entry.kind, "bold"), left=True),
            Column("WHAT", 30, lambda entry: entry.summary, left=True, grows=60),
            Column("", 12, lambda entry: entry.grade),
        ]
        self._table = Table(columns, lambda entry: entry.id, id="waiting", empty="Nothing waits for you.")
        self._agent, self._detail = Words(id="agent"), Page(id="detail")

    def compose(self) -> ComposeResult:
        yield from (pane(self._agent, "AGENT"), pane(self._table, "WAITING FOR YOU"), self._detail)

    @property
    def mint(self) -> str | None:
        entry = self._table.current
        return entry.what.mint if entry and isinstance(entry.what, Approval) else None

    def _entry(self, what: Waiting) -> ReviewItem:
        if isinstance(what, Approval):
            summary = f"{self.picture.name(what.mint)} for {sol_figure(what.lamports)} SOL"
            left = Text(f"{span(what.expires_ms - self.picture.status.now_ms)} left", WARN)
            detail = stack([f"Buy {summary}, on paper.", Text(what.mint, DIM)])
            return ReviewItem(what.order, "buy", summary, left, detail, what)
        if isinstance(what, Draft):
            summary = f"{what.total_sol:f} SOL over {what.hours:g} h"
            tier = Text(what.tier, WARN if what.tier == "alone" else DIM)
            detail = stack([pairs(what.terms, 14), *_note(what)])
            return ReviewItem(what.id, "mandate", summary, tier, detail, what)
        summary = plain(f"{what.proposal.strategy}: {', '.join(what.proposal.edits)}")
        grade = Text(what.grade, GOOD if what.grade == "tighter" else WARN)
        if what.problem:
            grade = Text("out of date", BAD)
        return ReviewItem(what.proposal.id, "proposal", summary, grade, _diff(what), what)

    def _mandate_rows(self, mandate: Mandate | None) -> list[tuple[str, Text | str]]:
        status = self.picture.status
        if mandate is None:
            return [("mandate", Text("none armed, so no agent can trade", DIM))]
        left_ms, spent = mandate.expires_ms - status.now_ms, status.book.mandate_spent_lamports
        state = Text(f"ARMED for {span(left_ms)}", f"bold {WARN}") if left_ms > 0 else Text("expired", DIM)
        total, trade = exact_sol(mandate.total_lamports), exact_sol(mandate.trade_lamports)
        caps = f" {sol_figure(spent, 2)} of {total}; {trade} a trade"
        return [
            ("mandate", Text.assemble(state, f": {mandates.TIERS[mandate.tier]}")),
            ("spent", Text.assemble(gauge(spent / mandate.total_lamports), caps)),
        ]

    def redraw(self) -> None:
        status = self.picture.status
        switch = Text("ON", f"bold {WARN}") if status.agent_paper else Text("off", DIM)
        self._agent.show(pairs([("paper trading", switch), *self._mandate_rows(status.book.mandate)], 15))
        self._table.fill([self._entry(each) for each in self.terminal.waiting])
        self._table.holds_on = bool(self._table.rows)  # a new arrival must not slip under the user's key
        self.show_selected()

    def show_selected(self) -> None:
        entry = self._table.current
        self._detail.show(entry.detail if entry else Text("A model's proposals and drafts come here.", DIM))
        set_title(self._detail, entry.kind.upper() if entry else "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not self.picture.ready:
            return False
        if action == "revoke":
            return self.picture.status.book.mandate is not None
        return action not in ("accept", "reject") or self._table.current is not None

    def action_accept(self) -> None:
        assert self._table.current, "check_action"
        terminal, detail, what = self.terminal, self._table.current.detail, self._table.current.what
        if isinstance(what, Approval):
            terminal.ask_consent("APPROVE THE BUY", detail, "approve", lambda: self._tap(what, approved=True))
        elif isinstance(what, Draft):
            if self.picture.status.book.mandate:
                detail = stack([detail, Text("It replaces the mandate that is armed.", WARN)])
            terminal.ask_consent("ARM THE MANDATE", detail, "arm", lambda: self._arm(what))
        elif what.problem:
            terminal.flash(detail)
        elif what.grade == "looser":
            warning = Text("This edit is LOOSER: it can let the strategy risk more.", f"bold {WARN}")
            terminal.ask_consent(
                "LOOSEN THE STRATEGY", stack([warning, detail]), "loosen", lambda: self._apply(what)
            )
        else:
            terminal.ask_consent("TIGHTEN THE STRATEGY", detail, "apply", lambda: self._apply(what))

    async def _tap(self, approval: Approval, *, approved: bool) -> str:
        await self.terminal.link.client.tap(approval.order, approved=approved)
        return "Approved." if approved else "Rejected."

    async def _arm(self, draft: Draft) -> str:
        link = self.terminal.link
        if link.market:  # its book is thrown away, so the draft is kept
            await link.client.arm(draft.mandate(self.picture.status.now_ms))
        else:
            await mandates.arm(draft, link.client)
        return "Armed." + (
            " Agent paper trading is still off: press t." if not self.picture.status.agent_paper else ""
        )

    async def _apply(self, review: Review) -> str:
        proposals.apply(review, loosen=review.grade == "looser")
        return f"Applied. It takes effect when {review.proposal.strategy} next starts."

    def action_reject(self) -> None:
        assert self._table.current, "check_action"
        entry = self._table.current

        async def reject() -> str:
            if isinstance(entry.what, Approval):
                return await self._tap(entry.what, approved=False)
            (mandates.discard if isinstance(entry.what, Draft) else proposals.reject)(entry.id)
            return "Rejected."

        self.terminal.attempt(reject)

    def action_switch(self) -> None:
        if self.picture.status.agent_paper:
            self.terminal.control("agent_off", "Agent paper trading is off.")
            return
        about = "A model may then buy and sell on paper, within an armed mandate and every cap."
        turn_on = partial(self.terminal.steer, "agent_on", "Agent paper trading is on.")
        self.terminal.ask_consent("LET AGENTS TRADE", about, "turn on", turn_on)

    def action_revoke(self) -> None:
        self.terminal.control("revoke", "Revoked. Open positions stay, under their exits.")

    def action_draft(self) -> None:
        def keep(*typed: str) -> None:
            names = ("total_sol", "trade_sol", "coin_sol", "daily_loss_sol", "hours", "tier")
            values = (
                typed_sol(field, words) if field.endswith("SOL") else words
                for field, words in zip(fields, typed, strict=True)
            )
            mandates.draft(**dict(zip(names, values, strict=True)), by="user")
            self.terminal.after_a_change()

        fields: dict[str, str | list[str]] = {
            "In total, SOL": "1",
            "A trade, SOL": "0.1",
            "A coin, SOL": "0.25",
            "A day's loss, SOL": "0.5",
            "Hours": "24",
            "Tier": list(mandates.TIERS),
        }
        self.terminal.offer(
            Form("DRAFT A MANDATE", "A draft allows nothing until you arm it.", "keep", fields, keep)
        )
