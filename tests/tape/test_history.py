"""A coin's reserves prove its history, however its rows are sorted, paged or overlapped."""

import csv
import gzip
import json
import os
import signal
import sqlite3
from contextlib import closing
from math import ceil
from random import Random
from threading import Timer

import duckdb
import pytest

from dexterm import backtest
from dexterm.core.events import Hole, Listing, Migration, Trade
from dexterm.errors import DextermError
from dexterm.tape.importing.scratch import Scratch
from dexterm.tape.market import open_market
from tests.scripted import BUYER, CREATOR, A, B

T = 1_758_369_600
START_SOL, START_TOKENS = 30 * 10**9, 1_073 * 10**12
WALLETS = [letter * 40 for letter in "GHJKL"]


def trades_of(mint, random, count=30, per_second=6):
    """Buys and whole sales on an exact curve. A sale straight after its buy brings the pool back."""
    sol, tokens, held, rows = START_SOL, START_TOKENS, {}, []
    for number in range(count):
        wallet = random.choice(WALLETS) if number else CREATOR
        if selling := wallet in held:
            units = held.pop(wallet)
            paid = units * sol // (tokens + units)
            sol, tokens = sol - paid, tokens + units
        else:
            units = held[wallet] = random.randrange(10**12, 3 * 10**13)
            paid = units * sol // (tokens - units) + 1
            sol, tokens = sol + paid, tokens - units
        what = {"side": "sell" if selling else "buy", "sol_amount": paid, "token_amount": units}
        pool = {"sol_reserves": sol, "token_reserves": tokens}
        rows.append({"time": T + number // per_second, "mint": mint, "wallet": wallet, **what, **pool})
    return rows


def without(rows, *columns):
    return [{key: value for key, value in row.items() if key not in columns} for row in rows]


def save(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture
def read(tmp_path):
    return lambda rows: list(open_market(save(tmp_path / "trades.csv", rows)).events())


def only(kind, events):
    return [event for event in events if type(event) is kind]


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 40))]
)
def test_shuffling_duplicating_and_paging_change_no_coins_history(tmp_path, read, seed):
    random = Random(seed)
    whole = [letter * 44 for letter in "MNPQRSTU"]
    rows = [row for mint in whole for row in trades_of(mint, random, per_second=random.randint(1, 12))]
    rows += [row for mint in (A, B) for row in trades_of(mint, random) if random.random() > 0.15]
    if seed % 2:
        rows = [row | {"signature": f"sig{number}"} for number, row in enumerate(rows)]
    clean = read(rows)
    assert len(only(Trade, clean)) == len(rows)
    assert {hole.mint for hole in only(Hole, clean)} in ({A}, {B}, {A, B})

    mixed = rows + random.choices(rows, k=100)
    random.shuffle(mixed)
    (tmp_path / "pages").mkdir()
    for start in range(0, len(mixed), 150):
        save(tmp_path / "pages" / f"{random.random()}.csv", mixed[start : start + 200])
    assert list(open_market(tmp_path / "pages").events()) == clean


def test_a_newest_first_file_is_played_forwards(tmp_path):
    rows = trades_of(A, Random(5), 9, 3)
    market = open_market(save(tmp_path / "t.csv", rows[::-1] + rows[:1]))
    assert [trade.tokens for trade in only(Trade, market.events())] == [row["token_reserves"] for row in rows]
    assert (market.account.reordered, market.account.repeats, market.account.holes) == (8, 1, 0)


@pytest.mark.parametrize("more", [{}, {"wallet": BUYER}], ids=["prices alone", "with wallets"])
def test_bare_prices_of_one_instant_are_one_move_however_they_are_sorted(read, more):
    caps = [(0, 40), (0, 41), (0, 42), (1, 43), (1, 39), (1, 36), (2, 35), (2, 50), (3, 50)]
    rows = [{"time": T + second, "mint": A, "market_cap_sol": cap, **more} for second, cap in caps]
    for saved in (rows, Random(1).sample(rows * 2, 2 * len(rows))):
        assert [round(trade.pool.price * 1e6) for trade in read(saved)[1:]] == [cap for _, cap in caps]


def amounts_alone(count=60):
    rows = trades_of(A, Random(7), count, 1)
    return without(rows, "sol_reserves", "token_reserves"), [row["token_reserves"] for row in rows]


