"""Stepping and seeking through a run's tape."""

from bisect import bisect_left
from contextlib import suppress
from datetime import time
from math import ceil
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from dexterm.core.book import DAY_MS
from dexterm.core.firewall import Untrusted
from dexterm.core.prompts import Cards
from dexterm.core.records import Fill, Refusal
from dexterm.errors import UsageError
from dexterm.tape.describe import clock, sol_figure
from dexterm.tape.report.equity import LONG_PAUSE_MS
from dexterm.tui import story
from dexterm.tui.chart import Chart
from dexterm.tui.dialogs import Form, TextDialog
from dexterm.tui.episodes import Episode
from dexterm.tui.faults import contained
from dexterm.tui.frame import WIDE, Frame, KeyBar, spread
from dexterm.tui.help import STEPPER_KEYS
from dexterm.tui.panes import Page, set_title
from dexterm.tui.recording import Recording
from dexterm.tui.series import Point
from dexterm.tui.table import Table
from dexterm.tui.words import ACCENT, DIM, WARN, change, gauge, label, profit, prose, span, time_of_day

PLAY_STEP_S = 1.0
HINDSIGHT_MS = 300_000


def _what_followed(cap: float, later: list[Point]) -> Text:
    if not later:
        return Text(f"next {span(HINDSIGHT_MS)}: no trade")
    caps = [value for _, value in later]
    high, low = (change((pick(cap, *caps) / cap - 1) * 100) for pick in (max, min))
    return Text.assemble(f"next {span(HINDSIGHT_MS)}: ▲", high, " ▼", low)


