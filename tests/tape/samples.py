"""Small runs for the tests of the tape tools, and ways to spoil their tapes."""

from dexterm.core.events import Listing
from dexterm.core.firewall import Untrusted
from tests.scripted import A, B, C, at, listing, quote, run, says

GATES = {"min_market_cap_sol": 35}
MARKET = [
    Listing(at(0), A, Untrusted("Otter"), Untrusted("OTR")),
    listing(0, C, "Too small"),
    quote(0, 30),
    quote(1, 30, C),
    quote(2, 40),  # asked, answered at 3 s and bought at 3.8 s
    quote(5, 50, B),  # skipped
    quote(10, 36),  # 10% down
    quote(20, 28),  # 30% down: through the stop
    quote(20.5, 27),
    quote(30, 45),
]
REPLIES = [says("enter", size_pct=100), says("skip")]


def two_asks(**strategy):
    return run(MARKET, REPLIES, **{"entry": GATES} | strategy)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))
    return path


def drop_lines(path, containing):
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(line for line in lines if containing not in line))
    return path
