"""Small fictional markets and scripted models, run through the real core on its virtual clock."""

from dataclasses import dataclass
from math import isqrt

from msgspec import structs

from dexterm.core.events import Listing, Trade
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Ask, Clamp, Fill, Refusal
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.runner.turn import reply_to
from dexterm.tape.format import run_header
from dexterm.tape.timeline import Timeline
from dexterm.tape.write import write_tape

SOL = 10**9
NOON = 1_767_268_800_000  # 1 January 2026, UTC
CURVE = 30 * SOL * 1_073 * 10**12
A, B, C, CREATOR, BUYER = (letter * 40 for letter in "ABCDE")


def at(seconds):
    return NOON + round(seconds * 1000)


def listing(seconds, mint=A, name="Otter", **more):
    return Listing(at(seconds), mint, Untrusted(name), **more)


def quote(seconds, cap_sol, mint=A, **more):
    """The standard curve at a market cap."""
    sol = isqrt(CURVE * round(cap_sol * SOL) // 10**15)
    return Trade(at(seconds), mint, sol, CURVE // sol, **more)


def says(action, after_s=1, **fields):
    decision = ", ".join([f'"action": "{action}"', *(f'"{name}": {value}' for name, value in fields.items())])
    return f"A scripted reply.\nDECISION {{{decision}}}", after_s


def answers(word, after_s=1, **odds):
    """`odds` are the `p_yes` and `cut` that a server with logprobs adds."""
    return word, after_s, odds


def fails(cause, after_s=1):
    return RuntimeError(cause), after_s


ENTER = says("enter", size_pct=3)
HOLD = says("hold")
YES, NO = answers("yes"), answers("no")
USUAL = {"candidate": ENTER, "position": HOLD, "question": YES}


@dataclass
class Run:
    header: object
    core: object
    lines: list

    def of(self, kind):
        return [line for line in self.lines if type(line) is kind]

    @property
    def asks(self):
        return self.of(Ask)

    @property
    def clamps(self):
        return self.of(Clamp)

    @property
    def buys(self):
        return [fill for fill in self.of(Fill) if fill.side == "buy"]

    @property
    def sells(self):
        return [fill for fill in self.of(Fill) if fill.side == "sell"]

    @property
    def reasons(self):
        return [refusal.reason for refusal in self.of(Refusal)]

    def save(self, path):
        write_tape(path, self.header, self.lines, replace=True)
        return path


def run(events, replies=(), *, runner=None, slots=1, approvals=False, **strategy):
    """Asks take `replies` in turn. After those, each answer is yes, and each coin entered and held."""
    rules = Rules(Strategy(**strategy), RunnerCaps(**runner or {}), slots, approvals)
    header = run_header(rules, "scripted", None, about="A fictional market, with scripted replies.")
    timeline, script, lines = Timeline(header.core()), iter(replies), []
    for event, records in timeline.play(sorted(events, key=lambda event: event.t)):
        lines += [event, *records]
        for ask in (record for record in records if type(record) is Ask):
            said, after_s, *odds = next(script, USUAL[ask.phase])
            text, error = ("", str(said)) if isinstance(said, Exception) else (said, None)
            reply = reply_to(ask, round(after_s * 1000), 0.0, text, error)
            timeline.land(structs.replace(reply, **odds[0]) if odds else reply)
    lines += [line for event, records in timeline.finish() for line in (event, *records)]
    return Run(header, timeline.core, lines)