@pytest.mark.parametrize("fee", [0.01, 0.0125])
def test_fees_are_taken_out_of_amounts_that_price_the_trades(tmp_path, fee):
    rows, reserves = amounts_alone()
    for row in rows:
        row["sol_amount"] += ceil(row["sol_amount"] * fee) * (1 if row["side"] == "buy" else -1)
    market = open_market(save(tmp_path / "t.csv", rows))
    assert [trade.tokens for trade in only(Trade, market.events())] == reserves
    assert (market.account.fees_taken_out, market.account.holes) == (60, 0)


def test_amounts_in_dollars_are_refused_whatever_their_heading(read):
    rows, _ = amounts_alone()
    with pytest.raises(DextermError, match=r"about 1[45]\d times too large.*dollars"):
        read([row | {"sol_amount": row["sol_amount"] * 150 / 1e9} for row in rows])


def test_a_few_of_a_coins_trades_are_taken_neither_for_dollars_nor_for_fees(read):
    rows, reserves = amounts_alone(200)
    rows = [row | {"time": T + 9 * number} for number, row in enumerate(rows)]
    assert [trade.tokens for trade in only(Trade, read(rows[::3]))] == pytest.approx(reserves[::3], rel=1e-6)


def test_round_trips_in_one_instant_leave_no_hole_where_reserves_are_worked_out(read):
    rows = [row for letter in "MNPQ" for row in trades_of(letter * 44, Random(letter), 90, 9)]
    events = read(without(rows, "sol_reserves", "token_reserves"))
    assert (len(only(Trade, events)), only(Hole, events)) == (360, [])


def test_a_table_in_one_json_object_names_the_way_to_save_it(tmp_path):
    (tmp_path / "t.json").write_text(json.dumps({"time": {"0": T}, "mint": {"0": A}, "mcap": {"0": 40}}))
    with pytest.raises(DextermError, match="a whole table in one JSON object"):
        open_market(tmp_path / "t.json")


def test_a_trade_that_was_stamped_late_takes_its_place(read):
    rows = trades_of(A, Random(1), 6, 1)
    clean = read(rows)
    rows[2]["time"], rows[3]["time"] = rows[3]["time"], rows[2]["time"]
    assert read(rows) == clean


def test_a_trade_made_twice_in_a_second_is_no_duplicate(read):
    buy = trades_of(A, Random(1), 1)[0]
    sale = buy | {"side": "sell", "sol_reserves": START_SOL + 1, "token_reserves": START_TOKENS}
    rows = [buy, sale, buy, trades_of(A, Random(1), 2, 1)[1]]
    assert [getattr(event, "side", None) for event in read(rows)] == [None, "buy", "sell", "buy", "buy"]


def test_a_missing_trade_is_a_hole_of_its_size(read):
    rows = trades_of(A, Random(2), 8, 1)
    lost = rows.pop(4)
    assert only(Hole, read(rows)) == [Hole((T + 5) * 1000, A, lost["side"], lost["token_amount"])]


@pytest.mark.parametrize("caps", [False, True], ids=["amounts", "rounded market caps"])
def test_reserves_follow_from_amounts(read, caps):
    rows = trades_of(A, Random(3), 12, 2)
    bare = without(rows, "sol_reserves", "token_reserves")
    if caps:
        for row, full in zip(bare, rows, strict=True):
            row["market_cap_sol"] = round(full["sol_reserves"] * 1e6 / full["token_reserves"], 3)
    listing, *trades = read(bare[::-1])
    assert listing.launch
    assert [trade.tokens for trade in trades] == [row["token_reserves"] for row in rows]
    assert [trade.sol for trade in trades] == pytest.approx([row["sol_reserves"] for row in rows], rel=1e-6)


def test_every_kind_of_file_gives_the_same_market(tmp_path, read):
    odd = 'it\'s "odd"; --'
    rows = [row | {odd: 1, "slot": 7 + row["time"] - T} for row in trades_of(A, Random(4), 8)]
    clean = read(rows)
    assert only(Trade, clean)[-1].slot == 8
    array, lines, parquet, database = (tmp_path / f"[{n}] it's *" for n in ("a", "l", "p", "d"))
    array.write_text(json.dumps(rows, indent=2))
    lines = lines.with_suffix(".gz")
    lines.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    with duckdb.connect() as engine:
        table = engine.read_csv(str(tmp_path / "trades.csv"))
        table.select("* REPLACE (to_timestamp(time) AS time)").write_parquet(str(tmp_path / "t.parquet"))
    (tmp_path / "t.parquet").rename(parquet)
    with closing(sqlite3.connect(database)) as lite, lite:
        names = ", ".join('"' + name.replace('"', '""') + '"' for name in rows[0])
        lite.execute("CREATE TABLE notes (text)")
        lite.execute(f'CREATE TABLE "my ""swaps""" ({names})')
        marks = ", ".join("?" * len(rows[0]))
        lite.executemany(f'INSERT INTO "my ""swaps""" VALUES ({marks})', [list(row.values()) for row in rows])
    for path in (array, lines, parquet, database):
        assert list(open_market(path).events()) == clean, path


