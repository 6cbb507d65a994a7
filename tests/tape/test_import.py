"""Files of trades as people really export them."""

import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dexterm.core.events import Listing, Trade
from dexterm.errors import DextermError
from dexterm.tape.format import Header, RunLine, decoder, encode
from dexterm.tape.importing.delimited import LINES_AT_ONCE
from dexterm.tape.market import open_market
from dexterm.tape.read import Tape
from dexterm.tape.write import write_tape
from tests.scripted import BUYER, A, B

T = 1_758_369_600_000  # 20 September 2025, noon UTC
CLEAN = f"time,mint,market_cap_sol,name\n{T},{A},1234.5,Otter\n{T + 1000},{B},33.7,Plum\n"


@pytest.fixture
def imported(dexterm, tmp_path):
    def read(text, *flags, name="trades.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        (tmp_path / "out.tape").unlink(missing_ok=True)
        outcome = dexterm("tape", "import", name, "--out", "out.tape", *flags)
        assert (tmp_path / "out.tape").exists() == (outcome.code == 0)
        return outcome.err if outcome.code else list(Tape(tmp_path / "out.tape"))

    return read


def test_a_market_cap_becomes_reserves_at_that_price(imported):
    otter, big, _, small = imported(CLEAN)
    assert (otter.name.raw, otter.launch, big.t, big.venue, small.venue) == (
        "Otter",
        False,
        T,
        "dex",
        "curve",
    )
    assert [trade.sol * 1e6 / trade.tokens for trade in (big, small)] == pytest.approx([1234.5, 33.7])
    assert small.sol * small.tokens == pytest.approx(30e9 * 1073e12)


@pytest.mark.parametrize("rows", [CLEAN.splitlines()[1:], CLEAN.splitlines()[:0:-1]])
def test_of_two_coins_as_busy_the_one_on_its_curve_shows_which_facts_a_file_gives(tmp_path, rows):
    (tmp_path / "trades.csv").write_text("\n".join(["time,mint,market_cap_sol,name", *rows, ""]))
    assert "curve_pct" in open_market(tmp_path / "trades.csv").account.facts


def test_lines_are_counted_through_a_cell_that_runs_from_one_batch_into_the_next(imported):
    plain = [f"{T + number},{A},33.7,Otter\n" for number in range(3 * LINES_AT_ONCE)]
    plain.insert(LINES_AT_ONCE - 1, f'{T},{B},33.7,"Plum\nJam"\n')
    error = imported("".join(["time,mint,market_cap_sol,name\n", *plain, f"{T},{B},33.7,Plum,Jam\n"]))
    assert f"line {3 * LINES_AT_ONCE + 4}, has 5 cells under 4 headings" in error


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace("1234.5", "1234,500").replace("33.7", "33,700"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace("1234.5", "1.234,5").replace("33.7", "33,7"),
        CLEAN.replace("1234.5", '"1,234.50"').replace("33.7", "33.7 SOL"),
        "My trades, September\n\n" + CLEAN.replace("Otter\n", "Otter\n,,,\n\n") + "Total,,1268.2,\n",
        CLEAN + CLEAN.splitlines()[0],
        CLEAN.replace("time,mint,market_cap_sol,name", "Block Time,Token Address,Market Cap (SOL),NAME"),
        "\n".join(CLEAN.splitlines()[place] for place in (0, 2, 1)),
        f'{{"time": {T}, "mint": "{A}", "marketCapSol": 1234.5, "name": "Otter"}}\n\n'
        + json.dumps(
            {"name": "Plum", "mint": B, "time": "2025-09-20T12:00:01Z", "marketCapSol": 33.7, "x": []}
        ),
        f"Date,Time,mint,mcap,name\n2025-09-20,12:00:00,{A},1234.5,Otter\n2025-09-20,12:00:01,{B},33.7,Plum",
    ],
    ids=range(12),
)
def test_a_file_as_people_save_it_gives_what_a_clean_one_does(imported, market_tape, text):
    assert imported(text) == list(Tape(market_tape(CLEAN)))


