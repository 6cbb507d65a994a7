"""No model at all: every coin that passes the gates is entered, and only the exits sell."""

from dexterm.core.decision import MARK
from dexterm.core.events import Phase
from dexterm.core.prompts import Briefing
from dexterm.engines.session import RawReply, Session


class RulesSession(Session):
    agent = "rules"
    metered = False
    reads = False

    def __init__(self, briefing: Briefing, size_pct: int) -> None:
        super().__init__(briefing)
        if briefing.questions:
            self.notice = "--engine rules asks no question, so the strategy's questions keep no coin out."
        self.decisions = {
            "candidate": f'{MARK} {{"action": "enter", "size_pct": {size_pct}}}',
            "position": f'{MARK} {{"action": "hold"}}',
        }

    async def ask(self, phase: Phase, card: str) -> RawReply:
        return RawReply(self.decisions[phase], cost_usd=0.0, latency_ms=0)