def test_pumpportals_frames(tmp_path):
    pool = {"vSolInBondingCurve": 32.0, "vTokensInBondingCurve": 1_005_937_500, "pool": "pump"}
    create = {
        "txType": "create",
        "traderPublicKey": CREATOR,
        "initialBuy": 67_062_500.0,
        "solAmount": 2,
        **pool,
    }
    about = {"name": "Otter \ud83d", "description": "Naps.", "twitter": "x.com/otter", "is_mayhem_mode": True}
    frames = [
        {"message": "Successfully subscribed to token creation events."},
        {"createdAt": T, "mint": A, **create, **about},
        {"createdAt": T, "mint": B, **create, "initialBuy": 0, "traderPublicKey": BUYER},
        {"createdAt": T, "mint": WALLETS[0], **create, "pool": "bonk"},
        {"createdAt": T + 9, "mint": A, "txType": "migrate", "pool": "pump-amm"},
    ]
    (tmp_path / "frames.jsonl").write_text("\n".join(map(json.dumps, frames)))
    otter, buy, unbought, migration = open_market(tmp_path / "frames.jsonl").events()
    assert (otter.creator, otter.launch, otter.mayhem, otter.name.raw) == (CREATOR, True, True, "Otter ?")
    assert [text.raw for text in (otter.description, *otter.links)] == ["Naps.", "x.com/otter"]
    assert buy == Trade(
        T * 1000, A, 32 * 10**9, 1_005_937_500 * 10**6, "buy", 2 * 10**9, 670_625 * 10**8, CREATOR
    )
    assert unbought == Listing(T * 1000, B, creator=BUYER, launch=True)
    assert migration == Migration((T + 9) * 1000, A)


def test_a_curve_that_keeps_to_no_constant_is_mayhem(read):
    rows = [row | {"time": 1_790_000_000} for mint in (A, B) for row in trades_of(mint, Random(1), 3)]
    rows[-1]["sol_reserves"] *= 2
    assert [listing.mayhem for listing in only(Listing, read(rows))] == [False, True]


@pytest.mark.parametrize(
    ("last", "cut"), [("token_reserves", 3), ("token_reserves", 20), ("sol_reserves", 2)]
)
def test_a_file_cut_in_its_last_line_is_refused(tmp_path, last, cut):
    rows = trades_of(A, Random(1), 4)
    path = save(
        tmp_path / "t.csv",
        [row | {last: full[last]} for row, full in zip(without(rows, last), rows, strict=True)],
    )
    path.write_bytes(path.read_bytes().rstrip()[:-cut])
    with pytest.raises(DextermError, match=r"line 5.*cut short"):
        open_market(path)


def test_an_edited_tape_is_no_market_and_a_cut_one_says_so(dexterm, tmp_path):
    save(tmp_path / "t.csv", trades_of(A, Random(1), 9))
    told = dexterm("tape", "import", "t.csv", "t.csv", "--out", "m.tape", "--json").json
    assert (told["trades"], told["repeats"], told["from_launch"], told["gaps"]) == (9, 9, 1, 0)
    assert "holders" in told["facts"] and "creator_sells" in told["unknown_facts"]
    assert (open_market(tmp_path / "m.tape").trades, open_market(tmp_path / "m.tape").coins) == (9, 1)
    lines = (tmp_path / "m.tape").read_text().splitlines(keepends=True)
    (tmp_path / "edited.tape").write_text("".join(lines[:3] + lines[5:]))
    (tmp_path / "cut.tape").write_text("".join(lines[:5]))
    assert "was edited" in dexterm("tape", "import", "edited.tape", "--out", "e.tape").err
    assert "cut short" in dexterm("tape", "import", "cut.tape", "--out", "c.tape").err
    assert "cut short" in open_market(tmp_path / "c.tape").about
    with pytest.warns(UserWarning, match="cut.tape is cut short"):
        backtest("momentum", tmp_path / "cut.tape", engine="rules")


