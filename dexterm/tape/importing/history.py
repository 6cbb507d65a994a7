"""One coin's rows as its history: no repeats, in order, with exact reserves, and with its holes marked."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from operator import attrgetter, gt, itemgetter
from typing import Any

from msgspec import structs

from dexterm.core.chain import REMEMBERED, ROUNDING_UNITS, hole_before, is_first
from dexterm.core.events import Hole, Listing, MarketEvent, Migration, Side, Trade
from dexterm.core.pool import CURVE_CREATOR_FEE_BPS, CURVE_FEE_BPS, CURVE_START_TOKENS
from dexterm.tape.account import Account
from dexterm.tape.importing.order import USELESS_SLACK, Link, fits, in_order
from dexterm.tape.importing.pools import CURVE_CONSTANT, GRADUATED_CONSTANT, POOLS
from dexterm.tape.importing.quotes import swept
from dexterm.tape.importing.scratch import Row

INSTANTS_AT_ONCE = 50_000  # so that memory does not grow with the longest coin

# Each coin's rows together. An instant's come oldest first if their file is in order, which saves mending.
ROWS = f"""SELECT mint, t, slot, kind, place, signature, blur, sol, tokens, lamports, units, wallet,
    if(graduated, 'dex', 'curve'), coalesce(fee_bps, {CURVE_FEE_BPS}),
    coalesce(creator_fee_bps, {CURVE_CREATOR_FEE_BPS}), real_sol
