"""`dexterm report`, against sums taken from the tape's own JSON."""

import csv
import json
from decimal import Decimal
from html.parser import HTMLParser
from pathlib import Path
from random import Random

import pytest

from dexterm.core.book import Book
from dexterm.core.events import Migration, Trade
from dexterm.core.firewall import Untrusted
from dexterm.core.pool import Pool
from dexterm.core.records import Fill, Refusal
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.tape.format import run_header
from dexterm.tape.report.equity import MAX_POINTS, EquityCurve
from dexterm.tape.write import write_tape
from tests.measure.markets import SOL, STRATEGY, coin, mint, write_market

POOL = Pool(10**6 * SOL, 10**6 * SOL, 0, 0)  # deep and free of fees, so a unit is worth a lamport
NAMES = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    '=HYPERLINK("x","y")',
    " \t@SUM(A1)",
    "＋1+1",
    "ok;-2+3",
    "\x1b[2J\u202e[bold]x[/]",
    "{{ title }} 月の猫",
]


def fill(t, side, lamports, units, name="", **more):
    return Fill(
        t, mint(0), "o", side, lamports, units, 7, "stop", "session", POOL, name=Untrusted(name), **more
    )


def write_run(lines, book=None, model=None, about=""):
    header = run_header(Rules(Strategy(), RunnerCaps()), "ollama", model, book=book, about=about)
    write_tape(Path("run.tape"), header, lines)


@pytest.fixture
def run(dexterm):
    """A real backtest of coins with hostile names. Gives the tape's lines."""
    Path("s.toml").write_text(STRATEGY + "[caps]\nmax_positions = 8\n")
    coins = [coin(number, number % 2, name) for number, name in enumerate([*NAMES, "No room"])]
    write_market(Path("m.tape"), coins)
    dexterm(*["autotrade", "run", "s.toml", "--paper", "--engine=rules", "--market=m.tape", "--out=run.tape"])
    return [json.loads(line) for line in Path("run.tape").read_text().splitlines()[1:]]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        self.texts.append(text)


def sheet(path, **dialect):
    return list(csv.reader(Path(path).read_text(encoding="utf-8-sig").splitlines(), **dialect))


def test_the_figures_and_the_csv_add_up_to_the_tapes_own(dexterm, run):
    report = dexterm("report", "run.tape", "--json", "--csv", "t.csv").json
    [book] = [line for line in run if line["kind"] == "book"]
    fees = sum(line["fee_lamports"] for line in run if line["kind"] == "fill")
    assert (report["equity_lamports"], report["fee_lamports"]) == (book["equity_lamports"], fees)
    assert (report["won"], report["lost"]) == (4, 4)
    assert report["refusals"][0]["count"] == sum(line["kind"] == "refusal" for line in run)
    headings, *rows = sheet("t.csv")
    profit = sum(Decimal(row[headings.index("profit_sol")]) for row in rows)
    assert profit * SOL == book["equity_lamports"] - 10 * SOL
    facts = [cell for row in rows for cell in row[headings.index("worst_pct") + 1 :]]
    assert max(len(cell.partition(".")[2]) for cell in facts) == 4


def test_names_stay_text_in_the_terminal_the_page_and_the_csv(dexterm, run):
    shown = dexterm("report", "run.tape", "--html", "r.html", "--csv", "t.csv").out
    assert "[bold]x[/]" in shown
    assert not set(shown) & {"\x1b", "\u202e"}
    page = Page("r.html")
    assert {NAMES[0], NAMES[1], NAMES[-1]} <= set(page.texts)
    assert "svg" in page.tags
    assert not page.tags & {"script", "img", "link"}
    assert not page.attributes & {"src", "href", "onerror"}
    names = [row[3] for row in sheet("t.csv")[1:]]
    assert names[2:6] == ["'" + NAMES[2], "'@SUM(A1)", "'+1+1", "ok;'-2+3"]
    assert not [cell for row in sheet("t.csv", delimiter=";") for cell in row if cell[0] in "=+-@"]


def test_the_rest_of_a_strangers_tape_stays_text_too(dexterm):
    write_run([Refusal(1, mint(0), "gate", NAMES[0])], model=f"</title>{NAMES[0]}", about=NAMES[1])
    dexterm("report", "run.tape", "--html", "r.html")
    assert not Page("r.html").tags & {"script", "img"}


