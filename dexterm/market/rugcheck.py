"""RugCheck's answers: who can change a coin, who holds it, and what it flags."""

from msgspec import Struct

from dexterm.core.firewall import Untrusted
from dexterm.market.fields import address, amount, at, rows, text, whole, word
from dexterm.market.pump import curve_address

MAX_ROWS = 20


class Risk(Struct, frozen=True):
    name: Untrusted
    value: Untrusted
    description: Untrusted
    level: str  # `warn` or `danger`
    score: int | None


class Holder(Struct, frozen=True):
    wallet: str
    pct: float
    insider: bool


class Report(Struct, frozen=True):
    """`score` is 0 to 100, and higher is riskier. Pools and the curve are not counted as holders."""

    name: Untrusted
    symbol: Untrusted
    description: Untrusted
    creator: str | None
    mint_authority: bool | None  # whether it is still live
    freeze_authority: bool | None
    holders: int | None
    top_holders: tuple[Holder, ...]
    creator_pct: float | None
    lp_locked_pct: float | None
    transfer_fee_pct: float | None
    rugged: bool | None
    score: int | None
    risks: tuple[Risk, ...]

    @property
    def authorities(self) -> int | None:
        if self.mint_authority is None or self.freeze_authority is None:
            return None
        return self.mint_authority + self.freeze_authority

    @property
    def top10_pct(self) -> float | None:
        return sum(holder.pct for holder in self.top_holders[:10]) if self.top_holders else None


def read_report(answer: object) -> Report:
    """A full report, or a summary, which leaves most of it unknown."""
    if not isinstance(answer, dict) or "risks" not in answer:
        raise ValueError("not a report")
    token, creator, rugged = answer.get("token"), address(answer.get("creator")), answer.get("rugged")
    supply, balance = amount(at(token, "supply")), amount(answer.get("creatorBalance"))
    return Report(
        name=text(at(answer, "tokenMeta", "name")),
        symbol=text(at(answer, "tokenMeta", "symbol")),
        description=text(at(answer, "fileMeta", "description")),
        creator=creator,
        mint_authority=_is_live(token, "mintAuthority"),
        freeze_authority=_is_live(token, "freezeAuthority"),
        holders=whole(answer.get("totalHolders")) or None,  # it says 0 where it has not counted
        top_holders=_top_holders(answer),
        creator_pct=amount(balance * 100 / supply) if creator and supply and balance is not None else None,
        lp_locked_pct=amount(answer.get("lpLockedPct", _deepest_lp(answer))),
        transfer_fee_pct=amount(at(answer, "transferFee", "pct")),
        rugged=rugged if isinstance(rugged, bool) else None,
        score=whole(answer.get("score_normalised")),
        risks=tuple(_risk(row) for row in rows(answer["risks"])[:MAX_ROWS]),
    )


def _is_live(token: object, authority: str) -> bool | None:
    return bool(token[authority]) if isinstance(token, dict) and authority in token else None


def _deepest_lp(answer: object) -> object:
    pools = [at(market, "lp") for market in rows(at(answer, "markets"))]
    return at(max(pools, key=lambda pool: amount(at(pool, "quoteUSD")) or 0, default=None), "lpLockedPct")


def _risk(row: object) -> Risk:
    words = (text(at(row, "name")), text(at(row, "value")), text(at(row, "description")))
    return Risk(*words, word(at(row, "level")), whole(at(row, "score")))


def _top_holders(answer: object) -> tuple[Holder, ...]:
    pools = {
        address(at(market, key))
        for market in rows(at(answer, "markets"))
        for key in ("pubkey", "liquidityA", "liquidityB")
    }
    if mint := address(at(answer, "mint")):
        pools.add(curve_address(mint))

    def is_pool(account: str | None) -> bool:
        return account is not None and (
            account in pools or at(answer, "knownAccounts", account, "type") == "AMM"
        )

    holders = []
    for row in rows(at(answer, "topHolders"))[:MAX_ROWS]:
        wallet, pct = address(at(row, "owner")), amount(at(row, "pct"))
        if wallet is None or pct is None:
            return ()  # a sum without this row would look safer than the coin is
        if not (is_pool(wallet) or is_pool(address(at(row, "address")))):
            holders.append(Holder(wallet, pct, at(row, "insider") is True))
    return tuple(sorted(holders, key=lambda holder: -holder.pct))
