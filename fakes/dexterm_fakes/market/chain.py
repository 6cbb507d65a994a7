"""Tape lines as a Solana node tells them: log notifications in the 2026 layouts."""

import json
from base64 import b64encode
from hashlib import sha256, sha512
from random import Random
from time import monotonic, time

from based58 import b58encode

from dexterm_fakes.market.curve import FIRST_SLOT, FOR_SALE, SLOT_MS, START_SOL, START_TOKENS, Line
from dexterm_fakes.market.ledger import PUMP, Coin, key, made_up
from dexterm_fakes.market.quirks import Quirks

SUBSCRIPTION = 7
NEVER_LANDED = "1" * 64
STALE_SLOTS = 5
TOKEN_PROGRAM = "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"
_BUDGET = "ComputeBudget111111111111111111111111111111"
_SYSTEM = "11111111111111111111111111111111"
_ROUTER = made_up("router")
_SOL_QUOTE = bytes(32)


def u64(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(8, "little") for number in numbers)


def _string(text: str) -> bytes:
    encoded = text.encode(errors="replace")
    return len(encoded).to_bytes(4, "little") + encoded


def tagged(name: str, *parts: bytes) -> bytes:
    return sha256(name.encode()).digest()[:8] + b"".join(parts)


def _data(event: bytes) -> str:
    return f"Program data: {b64encode(event).decode()}"


def reserves(coin: Coin) -> tuple[int, int, int, int]:
    return coin.sol, coin.tokens, coin.real_sol, max(0, coin.tokens - START_TOKENS + FOR_SALE)


def _create_event(coin: Coin) -> bytes:
    return tagged(
        "event:CreateEvent",
        *map(_string, (coin.name, coin.symbol, f"https://metadata.invalid/{coin.mint}")),
        *map(key, (coin.mint, coin.curve, coin.creator, coin.fee_taker)),
        u64(int(time()), START_TOKENS, START_SOL, FOR_SALE, coin.supply),
        key(TOKEN_PROGRAM),
        bytes([coin.mayhem, False]),
        _SOL_QUOTE,
        u64(START_SOL, 0),
        bytes([coin.holder_reward]),
    )


