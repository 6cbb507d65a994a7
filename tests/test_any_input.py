"""Whatever a parser is given, it gives a sound result or a clear error. A failure names its seed."""

import gzip
import json
import sqlite3
from contextlib import closing
from itertools import pairwise

import duckdb
import httpx
import pytest

from dexterm.core.events import MAX_AMOUNT, MAX_TIME_MS
from dexterm.core.strategy import Strategy
from dexterm.engines.confidence import probability
from dexterm.engines.engine import Done, EngineError
from dexterm.engines.host import Fixes
from dexterm.engines.openai_host import OpenAIHost
from dexterm.engines.thinking import Sieve, Written
from dexterm.engines.written_calls import has_written_call
from dexterm.errors import DextermError
from dexterm.home.strategies.overrides import _keys, with_flags
from dexterm.home.strategies.wallets import read_wallets
from dexterm.market import pumpswap, quotes
from dexterm.measure.labels import read_labels
from dexterm.measure.sweep.space import Space, shown
from dexterm.tape.format import RunLine, decoder, encode
from dexterm.tape.market import open_market
from dexterm.tape.settings import written
from dexterm.tape.time_range import TimeRange
from tests.fuzzing import JUNK, damaged, joined, spoiled, tries
from tests.market.test_vaults import pool
from tests.scripted import NOON, A, B
from tests.tape.test_history import trades_of


def fits_a_tape(event):
    return decoder(RunLine).decode(encode(event)) == event


def test_a_list_of_wallets(tmp_path):
    path = tmp_path / "wallets"
    whole = [
        f"{A}\n{B} # mine\n",
        f'label;wallet\n"a\nb";{A}\nc;{B}\n',
        json.dumps([{"wallet": A}, {B: "b"}]),
    ]
    for chance, attempt in tries(300, DextermError):
        path.write_bytes(damaged(chance, chance.choice(whole).encode()))
        with attempt:
            wallets = read_wallets(path)
            assert wallets and Strategy(wallets={"follow": wallets})


def test_a_file_of_labels(tmp_path):
    path = tmp_path / "labels.csv"
    whole = b'Mine\nname,symbol,Is it an animal?\nOtter,OTR,yes\n"Tax, due",TAX,no\nBee,,1\nLamp,,0\n'
    for chance, attempt in tries(300, DextermError):
        path.write_bytes(damaged(chance, whole))
        with attempt:
            for labels in read_labels(path, []).values():
                assert {label.yes for label in labels} == {True, False}


FULL = Strategy(adds=[{"gain_pct": 20, "buy_pct": 50}], questions=[{"ask": "Is it an animal?"}])
KEYS = list(_keys(FULL.model_dump(mode="json")))
VALUES = (
    *("0", "1", "20", "-5", "0.5", "1e400", "1e-400", "1e30", "nan", "inf", "9" * 30, "none", "off", "true"),
    *("[]", "{}", "[[1]]", "[{}]", '""', "2026-01-01", "12:00:00", "~nobody", "\0", "\udc80", "é" * 300, A),
    *(",", "..", ".", "[", '"', " "),
)


def flags(chance):
    keys = (
        chance.choice(KEYS) + chance.choice(["", "", "", ".0", ".x"]) for _ in range(chance.randint(1, 2))
    )
    return {key: joined(chance, VALUES, most=chance.choice([1, 1, 3])) for key in keys}


def test_a_value_that_is_set():
    for chance, attempt in tries(1_500, DextermError, OSError):
        with attempt:
            strategy = with_flags(FULL, [f"{key}={text}" for key, text in flags(chance).items()])
            header = json.dumps(written(strategy), allow_nan=False, ensure_ascii=False).encode()
            assert Strategy(**json.loads(header)) == strategy


def test_a_list_or_range_that_is_swept():
    ends = ("0", "1", "5", "-5", "0.001", "50", "99.5", "9" * 18)
    for chance, attempt in tries(400, DextermError, OSError):
        given = flags(chance)
        if chance.random() < 0.4:
            given[chance.choice(KEYS)] = f"{chance.choice(ends)}..{chance.choice(ends)}"
        with attempt:
            space = Space(FULL, given, None)
            assert space.tries and all(shown(setting.values) for setting in space.edges)


def test_a_vast_range_over_a_key_whose_part_is_swept_is_refused_without_being_listed():
    with pytest.raises(DextermError, match="Both adds and a part of it"):
        Space(FULL, {"adds": f"0..{'9' * 18}", "adds.0.gain_pct": "5,10"}, None)


def test_the_ends_of_a_time_range():
    parts = ("+", "-", "5", "90", "9" * 400, "٣", "²", ".", ":", "m", "d", " ", "T", "Z", "+23:59", "12:30")
    parts += ("2026-01-02", "0001-01-01", "9999-12-31", str(NOON), "\0", "\udc80")
    for chance, attempt in tries(3_000, DextermError):
        ends = [chance.choice([None, joined(chance, parts, most=3)]) for _ in range(2)]
        with attempt:
            since_ms, until_ms = TimeRange(*ends).bounds_ms(NOON)
            assert NOON <= since_ms < until_ms <= MAX_TIME_MS + 1