@pytest.mark.parametrize(
    "time",
    [
        *("1758369600", "1758369600.000", "1758369600000000", "1758369600000000000", "45920.5"),
        *(
            "2025-09-20 12:00:00",
            "2025-09-20T14:00:00+02:00",
            "2025-09-20 12:00:00.000 UTC",
            "2025/09/20 12:00",
        ),
        *("2025-09-20 14:00:00 UTC+2", "Sat Sep 20 2025 06:30:00 GMT-0530 (Somewhere Time)"),
        *("20/09/2025 12:00", "9/20/2025 12:00:00 PM", "20.09.2025 12:00", "20 Sep 2025 12:00"),
    ],
)
def test_every_spelling_of_a_time(imported, time):
    assert imported(f"time,mint,market_cap\n{time},{A},40")[1].t == T


def test_reserves_and_amounts_in_whole_units_or_base_units(imported):
    header = "time,mint,side,sol_amount,token_amount,wallet,sol_reserves,token_reserves\n"
    base = imported(
        f"{header}{T},{A},true,{2 * 10**9},{67_062_500 * 10**6},{BUYER},{32 * 10**9},{1_005_937_500 * 10**6}"
    )
    assert base == imported(f"{header}{T},{A},BUY,-2.0,67062500,{BUYER},32,1005937500")
    assert base == [
        Listing(T, A, launch=True),
        Trade(T, A, 32 * 10**9, 1_005_937_500 * 10**6, "buy", 2 * 10**9, 67_062_500 * 10**6, BUYER),
    ]


def test_prices_are_put_in_order_within_an_instant_too(imported):
    rows = [f"{T + 5},{A},50", f"{T},{A},42", f"{T},{A},41", f"{T},{A},43"]
    trades = imported("\n".join(["time,mint,market_cap", *rows]))[1:]
    assert [round(trade.pool.price * 1e6) for trade in trades] == [41, 42, 43, 50]


def test_other_columns_are_mapped_by_name(imported):
    odd = CLEAN.replace("time,mint", "when,which")
    assert "--column time=THEIRS" in imported(odd)
    assert imported(odd, "--column", "time=when", "--column", "mint=Which") == imported(CLEAN)
    assert 'no column for "nope"' in imported(CLEAN, "--column", "wallet=nope")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "is empty"),
        ('// saved today\n{"time": 1}', "has other text above its JSON"),
        (CLEAN.splitlines()[0], "holds no trades"),
        (CLEAN.replace("market_cap_sol", "market_cap_usd"), "A market cap is in SOL"),
        (CLEAN.replace(B, "0xdeadbeef"), 'line 3: mint "0xdeadbeef" is not a Solana address'),
        (f"time,mint,Market Cap\n{T},{A},5600", "look like dollars"),
        (CLEAN.replace("market_cap_sol", "Market Cap ($)"), "A column in dollars cannot be used"),
        (f"time,mint,mcap\n{T},{A},6700\n{T},{A},2000000000\n{T},{B},1500", "look like dollars"),
        (f"time,mint,mcap\n9/18/2025 6:10,{A},40\n9/18/2025 6:10,{A},45", "has lost its seconds"),
        (CLEAN.replace(B, ""), "line 3: mint"),
        (CLEAN.replace("33.7", "-3"), 'line 3: market_cap "-3" is not above zero'),
        (CLEAN.replace("33.7", "$33.7"), "line 3: market_cap"),
        (CLEAN.replace("33.7", "1e99"), "too large"),
        (CLEAN.replace("33.7", "33,7"), "line 3, has 5 cells"),
        (f'time,mint,market_cap\n{T},{A},"33,699"', "decimal comma or a thousands separator"),
        (CLEAN.replace(str(T), "01/02/2025 10:00"), "day first or month first"),
        (CLEAN.replace(str(T), "12:00:00"), "is not a whole date and time"),
        (CLEAN.replace(str(T), "1.75837E+12"), "is not a whole date and time"),
        (CLEAN.replace(str(T), "2025-09-20 12:00 XYZ"), "is not a whole date and time"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN + "x" * 2**21, "line 4, is over"),
        ('{"time": 1}\n' + "[" * 100_000, "line 2, is not a JSON object"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_bad_input_names_its_cause(imported, text, told):
    assert told in imported(text)


def test_an_endless_line_is_refused(imported):
    assert "line 1, is over" in imported(gzip.compress(b"0" * 2**20), name="long.csv.gz")


def test_an_existing_file_is_never_overwritten(dexterm, tmp_path):
    (tmp_path / "trades.csv").write_text(CLEAN)
    assert dexterm("tape", "import", "trades.csv", "--out", "trades.csv").code == 1
    assert (tmp_path / "trades.csv").read_text() == CLEAN


CELLS = st.sampled_from(
    [str(T), A, "40", "0", "1e-30", "9" * 30, "1,5", ".", '"', "", "buy", "1/2/3"]
) | st.text(max_size=6)


@pytest.mark.slow
@given(st.lists(st.tuples(st.integers(0, 7), CELLS), max_size=3))
def test_any_cells_give_an_error_or_events_that_a_tape_can_hold(tmp_path_factory, changes):
    row = [str(T), A, "40", "buy", "1", "35", "", "95"]
    for place, cell in changes:
        row[place] = cell
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_text(
        "time,mint,market_cap,side,sol_amount,sol_reserves,token_reserves,fee_bps\n" + ",".join(row)
    )
    with suppress(DextermError):
        events = list(open_market(path).events())
        assert [decoder(RunLine).decode(encode(event)) for event in events] == events


@pytest.mark.parametrize(
    ("name", "strategy", "trades"),
    [
        ("pump_trades_exact_2025-09.csv.gz", "scalp", 2_501),
        pytest.param("no_reserves_2025-10-20.db", "momentum", 1_292 - 1, marks=pytest.mark.slow),
        pytest.param("pump_trades_2025-02.csv.gz", "momentum", 3_192, marks=pytest.mark.slow),
        pytest.param("market_caps_2025-09-08.csv.gz", "momentum", 173_335 - 694, marks=pytest.mark.slow),
    ],
)
def test_the_real_files_need_no_flags_and_hold_candidates(dexterm, real_data, name, strategy, trades):
    flags = (
        "--paper",
        "--engine",
        "rules",
        "--market",
        real_data / "trades" / name,
        "--out",
        "run.tape",
        "--json",
    )
    summary = dexterm("autotrade", "run", strategy, *flags).json
    assert summary["trades"] == trades and summary["buys"] >= 3
    assert dexterm("replay", "run.tape").code == 0


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("market_cap_sol", ["400", "500", "100"]),
        ("sol_reserves,token_reserves", ["110,292636363", "90,195000000", "42,418000000"]),
    ],
)
def test_a_coin_that_has_graduated_never_goes_back_to_its_curve(imported, heading, values):
    rows = [f"{T + 1000 * second},{A},{value}" for second, value in enumerate(values)]
    _, *trades = imported("\n".join([f"time,mint,{heading}", *reversed(rows)]))
    assert [trade.venue for trade in trades] == ["curve", "dex", "dex"]
    assert trades[2].pool.depth == pytest.approx(trades[1].pool.depth, rel=0.01)