def _trade_event(coin: Coin, line: Line, inflation: int = 1) -> bytes:
    """Every trade on chain has a side and a wallet, so a bare quote becomes a stranger's trade of nothing."""
    rising = len(coin.marks) < 2 or coin.marks[-1].price_sol >= coin.marks[-2].price_sol
    side = line.get("side", "buy" if rising else "sell")
    lamports, rate, creator_rate = (
        line.get("lamports", 0),
        line.get("fee_bps", 95),
        line.get("creator_fee_bps", 30),
    )
    sol, *others = reserves(coin)
    return tagged(
        "event:TradeEvent",
        key(coin.mint),
        u64(lamports, line.get("units", 0)),
        bytes([side == "buy"]),
        key(line.get("wallet", _ROUTER)),
        u64(int(time()), sol * inflation, *others),
        key(_ROUTER),
        u64(rate, -(-lamports * rate // 10_000)),
        key(coin.fee_taker),
        u64(creator_rate, -(-lamports * creator_rate // 10_000)),
        bytes(33),  # volume tracking
        _string(side),
        bytes([coin.mayhem]),
        bytes(36),  # cashback, buyback, and no shareholders
        _SOL_QUOTE,
        u64(lamports, sol, coin.real_sol),
    )


def _call(program: str, depth: int, *inside: str, end: str = "success") -> list[str]:
    used = f"Program {program} consumed 34567 of 200000 compute units"
    return [f"Program {program} invoke [{depth}]", *inside, used, f"Program {program} {end}"]


def _pump(instruction: str, event: bytes, depth: int = 1) -> list[str]:
    transfers = [*_call(TOKEN_PROGRAM, depth + 1), *_call(_SYSTEM, depth + 1)]
    return _call(PUMP, depth, f"Program log: Instruction: {instruction}", *transfers, _data(event))


def is_streamed(line: Line) -> bool:
    return bool(line.get("launch")) or (line["kind"] in ("trade", "migration") and line.get("venue") != "dex")


class Chain:
    """`noise` is how many frames that must be ignored come with each trade."""

    def __init__(self, noise: int, quirks: Quirks) -> None:
        self._noise, self._quirks, self._random = noise, quirks, Random(0)
        self._sent = 0
        self._slot, self._began = FIRST_SLOT, monotonic()
        self._first_ms: int | None = None

    def advance(self, line: Line) -> None:
        """To the line's own slot, or else by its time or the time that has passed, whichever is more."""
        if self._first_ms is None:
            self._first_ms = line["t"]
        passed_ms = max(line["t"] - self._first_ms, int((monotonic() - self._began) * 1000))
        self._slot = line.get("slot", max(self._slot, FIRST_SLOT + passed_ms // SLOT_MS))

    def frames(self, coin: Coin, line: Line) -> list[str]:
        if not is_streamed(line):
            return []
        if line["kind"] == "listing":
            return [self._frame(_pump("CreateV2", _create_event(coin)))]
        if line["kind"] == "migration":
            parts = (key(coin.creator), key(coin.mint), key(coin.curve), u64(int(time())), _SOL_QUOTE)
            return [self._frame(_pump("Buy", tagged("event:CompleteEvent", *parts)))]
        instruction, event = line.get("side", "buy").title(), _trade_event(coin, line)
        routed = self._sent % 3 == 0
        logs = _call(_ROUTER, 1, *_pump(instruction, event, 2)) if routed else _pump(instruction, event)
        if self._random.random() < self._quirks.truncated_share:
            logs = [*logs[: logs.index(_data(event))], "Log truncated"]
        frames = [self._frame(logs)]
        if self._random.random() < self._quirks.stray_share:
            frames.append(self._stray(coin, line, frames[0]))
        if self._noise:
            decoy = _trade_event(coin, line, inflation=50)
            frames += [self._decoy(decoy) for _ in range(self._noise)]
        return frames

    def _stray(self, coin: Coin, line: Line, frame: str) -> str:
        """The frame again, or else its trade at 50 times the price, which never landed or is stale."""
        logs = _pump("Buy", _trade_event(coin, line, inflation=50))
        kind = self._random.choice(["repeated", "never landed", "stale"])
        if kind == "never landed":
            return self._frame(logs, signature=NEVER_LANDED)
        return self._frame(logs, slots_ago=STALE_SLOTS) if kind == "stale" else frame

    def _decoy(self, event: bytes) -> str:
        """A trade at 50 times the price, which either failed or was logged by another program."""
        if self._sent % 5:
            return self.failure(_pump("Buy", event))
        forgery = (f"Program log: Program {PUMP} invoke [2]", _data(event))
        return self._frame(_call(_ROUTER, 1, *_call(PUMP, 2), *forgery))

    def failure(self, before: list[str]) -> str:
        slipped = _call(PUMP, 1, "Program log: Instruction: Buy", end="failed: custom program error: 0x1772")
        return self._frame(before + slipped, {"InstructionError": [2, {"Custom": 6002}]})

    @property
    def context(self) -> dict[str, int]:
        return {"slot": self._slot}

    def _frame(self, logs: list[str], err: object = None, signature: str = "", slots_ago: int = 0) -> str:
        self._sent += 1
        signature = signature or b58encode(sha512(u64(self._sent)).digest()).decode()
        value = {"signature": signature, "err": err, "logs": _call(_BUDGET, 1) + logs}
        params = {
            "result": {"context": {"slot": self._slot - slots_ago}, "value": value},
            "subscription": SUBSCRIPTION,
        }
        return json.dumps({"jsonrpc": "2.0", "method": "logsNotification", "params": params})