def test_the_accounts_of_a_pumpswap_pool():
    for chance, attempt in tries(1_500):
        amounts = [chance.choice([0, 1, 10**12, 2**63, 2**64 - 1]) for _ in range(3)]
        account = pool(virtual=chance.choice([0, 0, -(2**127), 2**127 - 1]))
        mint = bytes(36) + amounts[0].to_bytes(8, "little") + bytes([chance.choice([0, 6, 255])])
        with attempt:
            found, supply = pumpswap.read_pool(damaged(chance, account)), pumpswap.read_mint(mint)
            assert pumpswap.read_balance(chance.randbytes(chance.randrange(72))) is None
            if found:
                quote = quotes.from_chain(found, supply, *amounts[1:], NOON)
                # No pool has that much SOL, and the feed drops a line that says so.
                assert max(quote.sol, quote.real_sol) > MAX_AMOUNT or fits_a_tape(quote)


async def test_a_stream_from_an_openai_server():
    odds = {"token": "yes", "logprob": -0.1, "top_logprobs": [{"token": "no", "logprob": -2}]}
    call = {"index": 0, "id": "1", "function": {"name": "look", "arguments": "{}"}}
    delta = {"content": "yes", "reasoning": "", "tool_calls": [call]}
    chunk = {
        "choices": [{"delta": delta, "logprobs": {"content": [odds]}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "cost": 0},
    }
    async with OpenAIHost("http://server.invalid", "The server", Fixes("")) as host:
        for chance, attempt in tries(500, EngineError):
            body = f"data: {json.dumps(spoiled(chance, chunk))}\n\ndata: [DONE]\n\n".encode()
            body = damaged(chance, body) if chance.random() < 0.3 else body
            answer = httpx.Response(200, stream=httpx.ByteStream(body))
            host._http._transport = httpx.MockTransport(lambda _, answer=answer: answer)
            with attempt:
                *_, done = [piece async for piece in Sieve().sift(host.reply({"model": "any"}))]
                assert isinstance(done, Done) and 0 <= (probability(done.odds, "yes", "no") or 0) <= 1


MARKUP = ("<think>", "</think>", "[THINK]", "[/THINK]", "<|channel>thought", "<channel|>", "<", "\n", " ")
MARKUP += ("yes", "{", '"', "}", "<tool_call>", '"name": "look"', "look(", ")", "`")


async def test_a_reply_with_any_thoughts_and_written_calls():
    async def pieces(text, cuts):
        for start, end in pairwise([0, *cuts, len(text)]):
            yield Written(text[start:end])
        yield Done("")

    for chance, attempt in tries(2_000):
        text, expected = joined(chance, MARKUP, most=8), [chance.random() < 0.5 for _ in range(2)]
        cuts = sorted(chance.choices(range(len(text) + 1), k=3))
        with attempt:
            sieve = Sieve(may_start_inside=expected[0], wants_json=expected[1])
            *_, done = [piece async for piece in sieve.sift(pieces(text, cuts))]
            assert text.endswith(done.text)
            assert has_written_call(text, ["look", "("]) >= has_written_call(text)


def as_csv(path, rows):
    lines = [rows[0], *(row.values() for row in rows)]
    path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines), errors="replace")


def as_gzip(path, rows):
    as_csv(path, rows)
    path.write_bytes(gzip.compress(path.read_bytes(), mtime=0))


def as_json(path, rows):
    path.write_text(json.dumps(rows))


def as_json_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def as_sqlite(path, rows):
    cells = [[ascii(cell).strip("'") for cell in row.values()] for row in rows]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE trades ({','.join(rows[0])})")
        database.executemany(f"INSERT INTO trades VALUES ({','.join('?' * len(rows[0]))})", cells)


def as_parquet(path, rows):
    as_csv(text := path.with_name("text"), rows)
    table = f"FROM read_csv('{text}', all_varchar = true, header = true, sep = ',', ignore_errors = true)"
    with closing(duckdb.connect()) as database:
        database.execute(f"COPY ({table}) TO '{path}' (FORMAT parquet)")


@pytest.mark.parametrize("save", [as_csv, as_gzip, as_json, as_json_lines, as_sqlite, as_parquet])
@pytest.mark.parametrize("count", [2, pytest.param(40, marks=pytest.mark.slow)])
def test_a_file_of_trades_in_each_form(tmp_path, save, count):
    cells = [cell for cell in JUNK if not (save is as_parquet and isinstance(cell, str | list | dict))]
    for chance, attempt in tries(count, DextermError, salt=save.__name__):
        rows = [row | {"slot": 7, "name": "Otter", "fee_bps": 95} for row in trades_of(A, chance, count=5)]
        chance.choice(rows)[chance.choice(list(rows[0]))] = chance.choice(cells)
        save(path := tmp_path / f"trades{chance.random()}{'.gz' if save is as_gzip else ''}", rows)
        if chance.random() < 0.4:
            path.write_bytes(damaged(chance, path.read_bytes()))
        with attempt:
            assert all(map(fits_a_tape, open_market(path).events()))