@pytest.mark.parametrize(
    ("after_ms", "later", "venue"),
    [(1_000, ",,380", "dex"), (60_000, "58,303000000,", "dex"), (200, "114.9,280156658,", "curve")],
    ids=["a market cap", "a pool's reserves", "a trade that was stamped late"],
)
def test_a_coin_that_falls_as_soon_as_its_curve_sells_out_has_left_it(imported, after_ms, later, venue):
    rows = [f"{T},{A},110,292636363,", f"{T + 1_000},{A},115.005,279900000,"]
    rows.append(f"{T + 1_000 + after_ms},{A},{later}")
    _, *trades = imported("\n".join(["time,mint,sol_reserves,token_reserves,market_cap_sol", *rows]))
    assert [trade.venue for trade in trades] == ["curve", "curve", venue]


def test_a_huge_name_is_cut_so_that_the_tape_can_be_read(imported):
    row = {"time": T, "mint": A, "market_cap_sol": 50, "name": "猫" * 400_000}
    listing, _ = imported(json.dumps(row, ensure_ascii=False))
    assert listing.name.raw == "猫" * 1_000


def test_an_import_that_is_interrupted_leaves_no_half_market(tmp_path):
    def interrupted():
        yield Listing(T, A)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_tape(tmp_path / "half.tape", Header(holds="market"), interrupted())
    assert not (tmp_path / "half.tape").exists()


@pytest.mark.parametrize("later", ["Plum", 'Plum"'])
def test_a_stray_quote_in_a_name_does_not_swallow_the_trades_below(imported, later):
    assert "line 2, opens a quote" in imported(CLEAN.replace("Otter", '"Otter').replace("Plum", later))


def test_a_quoted_name_may_have_several_lines(imported):
    otter, *others = imported(CLEAN.replace("Otter", f'"Otter, CA:\n{B}"'))
    assert (otter.name.raw, len(others)) == (f"Otter, CA:\n{B}", 3)
