"""Which of a file's columns is which."""

import re
from collections.abc import Sequence
from pathlib import Path

from dexterm.core.firewall import Untrusted
from dexterm.errors import DextermError, UsageError

# Ours, then the names that others use for it, best first. Case, spaces and punctuation do not count.
NAMES = {
    "time": "time_ms timestamp_ms block_time block_timestamp block_unix_time timestamp unix_time datetime "
    "date_time time_utc datetime_utc human_time ts t created_at received_at date_utc date",
    "mint": "token_address token_mint mint_address token_mint_address contract_address ca token coin address",
    "sol_reserves": "virtual_sol_reserves virtual_sol v_sol_in_bonding_curve sol_reserve reserves_sol",
    "token_reserves": "virtual_token_reserves virtual_tokens v_tokens_in_bonding_curve token_reserve",
    "market_cap": "market_cap_sol market_cap_in_sol mcap_sol mc_sol market_cap_lamports mcap",
    "side": "is_buy tx_type trade_side direction trade_type type action",
    "sol_amount": "amount_in_sol amount_sol lamports sol",
    "token_amount": "amount_in_token amount_token amount_tokens tokens",
    "wallet": "wallet_address trader trader_public_key user maker signer owner",
    "creator": "creator_address creator_wallet dev deployer",
    "name": "token_name coin_name",
    "symbol": "token_symbol ticker",
    "fee_bps": "fee_basis_points",
    "creator_fee_bps": "creator_fee_basis_points",
    "signature": "transaction_signature tx_signature sig tx_hash tx_id",
    "slot": "block_slot block_num block_number",
    "real_sol_reserves": "real_sol",
    "initial_buy": "",
    "pool": "",
    "mayhem": "is_mayhem_mode mayhem_mode is_mayhem",
    "description": "token_description",
    "website": "",
    "twitter": "",
    "telegram": "",
}
ADDRESSES = ("mint", "wallet", "creator")
PRICES = ("market_cap", "sol_reserves", "token_reserves")
_MONEY = {"market_cap", "sol_amount", "sol_reserves", "real_sol_reserves"}
_DOLLARS = re.compile(r"[$€£](?!sol)|usd|dollar", re.IGNORECASE)


def squeezed(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


_KNOWN = {ours: [squeezed(name) for name in (ours, *theirs.split())] for ours, theirs in NAMES.items()}


def locate(headings: Sequence[str], given: dict[str, str]) -> dict[str, int]:
    """The position of each column of ours that the headings have."""
    if unknown := given.keys() - NAMES.keys():
        raise UsageError(f'dexterm has no column "{min(unknown)}".', f"Its columns are: {', '.join(NAMES)}")
    # Of two headings that squeeze alike the first counts, but one in dollars comes last.
    ranked = sorted(enumerate(headings), key=lambda each: bool(_DOLLARS.search(each[1])))
    places = {squeezed(heading): place for place, heading in reversed(ranked)}
    chosen = {ours: places[squeezed(theirs)] for ours, theirs in given.items() if squeezed(theirs) in places}
    free = {name: place for name, place in places.items() if place not in chosen.values()}
    for ours, names in _KNOWN.items():
        if ours not in given and (name := next((name for name in names if name in free), None)):
            chosen[ours] = free[name]
    for ours in _MONEY & chosen.keys():
        if _DOLLARS.search(headings[chosen[ours]]):
            del chosen[ours]
    # Spreadsheets often keep the date and the time of day apart.
    if "date" in free and chosen.get("time", free["date"]) != free["date"]:
        chosen["date"] = free["date"]
    return chosen


def missing(found: dict[str, int], given: dict[str, str]) -> list[str]:
    lacks = [ours for ours in dict.fromkeys(["time", "mint", *given]) if ours not in found]
    prices = ({"market_cap"}, {"sol_reserves", "token_reserves"}, {"side", "sol_amount", "token_amount"})
    if "market_cap" not in lacks and not any(needed <= found.keys() for needed in prices):
        lacks.append("market_cap")
    return lacks


def lacking(path: Path, headings: Sequence[str], given: dict[str, str]) -> DextermError:
    lacks = missing(locate(headings, given), given)
    wanted = " or ".join(f'"{given[ours]}"' if ours in given else ours for ours in lacks)
    cause = f"{path} has no column for {wanted}."
    if "market_cap" in lacks:
        cause += (
            " A market cap is in SOL; sol_reserves with token_reserves would do instead,"
            " or side with sol_amount and token_amount."
        )
    if _MONEY.intersection(lacks) and any(map(_DOLLARS.search, headings)):
        cause += " A column in dollars cannot be used: convert it to SOL first."
    has = Untrusted(", ".join(headings)).shown(400) or "none"
    return DextermError(f"{cause} Its columns: {has}.", f"Say which it is:  --column {lacks[0]}=THEIRS")


def require(path: Path, headings: Sequence[str], given: dict[str, str]) -> dict[str, int]:
    found = locate(headings, given)
    if missing(found, given):
        raise lacking(path, headings, given)
    return found
