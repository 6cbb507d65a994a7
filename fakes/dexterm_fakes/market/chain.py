"""Tape lines as a Solana node tells them: log notifications and curve accounts, in the 2026 layouts."""

import json
from base64 import b64encode
from hashlib import sha256, sha512
from time import time

from based58 import b58encode

from dexterm_fakes.market.ledger import PUMP, Coin, key, made_up
from dexterm_fakes.market.simulator import FOR_SALE, START_SOL, START_TOKENS, Line

SUBSCRIPTION = 7
TOKEN_PROGRAM = "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"
_BUDGET = "ComputeBudget111111111111111111111111111111"
_SYSTEM = "11111111111111111111111111111111"
_ROUTER = made_up("router")
_SOL_QUOTE = bytes(32)


def _u64(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(8, "little") for number in numbers)


def _string(text: str) -> bytes:
    encoded = text.encode(errors="replace")
    return len(encoded).to_bytes(4, "little") + encoded


def _tagged(name: str, *parts: bytes) -> str:
    return b64encode(sha256(name.encode()).digest()[:8] + b"".join(parts)).decode()


def _reserves(coin: Coin) -> tuple[int, int, int, int]:
    return coin.sol, coin.tokens, coin.real_sol, max(0, coin.tokens - START_TOKENS + FOR_SALE)


def _create_event(coin: Coin) -> str:
    return _tagged(
        "event:CreateEvent",
        *map(_string, (coin.name, coin.symbol, f"https://metadata.invalid/{coin.mint}")),
        *map(key, (coin.mint, coin.curve, coin.creator, coin.creator)),
        _u64(int(time()), START_TOKENS, START_SOL, FOR_SALE, coin.supply),
        key(TOKEN_PROGRAM),
        bytes(2),  # neither mayhem nor cashback
        _SOL_QUOTE,
        _u64(START_SOL),
    )


def _trade_event(coin: Coin, line: Line, inflation: int = 1) -> str:
    """Every trade on chain has a side and a wallet, so a bare quote becomes a stranger's trade of nothing."""
    rising = len(coin.marks) < 2 or coin.marks[-1].price_sol >= coin.marks[-2].price_sol
    side = line.get("side", "buy" if rising else "sell")
    lamports, rate, creator_rate = (
        line.get("lamports", 0),
        line.get("fee_bps", 95),
        line.get("creator_fee_bps", 30),
    )
    sol, *others = _reserves(coin)
    return _tagged(
        "event:TradeEvent",
        key(coin.mint),
        _u64(lamports, line.get("units", 0)),
        bytes([side == "buy"]),
        key(line.get("wallet", _ROUTER)),
        _u64(int(time()), sol * inflation, *others),
        key(_ROUTER),
        _u64(rate, -(-lamports * rate // 10_000)),
        key(coin.creator),
        _u64(creator_rate, -(-lamports * creator_rate // 10_000)),
        bytes(33),  # volume tracking
        _string(side),
        bytes(37),  # mayhem, cashback, buyback, and no shareholders
        _SOL_QUOTE,
        _u64(lamports, sol, coin.real_sol),
    )


def _call(program: str, depth: int, *inside: str, end: str = "success") -> list[str]:
    used = f"Program {program} consumed 34567 of 200000 compute units"
    return [f"Program {program} invoke [{depth}]", *inside, used, f"Program {program} {end}"]


def _pump(instruction: str, event: str, depth: int = 1) -> list[str]:
    transfers = [*_call(TOKEN_PROGRAM, depth + 1), *_call(_SYSTEM, depth + 1)]
    return _call(
        PUMP, depth, f"Program log: Instruction: {instruction}", *transfers, f"Program data: {event}"
    )


def is_streamed(line: Line) -> bool:
    return bool(line.get("launch")) or (line["kind"] in ("trade", "migration") and line.get("venue") != "dex")


class Chain:
    """`noise` is how many frames that must be ignored come with each trade."""

    def __init__(self, noise: int) -> None:
        self._noise = noise
        self._sent = 0

    def frames(self, coin: Coin, line: Line) -> list[str]:
        if not is_streamed(line):
            return []
        if line["kind"] == "listing":
            return [self._frame(_pump("CreateV2", _create_event(coin)))]
        if line["kind"] == "migration":
            parts = (key(coin.creator), key(coin.mint), key(coin.curve), _u64(int(time())), _SOL_QUOTE)
            return [self._frame(_pump("Buy", _tagged("event:CompleteEvent", *parts)))]
        instruction, event = line.get("side", "buy").title(), _trade_event(coin, line)
        routed = self._sent % 3 == 0
        logs = _call(_ROUTER, 1, *_pump(instruction, event, 2)) if routed else _pump(instruction, event)
        decoy = _trade_event(coin, line, inflation=50) if self._noise else ""
        return [self._frame(logs), *(self._decoy(decoy) for _ in range(self._noise))]

    def _decoy(self, event: str) -> str:
        """A trade at 50 times the price, which either failed or was logged by another program."""
        if self._sent % 5:
            return self.failure(_pump("Buy", event))
        forgery = (f"Program log: Program {PUMP} invoke [2]", f"Program data: {event}")
        return self._frame(_call(_ROUTER, 1, *_call(PUMP, 2), *forgery))

    def failure(self, before: list[str]) -> str:
        slipped = _call(PUMP, 1, "Program log: Instruction: Buy", end="failed: custom program error: 0x1772")
        return self._frame(before + slipped, {"InstructionError": [2, {"Custom": 6002}]})

    @property
    def context(self) -> dict[str, int]:
        return {"slot": 400_000_000 + self._sent // 80}

    def _frame(self, logs: list[str], err: object = None) -> str:
        self._sent += 1
        signature = b58encode(sha512(_u64(self._sent)).digest()).decode()
        value = {"signature": signature, "err": err, "logs": _call(_BUDGET, 1) + logs}
        params = {"result": {"context": self.context, "value": value}, "subscription": SUBSCRIPTION}
        return json.dumps({"jsonrpc": "2.0", "method": "logsNotification", "params": params})


def account(coin: Coin) -> dict[str, object]:
    sol, tokens, real_sol, real_tokens = (0, 0, 0, 0) if coin.complete else _reserves(coin)
    figures = _u64(tokens, sol, real_tokens, real_sol, coin.supply)
    data = _tagged("account:BondingCurve", figures, bytes([coin.complete]), key(coin.creator), bytes(70))
    return {"data": [data, "base64"], "executable": False, "lamports": real_sol, "owner": PUMP, "space": 151}
