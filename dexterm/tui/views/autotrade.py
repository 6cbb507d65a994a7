"""Autotrade: each candidate's ask, clamp and fill or refusal, and how much of each cap is used."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, get_args

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from dexterm.core.pool import LAMPORTS_PER_SOL
from dexterm.engines.choose import is_local
from dexterm.home.ai import host_notice, load_settings
from dexterm.home.engine_table import RunEngine
from dexterm.home.strategies import strategy_files
from dexterm.runner.messages import Status
from dexterm.tape.describe import counted
from dexterm.tape.report import wording
from dexterm.tape.report.funnel import FunnelStep
from dexterm.tui import story
from dexterm.tui.dialogs import Form
from dexterm.tui.panes import Page, Words, pane, set_title
from dexterm.tui.table import Table
from dexterm.tui.views.view import View
from dexterm.tui.words import DIM, WARN, gauge, pairs, plain, stack

MAX_REASONS = 6
IDLE = "Nothing is running. Press r to run a strategy."
STARTING = "The model is reading its briefing, which can take a minute or two on a CPU."
NO_CANDIDATE = "No coin has passed the gates yet."
AS_SET = "as in ai.json"
ENGINES: dict[str, RunEngine | None] = {AS_SET: None, **{name: name for name in get_args(RunEngine)}}


def caps_used(status: Status) -> Iterator[tuple[str, float, float]]:
    book, today, own, runner = status.book, status.book.today, status.strategy["caps"], status.caps
    equity = book.equity_lamports
    yield "entries", today.entries, own["max_entries_per_day"]
    yield "positions", len(book.positions), own["max_positions"]
    yield "exposure", book.exposure_lamports / LAMPORTS_PER_SOL, float(own["max_exposure_sol"])
    lost = max(0, today.opening_lamports - equity)
    yield "loss, SOL", lost / LAMPORTS_PER_SOL, float(own["max_daily_loss_sol"])
    yield "drawdown %", max(0, 100 - equity * 100 / max(1, book.peak_lamports)), own["max_drawdown_pct"]
    yield "losing run", today.loss_streak, own["max_loss_streak"]
    yield "sessions", today.sessions, runner["max_sessions_per_day"]
    yield "turns", today.turns, runner["max_turns_per_day"]
    yield "spent, $", status.spent_usd, runner["max_usd_per_day"]
    yield "plan %", status.plan_used_pct, runner["max_plan_pct"]


def funnel_rows(steps: list[FunnelStep], reasons: int) -> Iterator[Text]:
    """Each step, below the commonest reasons for which coins did not reach it."""
    for step in steps:
        lost = list(step.lost.items())
        if len(lost) > reasons + 1:
            lost[reasons:] = [("others", sum(count for _, count in lost[reasons:]))]
        yield from (Text(f"{-count:>9,} {plain(reason)}", DIM) for reason, count in lost)
        for words, coins, _ in wording.funnel([step]):
            yield Text.assemble((f"{coins:>7,}", "bold"), f" {words}")


class AutotradeView(View):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "run", "run"),
        Binding("p", "pause", "pause"),
        Binding("p", "resume", "resume"),
        Binding("x", "stop", "stop"),
        Binding("f", "app.flatten", "flatten"),
        Binding("v", "swap", "funnel/caps"),
        Binding("enter", "app.open_coin", "open", key_display="⏎"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._table = Table(
            story.columns(lambda mint: self.picture.name(mint)),
            lambda e: e.lines[0],
            id="episodes",
            kind="log",
        )
        self._story, self._caps = Page(id="story"), Words(id="caps")
        self._funnel = Page(id="funnel")

    def compose(self) -> ComposeResult:
        yield from (self._table, pane(self._story, "WHAT HAPPENED"))
        yield from (pane(self._funnel, "FUNNEL"), pane(self._caps, "CAPS USED TODAY"))

    @property
    def mint(self) -> str | None:
        return self._table.current.mint or None if self._table.current else None

    @property
    def mints(self) -> Sequence[str]:
        return list(dict.fromkeys(episode.mint for episode in self._table.on_screen if episode.mint))

    def redraw(self) -> None:
        picture, status, table = self.picture, self.picture.status, self._table
        if status.running:
            engine = " ".join(filter(None, [status.agent, status.model])) or "no model"
            title, table.empty = plain(f"{status.strategy['name']} · {engine}"), NO_CANDIDATE
        else:
            title, table.empty = ("starting", STARTING) if status.starting else ("idle", IDLE)
        table.fill(list(reversed(picture.episodes.all)))
        queued = ", ".join(picture.name(turn.mint) for turn in status.queue[:4])
        caption = (
            f"{len(status.queue)} queued{': ' if queued else ''}{queued} · {counted(status.coins, 'coin')}"
        )
        set_title(table, title, caption)
        for reasons in range(MAX_REASONS, 0, -1):
            if len(rows := list(funnel_rows(picture.funnel, reasons))) <= self._funnel.size.height:
                break
        self._funnel.show(stack(rows) or Text("It starts with a run.", DIM))
        set_title(self._funnel, "FUNNEL" if status.running or not rows else "FUNNEL OF THE LAST RUN")
        width = 14 if self.screen.has_class("-wide") else 8
        self._caps.show(
            pairs(
                (name, Text.assemble(gauge(used / cap if cap else 1, width), f" {round(used, 2):g}/{cap:g}"))
                for name, used, cap in caps_used(status)
            )
        )
        self.show_selected()

    def on_table_moved(self) -> None:
        self._story.scroll_home()

    def show_selected(self) -> None:
        self._story.show(story.story(self._table.current) if self._table.current else Text())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not self.picture.ready:
            return False
        status = self.picture.status
        works = {
            "run": not (status.running or status.starting),
            "stop": status.running or status.starting,
            "pause": not status.paused,
            "resume": status.paused,
            "swap": self.screen.has_class("-narrow"),
        }
        return works.get(action, True)

    def action_swap(self) -> None:
        """A narrow screen has room for only one of them."""
        self.toggle_class("with-caps")

    def action_run(self) -> None:
        if self.picture.status.killed:
            self.terminal.flash(Text("The kill switch is on, so no run can start. R releases it.", WARN))
            return
        self.terminal.following.read()
        strategies = sorted(strategy_files(), key=lambda name: name != self.terminal.following.strategy)
        about = "On paper. The rules engine trades on the gates alone, and needs no model."
        fields = {"Strategy": strategies, "Engine": list(ENGINES)}
        self.terminal.offer(Form("RUN A STRATEGY", about, "run", fields, self._run))

    def _run(self, strategy: str, chosen: str) -> None:
        client = self.terminal.link.client

        async def start() -> Text | str:
            self.terminal.flash(f"Starting {strategy}…")
            await client.start(strategy, ENGINES[chosen])
            engine = (await client.status()).agent
            notice = host_notice(load_settings().host) if is_local(engine) else None
            return Text(notice, WARN) if notice else f"{strategy} is running on {engine}."

        self.terminal.attempt(start)

    def action_pause(self) -> None:
        self.terminal.control("pause", "Paused: no new entries, and exits go on. Press p to resume.")

    def action_resume(self) -> None:
        self.terminal.control("resume", "Entries are allowed again.")

    def action_stop(self) -> None:
        async def stop() -> str:
            await self.terminal.link.client.stop()
            return "Stopped. Open positions stay, under their exits."

        self.terminal.ask_consent("STOP THE RUN", "Open positions stay, under their exits.", "stop", stop)