def test_a_tape_that_opens_with_a_position_reports_only_its_own_part(dexterm):
    book = Book(10 * SOL, realised_lamports=5 * SOL, fee_lamports=999)
    book.apply(fill(1, "buy", SOL, 2 * SOL, "Carried"))
    write_run([fill(5_000, "sell", 3 * SOL, 2 * SOL, profit_lamports=2 * SOL)], book)
    report = dexterm("report", "run.tape", "--json").json
    assert (report["realised_lamports"], report["fee_lamports"]) == (2 * SOL, 7)
    assert report["profit_lamports"] == pytest.approx(SOL, rel=1e-4)  # it opened worth 2 SOL
    [trade] = report["trades"]
    assert (trade["name"], trade["carried"], trade["profit_lamports"]) == ("Carried", True, 2 * SOL)
    shown = " ".join(dexterm("report", "run.tape").out.split())
    assert "+1.0000 SOL · +2.0000 realised, -1.0000 unrealised" in shown


def test_failures_are_not_listed_as_the_models_choice(dexterm):
    write_run([Refusal(1, mint(0), "reply", "late_reply"), Refusal(2, mint(1), "decision", "skip")])
    shown = " ".join(dexterm("report", "run.tape").out.split())
    assert "late_reply no decision 1 skip model's choice 1" in shown


def test_a_cut_or_edited_tape_is_reported_with_a_warning(dexterm, run):
    text = Path("run.tape").read_text()
    Path("cut.tape").write_text(text[: text.index('"side":"sell"')])
    cut = dexterm("report", "cut.tape", "--json")
    assert (cut.json["open_positions"], cut.json["condition"]) == (8, "cut")
    assert "no closing seal" in cut.err
    Path("edited.tape").write_text(text.replace("No room", "No ROOM"))
    assert "was edited" in dexterm("report", "edited.tape", "--html", "r.html").err
    assert "was edited" in Path("r.html").read_text()
    assert "was edited" in dexterm("report", "edited.tape").out.partition("Equity")[0]


def test_an_empty_run_has_a_report_and_an_impossible_sale_an_error(dexterm):
    write_run([])
    assert dexterm("report", "run.tape", "--html", "r.html").code == 0
    assert "Nothing was traded." in Page("r.html").texts
    Path("run.tape").unlink()
    write_run([fill(1, "sell", SOL, SOL)])
    assert "no run could have made" in dexterm("report", "run.tape").err


def test_no_file_is_overwritten_and_a_market_is_refused(dexterm, run):
    before = Path("m.tape").read_bytes()
    assert dexterm("report", "run.tape", "--csv", "m.tape").code == 1
    assert Path("m.tape").read_bytes() == before
    assert "holds a market, not a run" in dexterm("report", "m.tape").err


def test_the_curve_ignores_a_straggler_from_a_finished_curve_as_the_core_does():
    curve = EquityCurve(Book(SOL))
    for line in fill(0, "buy", SOL, SOL), Migration(1, mint(0)), Trade(2, mint(0), SOL, POOL.tokens, "sell"):
        curve.add(line)
    assert curve.lamports == pytest.approx(SOL, rel=1e-4)


def test_a_long_curve_stays_small_and_keeps_its_extremes():
    dice, opening = Random(0), Book(SOL)
    curve, prices = EquityCurve(opening), [dice.uniform(0.9, 1.1) for _ in range(6_000)]
    prices[1_000], prices[1_500] = 2, 0.5
    curve.add(fill(0, "buy", SOL, SOL))
    for t, price in enumerate(prices):
        sol, tokens = round(POOL.sol * price**0.5), round(POOL.tokens / price**0.5)
        curve.add(Trade(t, mint(0), sol, tokens, "buy", fee_bps=0, creator_fee_bps=0))
    kept = [point.lamports for point in curve.points]
    assert len(kept) <= MAX_POINTS
    assert (max(kept), min(kept), kept[-1]) == pytest.approx((2 * SOL, SOL / 2, prices[-1] * SOL), rel=1e-4)
    assert curve.max_drawdown_pct == pytest.approx(75, rel=1e-4)
    assert max(point.drawdown_pct for point in curve.sampled(20)) == curve.max_drawdown_pct
    assert opening == Book(SOL)


def test_days_of_silence_take_up_little_of_a_chart():
    curve, minutes = EquityCurve(Book(SOL)), [*range(20), *range(5_000, 5_020)]
    curve.add(fill(0, "buy", SOL, SOL))
    for step, minute in enumerate(minutes):
        curve.add(Trade(minute * 60_000, mint(0), POOL.sol + step * 1_000 * SOL, POOL.tokens, "buy"))
    columns = curve.sampled(40)
    assert len({point.lamports for point in columns}) >= 38
    assert (columns[0].t, columns[-1].t) == (0, 5_019 * 60_000)
    assert curve.skipped_ms == 4_981 * 60_000 - 30_000
