"""Which of a file's columns is which."""

import re
from collections.abc import Sequence

from dexterm.errors import UsageError

# Ours, then the names that others use for it, best first. Case, spaces and punctuation do not count.
NAMES = {
    "time": "time_ms timestamp_ms block_time block_timestamp block_unix_time timestamp unix_time datetime "
    "date_time time_utc datetime_utc human_time ts t created_at date_utc date",
    "mint": "token_address token_mint mint_address token_mint_address contract_address ca token coin address",
    "sol_reserves": "virtual_sol_reserves virtual_sol v_sol_in_bonding_curve sol_reserve reserves_sol",
    "token_reserves": "virtual_token_reserves virtual_tokens v_tokens_in_bonding_curve token_reserve",
    "market_cap": "market_cap_sol market_cap_in_sol mcap_sol mc_sol mcap",
    "side": "is_buy tx_type trade_side direction trade_type type action",
    "sol_amount": "amount_in_sol amount_sol lamports sol",
    "token_amount": "amount_in_token amount_token amount_tokens tokens",
    "wallet": "wallet_address trader trader_public_key user maker signer owner",
    "creator": "creator_address creator_wallet dev deployer",
    "name": "token_name coin_name",
    "symbol": "token_symbol ticker",
    "fee_bps": "fee_basis_points",
    "creator_fee_bps": "creator_fee_basis_points",
}


def squeezed(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


_KNOWN = {ours: [squeezed(name) for name in (ours, *theirs.split())] for ours, theirs in NAMES.items()}


def locate(headings: Sequence[str], given: dict[str, str]) -> dict[str, int]:
    """The position of each column of ours that the headings have."""
    if unknown := given.keys() - NAMES.keys():
        raise UsageError(f'dexterm has no column "{min(unknown)}".', f"Its columns are: {', '.join(NAMES)}")
    places = {name: place for place, name in reversed(list(enumerate(map(squeezed, headings))))}
    chosen = {ours: places[squeezed(theirs)] for ours, theirs in given.items() if squeezed(theirs) in places}
    free = {name: place for name, place in places.items() if place not in chosen.values()}
    for ours, names in _KNOWN.items():
        if ours not in given and (name := next((name for name in names if name in free), None)):
            chosen[ours] = free[name]
    # Spreadsheets often keep the date and the time of day apart.
    if "date" in free and chosen.get("time", free["date"]) != free["date"]:
        chosen["date"] = free["date"]
    return chosen


def missing(found: dict[str, int], given: dict[str, str]) -> list[str]:
    lacks = [ours for ours in dict.fromkeys(["time", "mint", *given]) if ours not in found]
    if "market_cap" not in found and not {"sol_reserves", "token_reserves"} <= found.keys():
        lacks.append("market_cap")
    return lacks
