"""The whole probe, and the bar that each profile sets."""

import asyncio
from dataclasses import dataclass, field
from typing import NamedTuple

from dexterm.engines.choose import local_engine
from dexterm.engines.engine import EngineError
from dexterm.engines.guard import admit
from dexterm.engines.local import LocalEngine
from dexterm.home.ai import AiSettings, Profile
from dexterm.measure.checks import Check
from dexterm.measure.probe.decisions import ProbedDecision, ask_three
from dexterm.measure.probe.quick import Quick, quick_probe
from dexterm.measure.probe.tools import ToolRoundTrip, round_trip

TIMEOUT_S = 900


class Bar(NamedTuple):
    ctx: int
    tools: bool = True
    decisions: int = 0


BARS: dict[Profile, Bar] = {
    "observe": Bar(4_096, tools=False),
    "propose": Bar(8_192),
    "paper": Bar(8_192, decisions=2),
    "full": Bar(16_384, decisions=3),
}


@dataclass
class ProbeReport:
    """`quick` gathers the checks and warnings of the later steps too."""

    quick: Quick
    finished: bool = False
    ctx: int = 0
    tools: ToolRoundTrip | None = None
    decisions: list[ProbedDecision] = field(default_factory=list)

    def shortfalls(self, profile: Profile) -> list[str]:
        """What was tried and fell below a profile's bar."""
        bar, right = BARS[profile], sum(each.right for each in self.decisions)
        lacks = {
            f"{bar.ctx:,} tokens of context": self.ctx < bar.ctx,
            "a whole tool round trip": bar.tools and not (self.tools and self.tools.outcome == "works"),
            f"{bar.decisions} of 3 decisions right": bool(self.decisions) and right < bar.decisions,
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
        report.decisions = await ask_three(local_engine(engine.settings, engine.model))
    for each in report.decisions:
        gave = (
            f"{each.action} in {each.latency_ms / 1000:.1f} s"
            if each.action
            else f"no decision ({each.error})"
        )
        checks.append(
            Check(each.question, each.right, gave + (f"; {each.expected} is right" if not each.right else ""))
        )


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