class Stepper(Frame):
    TITLE = "dexterm replay"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "step(1)", "step", key_display="←→"),
        Binding("left,h", "step(-1)", "back", show=False),
        Binding("space", "play", "play"),
        Binding("f", "find('fill', 1)", "fill"),
        Binding("F", "find('fill', -1)", "earlier fill", show=False),
        Binding("r", "find('refusal', 1)", "refusal"),
        Binding("R", "find('refusal', -1)", "earlier refusal", show=False),
        Binding("a", "hindsight", "after"),
        Binding("v", "swap", "equity"),
        Binding("right_square_bracket", "leap(1)", "seek", key_display="[]"),
        Binding("left_square_bracket", "leap(-1)", "seek back", show=False),
        Binding("t", "time", "time"),
        Binding("b", "briefing", "briefing"),
    ]
    KEYS = STEPPER_KEYS

    def __init__(self, recording: Recording) -> None:
        super().__init__()
        self._run, self._steps = recording, list(recording.episodes.all)
        self._hindsight, self._wants_equity = True, False
        self._table = Table(story.columns(recording.name), id, id="steps")
        self._price, self._equity, self._story = Chart(id="price"), Chart(id="equity"), Page(id="story")

    def compose(self) -> ComposeResult:
        yield self.bar
        yield Container(self._table, self._price, self._story, self._equity, id="stepper")
        yield self.message
        yield KeyBar()

    def on_mount(self) -> None:
        self._playing, self._player = False, self.set_interval(PLAY_STEP_S, self._play_on, pause=True)
        self._table.fill(self._steps)
        self.on_table_moved()
        if (condition := self._run.tape.condition) != "intact":
            self.flash(Text(f"By its seals, this tape was {condition}.", WARN))

    def on_resize(self) -> None:
        self.call_after_refresh(self.on_table_moved)

    @property
    def _step(self) -> Episode:
        return self._steps[self._table.cursor]

    @property
    def _is_narrow(self) -> bool:
        return self.size.width < WIDE

    def on_table_moved(self) -> None:
        with contained(self.flash):
            self._draw_charts()
            self._draw_words()

    def _draw_charts(self) -> None:
        self._draw_equity(self._equity)
        if self._is_narrow and (self._wants_equity or not self._step.mint):
            self._draw_equity(self._price)
        else:
            self._draw_price()

    def _draw_equity(self, chart: Chart) -> None:
        last = self._step.lines[-1]
        chart.plot(self._run.equity_until(self._step), last.t, is_equity=True)
        set_title(chart, f"EQUITY {sol_figure(self._run.equity_after[last])} SOL")

    def _draw_price(self) -> None:
        run, step, now_ms = self._run, self._step, self._step.lines[-1].t
        self._price.empty = Chart.empty if step.mint else "This step is about the whole run."
        fills = [fill for fill in run.episodes.fills if fill.mint == step.mint and fill.t <= now_ms]
        caps = run.caps[step.mint].until(now_ms)
        later = run.caps[step.mint].until(now_ms + HINDSIGHT_MS)[len(caps) :] if self._hindsight else []
        self._price.plot([*caps, *later], now_ms, fills)
        followed = _what_followed(caps[-1][1], later) if caps and self._hindsight else ""
        set_title(self._price, f"{run.name(step.mint)} · cap, SOL" if step.mint else "", followed)

    def action_hindsight(self) -> None:
        self._hindsight = not self._hindsight
        self.on_table_moved()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "swap" or self._is_narrow

    def action_swap(self) -> None:
        """A narrow screen has room for only one chart."""
        self._wants_equity = not self._wants_equity
        self.on_table_moved()

    def _draw_words(self) -> None:
        run, step, header = self._run, self._step, self._run.tape.header
        self._story.show(story.story(step))
        self._story.scroll_home()
        place = f"{'playing · ' if self._playing else ''}{self._table.cursor + 1:,} of {len(self._steps):,}"
        title = Untrusted(f"{run.strategy.name} · {header.agent} {header.model or ''}")
        set_title(self._table, label(title, 80), place)
        set_title(self._story, clock(step.t), label(Untrusted(header.about), 120))
        opening, now = run.opening_lamports, run.equity_after[step.lines[-1]]
        progress = gauge(self._table.cursor / max(1, len(self._steps) - 1), max(10, self.size.width - 62))
        progress.highlight_regex("━+", ACCENT)  # the end of a tape is no warning
        left = Text.assemble((" dexterm replay ", "bold"), (f" {time_of_day(step.t)} ", DIM), progress)
        right = Text.assemble((f"{sol_figure(now)} SOL ", "bold"), profit(now - opening), " ")
        self.bar.show(spread(left, right, self.size.width))

    def action_step(self, by: int) -> None:
        self._table.action_move(by)

    def action_play(self) -> None:
        self._playing = not self._playing
        (self._player.resume if self._playing else self._player.pause)()
        self.on_table_moved()

    def _play_on(self) -> None:
        self.action_step(1)
        if self._step is self._steps[-1]:
            self.action_play()

    def action_find(self, what: str, by: int) -> None:
        for index in range(self._table.cursor + by, len(self._steps) if by > 0 else -1, by):
            step = self._steps[index]
            refusal = step.last(Refusal)
            if step.last(Fill) if what == "fill" else refusal and refusal.stage != "decision":
                return self._table.action_go(index)
        return self.flash(f"There is no {'later' if by > 0 else 'earlier'} {what}.")

    def _index_at(self, t: int) -> int:
        return bisect_left(self._steps, t, key=lambda step: step.t)

    def action_leap(self, by: int) -> None:
        self._table.action_move(by * ceil(len(self._steps) / 10))

    def action_time(self) -> None:
        about = f"The run goes from {clock(self._steps[0].t)[:19]} to {clock(self._steps[-1].t)[:19]}."
        self.offer(Form("GO TO", about, "go", {"Time, UTC": time_of_day(self._step.t)}, self._go_to))

    def _next_at(self, of_day_ms: int) -> int:
        """The step at a time of day, on the nearest day on which the run was busy about then."""

        def pauses_away(t: int) -> int:
            index = self._index_at(t)
            either_side = self._steps[max(0, index - 1) : index + 1]
            return min(abs(step.t - t) for step in either_side) // LONG_PAUSE_MS

        today = self._step.t // DAY_MS
        days = sorted({step.t // DAY_MS for step in self._steps}, key=lambda day: abs(day - today))
        return self._index_at(min((day * DAY_MS + of_day_ms for day in days), key=pauses_away))

    def _go_to(self, typed: str) -> None:
        with suppress(ValueError):
            hours, _, rest = typed.partition(":")
            wanted = time.fromisoformat(f"{hours:0>2}:{rest or '00'}")
            of_day_ms = ((wanted.hour * 60 + wanted.minute) * 60 + wanted.second) * 1000
            return self._table.action_go(self._next_at(of_day_ms))
        raise UsageError("That is not a time of day.", "Type one such as 12:05 or 12:05:30.")

    def action_briefing(self) -> None:
        if taped := self._run.tape.header.briefing:
            return self.offer(TextDialog("THE BRIEFING", prose(taped)))
        briefing = Cards(self._run.strategy).briefing()
        return self.offer(TextDialog("THE BRIEFING, as this release words it", prose(briefing.as_text())))