def test_a_simulated_table_and_its_frames_are_one_market(tmp_path, read):
    rows = [row | {"signature": f"sig{number}"} for number, row in enumerate(trades_of(A, Random(1)))]
    frames = [
        {
            "createdAt": row["time"],
            "signature": row["signature"],
            "mint": A,
            "txType": row["side"],
            "traderPublicKey": row["wallet"],
            "solAmount": row["sol_amount"] / 10**9,
            "tokenAmount": row["token_amount"] / 10**6,
            "vSolInBondingCurve": row["sol_reserves"] / 10**9,
            "vTokensInBondingCurve": row["token_reserves"] / 10**6,
        }
        for row in rows
    ]
    (tmp_path / "frames.jsonl").write_text("\n".join(map(json.dumps, frames)))
    both = open_market([save(tmp_path / "table.csv", rows), tmp_path / "frames.jsonl"])
    assert list(both.events()) == read(rows)
    assert (both.account.trades, both.account.repeats, both.account.from_launch) == (30, 30, 1)


def test_the_february_table_and_its_frames_are_one_market(real_data):
    table, frames = (
        real_data / "trades/pump_trades_2025-02.csv.gz",
        real_data / "pumpportal/frames_2025-02.jsonl.gz",
    )
    account = open_market([table, frames]).account
    assert (account.trades, account.repeats, account.from_launch) == (3_192, 3_192, 166)


@pytest.mark.parametrize(
    "name",
    ["pump_trades_exact_2025-09.csv.gz", "pump_trades_2025-02.csv.gz", "market_caps_2025-09-08.csv.gz"],
)
@pytest.mark.slow
def test_a_real_file_gives_the_same_market_when_shuffled(real_data, read, name):
    with gzip.open(real_data / "trades" / name, "rt", newline="") as file:
        rows = list(csv.DictReader(file))
    assert read(Random(1).sample(rows + rows[::3], len(rows + rows[::3]))) == read(rows)


@pytest.mark.parametrize("files_bytes", [0, 10**9], ids=["one thread", "two threads"])
def test_ctrl_c_in_a_query_is_an_interruption(files_bytes):
    with closing(Scratch(files_bytes)) as scratch, pytest.raises(KeyboardInterrupt):
        Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        scratch.run("SELECT sum(hash(range)) FROM range(1000000000000)")


def test_the_database_reaches_no_other_file_and_fetches_no_extension(tmp_path):
    with closing(Scratch()) as scratch:
        with pytest.raises(duckdb.PermissionException):
            scratch.run("FROM read_csv(?)", str(save(tmp_path / "t.csv", [{"a": 1}])))
        settings = (f"current_setting('auto{verb}_known_extensions')" for verb in ("install", "load"))
        assert scratch.one(f"SELECT {', '.join(settings)}") == (False, False)
    assert not scratch.staged.parent.exists()


def test_a_backtest_takes_several_files(dexterm, tmp_path):
    rows = trades_of(A, Random(1), 9)
    save(tmp_path / "[a].csv", rows[:6])
    save(tmp_path / "b.csv", rows[4:])
    files = ("--market", "[a].csv", "--market", "b.csv")
    done = dexterm("autotrade", "run", *files, "momentum", "--paper", "--engine", "rules", "--json")
    assert done.json["trades"] == 9


def test_a_coin_that_needs_no_mending_comes_out_as_if_it_were_mended(tmp_path, monkeypatch):
    rows = trades_of(A, Random(5), per_second=1)
    blank = dict.fromkeys(rows[0], "") | {"mint": A, "token_reserves": 2 * 10**14}
    quotes = [
        blank | {"time": T + second, "sol_reserves": sol * 10**9}
        for second, sol in ((41, 99), (29, 86), (40, 95), (40, 90))
    ]
    path = save(tmp_path / "graduate.csv", rows + quotes)
    with monkeypatch.context() as patch:
        patch.delattr("dexterm.tape.importing.history.History._mended")
        quick = open_market(path)
    monkeypatch.setattr("dexterm.tape.importing.history._need_no_mending", lambda rows: False)
    mended = open_market(path)
    assert (list(quick.events()), quick.account) == (list(mended.events()), mended.account)
    assert [trade.sol // 10**9 for trade in list(quick.events())[-4:]] == [86, 90, 95, 99]
