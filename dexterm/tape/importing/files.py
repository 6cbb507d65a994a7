"""Any number of files of trades as one market."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from operator import attrgetter, itemgetter
from pathlib import Path
from statistics import median

from msgspec import json, structs

from dexterm.core.events import Hole, Listing, MarketEvent, Trade
from dexterm.core.facts import ALL_FACTS
from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.core.pool import CURVE_SUPPLY
from dexterm.tape.account import Account, facts_told
from dexterm.tape.importing import history, rows
from dexterm.tape.importing.amounts import settle_amounts
from dexterm.tape.importing.pools import POOLS, find_graduates, mayhem_mints
from dexterm.tape.importing.quotes import drop_repeats, swept
from dexterm.tape.importing.scratch import Scratch
from dexterm.tape.importing.sources import read_cells
from dexterm.tape.lines import decoder, encode

SAMPLED_EVENTS = 6  # of a coin, to see which facts they give
SAMPLED_COINS = 10_000
_DETAILS = ("kind", "lamports", "units", "wallet", "fee_bps", "creator_fee_bps", "real_sol", "slot")
_encode_fields = json.Encoder().encode
# A coin's number is far quicker to sort and to fetch than its mint.
_COINS = """CREATE TABLE coins AS
SELECT row_number() OVER (ORDER BY mint) - 1 AS coin, mint, min(t) AS first_ms FROM rows GROUP BY mint"""
_QUOTES = f"SELECT t, coin, sol, tokens, graduated FROM {POOLS} JOIN coins USING (mint) {{}} ORDER BY t, coin"
# Of those that tie, one that is still on its curve gives the most facts.
_BUSIEST = """SELECT mint FROM (FROM rows LIMIT 10000) LEFT JOIN graduates USING (mint)
GROUP BY mint ORDER BY count(*) DESC, count(left_ms), mint LIMIT 1"""


class Files:
    """Reads and checks them all at once. Their events then come from a database that lives as long."""

    def __init__(self, paths: Sequence[Path], given: dict[str, str]) -> None:
        self.account = Account()
        self._scratch = Scratch(sum(path.stat().st_size for path in paths))
        self._known: set[str] = set()
        self._listings: list[Listing] | None = None  # kept only for a market of bare prices
        self._mints: list[str] = []  # of that market, by each coin's number
        try:
            self._load(paths, given)
        except BaseException:
            self._scratch.close()
            raise

    def _load(self, paths: Sequence[Path], given: dict[str, str]) -> None:
        scratch, account = self._scratch, self.account
        scratch.run(rows.TABLES)
        ordered: list[bool] = []
        count = 0
        for cells in chain.from_iterable(read_cells(scratch, path, given) for path in paths):
            cells.drop_furniture()
            account.other_launchpads += rows.drop_other_launchpads(cells)
            scratch.make_room(count := count + cells.select("count(*)")[0])
            ordered.append(rows.add_rows(cells, len(ordered)))
        rows.define_rows(scratch)
        account.repeats = drop_repeats(scratch)
        account.fees_taken_out = settle_amounts(scratch)
        find_graduates(scratch)
        if scratch.has_rows(" OR ".join(f"{detail} IS NOT NULL" for detail in _DETAILS)):
            self._chain(self._labels())
        else:
            self._list_quotes(self._labels(), ordered=ordered == [True])
        account.facts = [fact for fact in ALL_FACTS if fact in self._known]
        account.unknown_facts = [fact for fact in ALL_FACTS if fact not in self._known]

    def _labels(self) -> dict[str, Listing]:
        """Who each coin is. It was that from the start, whichever of its rows says so."""
        labels = {mint: Listing(0, mint, mayhem=True) for mint in mayhem_mints(self._scratch)}
        for mint, group in groupby(self._scratch.stream("FROM labels ORDER BY ALL"), itemgetter(0)):
            _, _, creator, mayhem, *texts = (
                next(filter(None, cells), None) for cells in zip(*group, strict=True)
            )
            name, symbol, description = (Untrusted(text) if text else NO_TEXT for text in texts[:3])
            labels[mint] = Listing(
                0,
                mint,
                name,
                symbol,
                creator,
                mayhem=bool(mayhem) or mint in labels,
                description=description,
                links=tuple(Untrusted(link) for link in texts[3:] if link),
            )
        self.account.mayhem = sum(listing.mayhem for listing in labels.values())
        return labels

    def _list_quotes(self, labels: dict[str, Listing], *, ordered: bool) -> None:
        """Bare prices prove nothing, so they need no pass of their own."""
        scratch, account = self._scratch, self.account
        scratch.run(_COINS)
        firsts = scratch.stream("SELECT first_ms, mint FROM coins ORDER BY ALL")
        self._listings = [structs.replace(labels.get(mint) or Listing(t, mint), t=t) for t, mint in firsts]
        self._mints = sorted(listing.mint for listing in self._listings)
        account.trades, account.coins = scratch.one("SELECT count(*) FROM rows")[0], len(self._listings)
        if not ordered:
            before = "lag(place) OVER (PARTITION BY mint ORDER BY t, place)"
            (account.reordered,) = scratch.one(
                f"SELECT count(*) FROM (SELECT 1 FROM rows QUALIFY place < {before})"
            )
        self._sample(self._quotes(f"WHERE mint = ({_BUSIEST})"))
        for tells in (attrgetter("creator"), attrgetter("name"), attrgetter("symbol")):
            self._sample(islice(filter(tells, self._listings), 1))

    def _quotes(self, where: str = "") -> Iterator[Trade]:
        for t, coin, sol, tokens, graduated in self._scratch.stream(_QUOTES.format(where)):
            mint = self._mints[coin]
            yield Trade(t, mint, sol, tokens, venue="dex") if graduated else Trade(t, mint, sol, tokens)

    def _chain(self, labels: dict[str, Listing]) -> None:
        """Work out each coin's history, and keep it as lines, to be merged by time.

        A trade is kept as a bare list of its fields, which is half as long and is not checked a second time.
        """
        scratch, hole_units = self._scratch, array("q")
        with scratch.staged.open("wb") as staged:
            for mint, its_rows in groupby(scratch.stream(history.ROWS), itemgetter(0)):
                listing = labels.pop(mint, None) or Listing(0, mint)
                slot = 0
                for event in self._counted(
                    history.History(listing, self.account).events(its_rows), hole_units
                ):
                    if type(event) is Trade:
                        slot = max(slot, event.slot or 0)
                        line = _encode_fields(structs.astuple(event))
                    else:
                        line = encode(event)
                    staged.write(b"%d\t%d\t%b\n" % (event.t, slot, line))
        scratch.run("DROP TABLE stored; DROP TABLE labels")
        select = "c0 AS t, c1 AS slot, row_number() OVER () AS number, c2 AS line"
        scratch.load("lines", select, ["BIGINT", "BIGINT", "VARCHAR"], separator="\t", quote="")
        self.account.holes = len(hole_units)
        self.account.median_hole_pct = median(hole_units or [0]) * 100 / CURVE_SUPPLY

    def _counted(self, events: Iterator[MarketEvent], hole_units: "array[int]") -> Iterator[MarketEvent]:
        account, first = self.account, list(islice(events, SAMPLED_EVENTS))
        trades, holes = account.trades, len(hole_units)
        for event in chain(first, events):
            if type(event) is Trade:
                account.trades += 1
                account.sized += event.side is not None and event.units is not None
            elif type(event) is Hole:
                hole_units.append(event.units)
            yield event
        if account.trades > trades:
            launched = type(first[0]) is Listing and first[0].launch
            account.coins += 1
            account.from_launch += launched
            account.coins_with_holes += len(hole_units) > holes
            if (account.from_launch if launched else account.coins) <= SAMPLED_COINS:
                self._sample(first)

    def _sample(self, events: Iterable[MarketEvent]) -> None:
        if unknown := ALL_FACTS.keys() - self._known:
            self._known.update(facts_told(islice(events, SAMPLED_EVENTS), unknown))

    def events(self) -> Iterator[MarketEvent]:
        if self._listings is None:
            decode = decoder(list | MarketEvent).decode_lines
            for batch in self._scratch.batches("SELECT line FROM lines ORDER BY t, slot, number"):
                for event in decode("\n".join(map(itemgetter(0), batch))):
                    yield Trade(*event) if type(event) is list else event
            return
        unlisted = {listing.mint: listing for listing in self._listings}
        for quote in swept(self._quotes(), {}):
            if quote.mint in unlisted:
                yield unlisted.pop(quote.mint)
            yield quote
