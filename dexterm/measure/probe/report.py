"""The whole probe, and the bar that each profile sets."""

import asyncio
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from dexterm.engines.choose import local_engine
from dexterm.engines.engine import EngineError
from dexterm.engines.guard import admit
from dexterm.engines.local import LocalEngine
from dexterm.home.ai import AiSettings, Profile
from dexterm.measure.checks import Check
from dexterm.measure.probe.caching import TwoAsks, time_two_asks
from dexterm.measure.probe.decisions import CARDS, ProbedDecision, PromptReading, read_and_decide
from dexterm.measure.probe.quick import Quick, quick_probe
from dexterm.measure.probe.tools import ToolRoundTrip, round_trip
from dexterm.measure.reading import ANSWERS_WELL, Agreement, QuestionScore

TIMEOUT_S = 900


class Bar(NamedTuple):
    ctx: int
    tools: bool = True
    decisions: int = 0


BARS: dict[Profile, Bar] = {
    "observe": Bar(4_096, tools=False),
    "propose": Bar(8_192),
    "paper": Bar(8_192, decisions=9),
    "full": Bar(16_384, decisions=11),
}


@dataclass
class ProbeReport:
    """`quick` gathers the checks and warnings of the later steps too."""

    quick: Quick
    finished: bool = False
    ctx: int = 0
    tools: ToolRoundTrip | None = None
    asks: TwoAsks | None = None
    reading: PromptReading | None = None

    @property
    def decisions(self) -> list[ProbedDecision]:
        return self.reading.decisions if self.reading else []

    def shortfalls(self, profile: Profile) -> list[str]:
        """What was tried and fell below a profile's bar."""
        bar, right = BARS[profile], sum(each.right for each in self.decisions)
        lacks = {
            f"{bar.ctx:,} tokens of context": self.ctx < bar.ctx,
            "a whole tool round trip": bar.tools and not (self.tools and self.tools.outcome == "works"),
            f"{bar.decisions} of {2 * CARDS} decisions right": bool(self.decisions) and right < bar.decisions,
        }
        return [need for need, lacking in lacks.items() if lacking]

    @property
    def fit_for(self) -> list[Profile]:
        judged = [profile for profile, bar in BARS.items() if self.decisions or not bar.decisions]
        return [profile for profile in judged if self.finished and not self.shortfalls(profile)]


async def run_probe(settings: AiSettings, name: str | None, window_s: int, *, decisions: bool) -> ProbeReport:
    report = ProbeReport(quick := await quick_probe(settings, name))
    if quick.model is None:
        return report
    try:
        async with asyncio.timeout(TIMEOUT_S), local_engine(settings, name) as engine:
            await _measure(report, engine, decisions=decisions)
    except EngineError as error:
        quick.checks.append(Check.failed("probe", error))
    except TimeoutError:
        quick.checks.append(Check("probe", False, f"It took over {TIMEOUT_S} s.", "Try a smaller model."))
    else:
        report.finished = True
        quick.warnings += _warnings(report, window_s)
    return report


async def _measure(report: ProbeReport, engine: LocalEngine, *, decisions: bool) -> None:
    admit("probe", engine.settings.restrictions)
    checks, loaded = report.quick.checks, await engine.load()
    report.ctx = loaded or engine.ctx
    seen = "as loaded" if loaded else "as asked for: the server does not say what it loaded"
    checks.append(Check("context", True, f"{report.ctx:,} tokens, {seen}"))
    report.tools = await round_trip(engine)
    checks.append(Check("tool round trip", report.tools.outcome == "works", report.tools.detail))
    if decisions:
        report.asks = await time_two_asks(engine)
        checks.append(_cache_check(report.asks))
        report.reading = await read_and_decide(engine)
        checks.append(_notes_check(report.reading.notes, report.decisions))
        checks += map(_question_check, report.reading.questions)


def _cache_check(asks: TwoAsks) -> Check:
    times = f"the first ask took {asks.first_ms / 1000:.2f} s and the second {asks.second_ms / 1000:.2f} s"
    if asks.cached is False:
        fix = (
            "Stop other clients of the server. If there are none, this model or server cannot reuse a prefix."
        )
        return Check("cache", False, f"The prefix is not being cached: {times}.", fix)
    return Check("cache", True, times if asks.cached else f"{times}, too quick for a cache to matter")


def _notes_check(notes: Agreement, decisions: list[ProbedDecision]) -> Check:
    right, typical_ms = sum(each.right for each in decisions), median(each.latency_ms for each in decisions)
    found = (
        f"{right} of {len(decisions)} decisions right, in {typical_ms / 1000:.1f} s each; it {notes.verdict}"
    )
    if errors := [each.error for each in decisions if each.error]:
        found += f"; {len(errors)} gave no decision ({errors[-1]})"
    return Check("notes", notes.advice is None, found, notes.advice or "")


def _question_check(score: QuestionScore) -> Check:
    found = f'{score.yes_right + score.no_right} of {score.names} names right for "{score.ask}"'
    if score.median_ms is not None:
        found += f", in {score.median_ms / 1000:.1f} s each"
    return Check("question", (score.balanced_accuracy or 0) >= ANSWERS_WELL, found)


def _warnings(report: ProbeReport, window_s: int) -> list[str]:
    warnings, profile = [], report.quick.profile
    if needs := report.shortfalls(profile):
        warnings.append(f"The model is below the bar of its profile: {profile} needs {' and '.join(needs)}.")
    if BARS[profile].decisions and not report.decisions:
        warnings.append(f"The bar of {profile} also counts decisions:  dexterm ai probe --decisions")
    if (slowest_ms := max((each.latency_ms for each in report.decisions), default=0)) > window_s * 1000:
        warnings.append(
            f"A decision took {slowest_ms / 1000:.1f} s, longer than the strategy's {window_s} s window, "
            "so it would trade nothing. Raise decision.window_s, or choose a smaller model."
        )
    return warnings