FROM {POOLS} ORDER BY mint, t, slot, if(backwards, -place, place)"""


class History:
    def __init__(self, listing: Listing, account: Account) -> None:
        self._listing, self._account = listing, account
        self._created_ms: int | None = None
        self._created_slot: int | None = None
        self._migrated_ms: int | None = None
        self._last: Link | None = None
        self._latest: dict[str, Trade] = {}  # of the rows that prove no order

    def events(self, rows: Iterator[Row]) -> Iterator[MarketEvent]:
        head = list(islice(rows, INSTANTS_AT_ONCE))
        if len(head) == INSTANTS_AT_ONCE or not _need_no_mending(head):
            return self._mended(chain(head, rows))
        trades = [
            Trade(t, mint, sol, tokens, side, paid, units, wallet, venue, fee, cut, real, slot=slot)
            for mint, t, slot, side, _, _, _, sol, tokens, paid, units, wallet, venue, fee, cut, real in head
        ]
        places = [row[4] for row, trade in zip(head, trades, strict=True) if trade.side]
        quotes = []
        if len(places) < len(trades):  # as after a coin has left its curve
            quotes = [(row[4], trade) for row, trade in zip(head, trades, strict=True) if not trade.side]
            trades = [trade for trade in trades if trade.side]
        trades = self._merged(trades, places, quotes)
        return chain([self._listed(trades[0])], trades)

    def _mended(self, rows: Iterable[Row]) -> Iterator[MarketEvent]:
        listed, tokens = False, None
        for trade in self._trades(rows):
            if not listed:
                listed, listing = True, self._listed(trade)
                tokens = CURVE_START_TOKENS if listing.launch else None
                yield listing
            if self._migrated_ms is not None and trade.t > self._migrated_ms:
                yield Migration(self._migrated_ms, trade.mint)
                self._migrated_ms = None
            hole: Hole | None = hole_before(trade, tokens)
            if hole:
                yield hole
            yield trade
            if trade.side:
                tokens = trade.tokens
        if not listed and self._created_ms is not None:
            yield structs.replace(self._listing, t=self._created_ms, launch=True)
        if self._migrated_ms is not None:
            yield Migration(self._migrated_ms, self._listing.mint)

    def _listed(self, first: Trade) -> Listing:
        if self._created_ms is not None and self._created_ms <= first.t:
            return structs.replace(self._listing, t=self._created_ms, launch=True, slot=self._created_slot)
        # A creator buys as it launches. Anyone else's first buy may have come slots later.
        launch, creator = is_first(first), self._listing.creator
        slot = first.slot if launch and creator and first.wallet == creator else None
        return structs.replace(self._listing, t=first.t, launch=launch, slot=slot)

    def _trades(self, rows: Iterable[Row]) -> Iterator[Trade]:
        instants = (self._links(each) for _, each in groupby(rows, itemgetter(1, 2)))
        while stretch := list(islice(instants, INSTANTS_AT_ONCE)):
            loose = [each for instant in stretch for each in instant if not isinstance(each, Link)]
            linked = [[each for each in instant if isinstance(each, Link)] for instant in stretch]
            links = list(in_order(self._without_repeats(linked), self._last))
            links = list(self._with_proved_repeats(links))
            yield from self._merged(self._timed(links), [link.place for link in links], loose)

    def _merged(self, chained: list[Trade], places: list[int], loose: list[tuple[int, Trade]]) -> list[Trade]:
        """Trades in their proved order, from those `places` in the file, with the rows that prove none."""
        self._account.reordered += _steps_back(places) + _steps_back([place for place, _ in loose])
        return sorted([*chained, *swept((trade for _, trade in loose), self._latest)], key=attrgetter("t"))

    def _links(self, rows: Iterable[Row]) -> list[Link | tuple[int, Trade]]:
        """An instant's rows. One that does not tell where its trade began comes with just its place."""
        found: list[Link | tuple[int, Trade]] = []
        for mint, t, slot, kind, place, signature, blur, sol, tokens, lamports, units, *rest in rows:
            if kind == "migrate":
                self._migrated_ms = self._migrated_ms or t
                continue
            if kind == "create":
                self._created_ms, self._created_slot = self._created_ms or t, self._created_slot or slot
                if units == 0 or not tokens:
                    continue
            wallet, venue, fee, creator_fee, real_sol = rest
            if not (sol and tokens):  # dust, whose amounts tell no price: it can only follow its neighbours
                constant = CURVE_CONSTANT if venue == "curve" else GRADUATED_CONSTANT
                sol, tokens, blur = constant // CURVE_START_TOKENS, CURVE_START_TOKENS, 1
            side: Side | None = "buy" if kind == "create" else kind
            detail = (side, lamports, units, wallet, venue, fee, creator_fee, real_sol)
            trade = Trade(t, mint, sol, tokens, *detail, slot=slot)
            slack = ROUNDING_UNITS + int(tokens * min(blur or 0, 1))
            if side and units is not None:
                before = tokens + units if side == "buy" else tokens - units
                found.append(Link(trade, before, tokens, slack, place, signature))
            elif side and lamports is not None and lamports < sol:
                before = sol * tokens // (sol - lamports if side == "buy" else sol + lamports)
                found.append(Link(trade, before, tokens, slack + tokens // 10**6, place, signature))
            else:
                found.append((place, trade))
        return found

    def _rank(self, link: Link) -> tuple[Any, ...]:
        """An order that owes nothing to the file's. A launch's first buyer is its creator."""
        trade = link.trade
        who = (
            trade.wallet != self._listing.creator,
            not link.signature,
            link.signature or "",
            trade.wallet or "",
        )
        rates = (trade.fee_bps, trade.creator_fee_bps)
        return (link.slack, *who, link.before, link.after, trade.sol, trade.lamports or 0, *rates)

    def _without_repeats(self, instants: list[list[Link]]) -> list[list[Link]]:
        """A repeat has the same trade and reserves, and the same signature or, if one lacks it, time."""
        seen: dict[tuple[Any, ...], list[Link]] = {}
        kept = []
        for instant in instants:
            fresh = []
            for link in sorted(instant, key=self._rank) if len(instant) > 1 else instant:
                trade = link.trade
                what = (trade.side, trade.wallet, trade.lamports if trade.units is None else trade.units)
                alike = seen.setdefault((link.signature or trade.t, *what), [])
                if twin := next((each for each in alike[-REMEMBERED:] if _repeats(link, each)), None):
                    twin.repeated = True
                    self._account.repeats += 1
                    continue
                alike.append(link)
                if link.signature:
                    seen.setdefault((trade.t, *what), []).append(link)
                fresh.append(link)
            if fresh:
                kept.append(fresh)
        return kept

    def _with_proved_repeats(self, links: list[Link]) -> Iterator[Link]:
        """A wallet can buy, sell and buy the same again in one second. Its reserves then need both rows."""
        spare = {
            (link.trade.t, link.before, link.after): link
            for link in links
            if link.repeated and not link.signature
        }
        for last, link in zip([None, *links], links, strict=False):
            if last and spare and (again := spare.pop((last.trade.t, last.after, link.before), None)):
                self._account.repeats -= 1
                yield again
            yield link

    def _timed(self, links: list[Link]) -> list[Trade]:
        """A trade that the reserves put first had happened by the earlier time, so it takes that time."""
        settled = [link for run in _runs(links, self._last) for link in _settled(*run)]
        self._account.unpriced += len(links) - len(settled)
        self._last = settled[-1] if settled else self._last
        times = sorted(link.trade.t for link in settled)
        return [
            link.trade if link.trade.t == t else structs.replace(link.trade, t=t)
            for link, t in zip(settled, times, strict=True)
        ]


def _steps_back(places: list[int]) -> int:
    return sum(map(gt, places, places[1:]))


def _need_no_mending(rows: list[Row]) -> bool:
    """Whether they chain exactly from the launch as they stand, and in no other order, as most coins' do."""
    stands, seen, quotes = CURVE_START_TOKENS, set[tuple[object, ...]](), 0
    for _, t, _, side, _, signature, blur, sol, tokens, _, units, _, _, _, _, _ in rows:
        if side is None and sol and tokens:
            quotes += 1
            continue
        if blur or not units or side not in ("buy", "sell"):
            return False
        if tokens != (stands - units if side == "buy" else stands + units):
            return False
        seen.add((t, stands))
        seen.add((signature or t, stands, side))
        stands = tokens
    return len(seen) == 2 * (len(rows) - quotes)


def _repeats(link: Link, other: Link) -> bool:
    if link.trade.units is not None and link.trade.units > ROUNDING_UNITS:
        return fits(other.before, other.slack, link)
    return link.after == other.after


def _opening(links: list[Link]) -> tuple[int, int]:
    """A coin's first reserve, and its slack. Dust fits anywhere, so it is no sign of a launch."""
    moved = 0
    for link in links:
        if link.slack <= USELESS_SLACK:
            from_launch = fits(CURVE_START_TOKENS + moved, 0, link)
            return (CURVE_START_TOKENS, 0) if from_launch else (link.before - moved, link.slack)
        moved += link.after - link.before
    return CURVE_START_TOKENS, CURVE_START_TOKENS


def _runs(links: list[Link], last: Link | None) -> Iterator[tuple[list[Link], int, int]]:
    """Links that chain as far as their digits show, with the best known first reserve, and its slack."""
    run: list[Link] = []
    start, slack = (last.after, 0) if last else _opening(links)
    moved = 0
    for link in links:
        if link.slack == ROUNDING_UNITS or link.trade.units is None or not fits(start + moved, slack, link):
            if run:
                yield run, start, slack
            run, start, slack, moved = [], link.before, link.slack, 0
        elif link.slack < slack:
            start, slack = link.before - moved, link.slack
        run.append(link)
        moved += link.after - link.before
    if run:
        yield run, start, slack


def _settled(run: list[Link], tokens: int, slack: int) -> Iterator[Link]:
    """Reserves that were worked out are set from the sizes, which are exact, so that they chain exactly."""
    if slack > USELESS_SLACK:
        return
    for link in run:
        before, tokens = tokens, tokens + link.after - link.before
        if tokens == link.after:
            yield link
        elif tokens > 0:
            sol = max(1, link.trade.sol * link.after // tokens)
            trade = structs.replace(link.trade, sol=sol, tokens=tokens)
            yield structs.replace(link, trade=trade, before=before, after=tokens)
