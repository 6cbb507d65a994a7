"""One coin's trades in the order that their reserves prove, whatever order they came in."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Generic, TypeVar

from msgspec import Struct

from dexterm.core.chain import ROUNDING_UNITS
from dexterm.core.events import Trade
from dexterm.core.pool import CURVE_START_TOKENS

# A recorder stamps a trade as it arrives, so its times can be a little out of order.
LATE_MS = 5_000
USELESS_SLACK = CURVE_START_TOKENS // 100  # dust has more, and its amounts tell no price
LOOK_AHEAD = 32  # instants
SEARCHED_LINKS, SEARCH_STEPS = 40, 200

Item = TypeVar("Item")


class Link(Struct, gc=False, eq=False):
    """A trade as a step from one token reserve to the next."""

    trade: Trade
    before: int
    after: int
    slack: int  # by how much both may be wrong
    place: int
    signature: str | None = None
    repeated: bool = False


def fits(tokens: int, slack: int, link: Link) -> bool:
    return abs(link.before - tokens) <= max(slack, link.slack) + min(slack, link.slack) // 2


def follows(last: Link | None, link: Link) -> bool:
    """Whether `link` begins where `last` ended or, with none, where a curve does."""
    if last:
        return fits(last.after, last.slack, link)
    return link.slack <= USELESS_SLACK and fits(CURVE_START_TOKENS, 0, link)


def in_order(instants: Sequence[list[Link]], last: Link | None) -> Iterator[Link]:
    """`instants` are in time order. Where reserves allow two orders within one, its own order decides."""
    at = 0
    while at < len(instants):
        links = instants[at]
        if len(links) > 1:
            links = _arrange(links, last, instants[at + 1] if at + 1 < len(instants) else [])
        at += 1
        if _breaks(links, last):
            links, taken = _mend(links, last, instants[at : at + LOOK_AHEAD])
            at += taken
        yield from links
        last = links[-1]


def _breaks(links: list[Link], last: Link | None) -> list[tuple[Link | None, Link]]:
    return [pair for pair in zip([last, *links], links, strict=False) if not follows(*pair)]


def _mend(links: list[Link], last: Link | None, ahead: Sequence[list[Link]]) -> tuple[list[Link], int]:
    """Take in the next few instants if they hold what is missing, and say how many were taken."""
    breaks, reach = _breaks(links, last)[:LOOK_AHEAD], 0
    for count, instant in enumerate(ahead, 1):
        if instant[0].trade.t - links[0].trade.t > LATE_MS:
            break
        if any(follows(start, late) or follows(late, end) for late in instant for start, end in breaks):
            reach = count
    if not reach:
        return links, 0
    apart, beyond = list(links), ahead[reach] if reach < len(ahead) else []
    for instant in ahead[:reach]:
        apart += _arrange(instant, apart[-1], [])
    together = _arrange([*links, *chain.from_iterable(ahead[:reach])], last, beyond)
    return (together, reach) if len(_breaks(together, last)) < len(_breaks(apart, last)) else (links, 0)


def _arrange(links: list[Link], last: Link | None, beyond: list[Link]) -> list[Link]:
    """Join links into runs, and put the runs in the order that leaves the least missing."""
    is_rough = len(links) <= SEARCHED_LINKS and any(link.slack > ROUNDING_UNITS for link in links)
    if is_rough and (path := _unbroken(links, last)):
        return path
    after = _successors(links, last)
    reached = set(after.values())
    runs = [_run(link, after) for link in links if link not in reached]
    first = _run(after.pop(last), after) if last in after else []
    loops = [_run(link, after)[:-1] for link in links if link in after]
    # The run that the next instant carries on from comes last.
    starts = {link.before for link in beyond}
    closing = next((run for run in runs if run[-1].after in starts), [])
    waiting = _Nearest((run[0].before, run) for run in runs if run is not closing)
    ordered, start = first, last.after if last else CURVE_START_TOKENS
    while waiting:
        ordered += waiting.take(ordered[-1].after if ordered else start)
    return _with_loops(ordered + closing, loops, start, starts)


def _unbroken(links: list[Link], last: Link | None) -> list[Link] | None:
    """Search for an order with no break. Rough reserves match no others exactly, but sizes still add up."""
    tokens, slack = (last.after, last.slack) if last else (CURVE_START_TOKENS, 0)
    untried: list[tuple[list[Link], int, int]] = [([], tokens, slack)]
    for _ in range(SEARCH_STEPS):
        if not untried:
            break
        path, tokens, slack = untried.pop()
        if len(path) == len(links):
            return path
        for link in reversed(links):
            if fits(tokens, slack, link) and link not in path:
                after = link.after if link.slack < slack else tokens + link.after - link.before
                untried.append(([*path, link], after, min(slack, link.slack)))
    return None


def _successors(links: list[Link], last: Link | None) -> dict[Link, Link]:
    """Match ends to beginnings: the exact ones first, and then the nearest, for those with most digits."""
    beginning: defaultdict[int, deque[Link]] = defaultdict(deque)
    for link in links:
        beginning[link.before].append(link)
    after, unmatched = {}, []
    for link in [last, *links] if last else links:
        if waiting := beginning.get(link.after):
            after[link] = waiting.popleft()
        else:
            unmatched.append(link)
    rest = _Nearest((link.before, link) for waiting in beginning.values() for link in waiting)
    for link in sorted(unmatched, key=lambda link: link.slack):
        if rest and (near := rest.peek(link.after)) is not link and follows(link, near):
            after[link] = rest.take(link.after)
    return after


def _run(link: Link, after: dict[Link, Link]) -> list[Link]:
    run = [link]
    while run[-1] in after:
        run.append(after.pop(run[-1]))
    return run


def _with_loops(ordered: list[Link], loops: list[list[Link]], start: int, ends: set[int]) -> list[Link]:
    """A loop, such as a buy and its sale, goes in where the pool stood at one of its reserves."""
    while loops:
        entries: defaultdict[int, list[int]] = defaultdict(list)
        for number, loop in enumerate(loops):
            for link in loop:
                entries[link.before].append(number)
        left, woven, todo = dict(enumerate(loops)), [], deque(ordered)
        while todo:
            for number in reversed(entries.pop(todo[0].before, [])):
                if found := left.pop(number, None):
                    todo.extendleft(reversed(_turned(found, {todo[0].before})))
            woven.append(todo.popleft())
        ordered, loops = woven, list(left.values())
        if loops:
            stands = ordered[-1].after if ordered else start
            loop = loops.pop(0)
            ordered += _turned(loop, {stands} if any(link.before == stands for link in loop) else ends)
        if len(loops) > LOOK_AHEAD:  # so many that share no reserve are not worth weaving one by one
            return ordered + list(chain.from_iterable(loops))
    return ordered


def _turned(loop: list[Link], starts: set[int]) -> list[Link]:
    """The loop from one of `starts` or, failing that, from its lowest price: a buy comes before its sale."""
    first = max(loop, key=lambda link: (link.before in starts, link.before))
    at = loop.index(first)
    return loop[at:] + loop[:at]


class _Nearest(Generic[Item]):
    """Items, each taken once, by the reserve that is nearest to theirs."""

    def __init__(self, items: Iterable[tuple[int, Item]]) -> None:
        self._items = sorted(items, key=lambda each: each[0])

    def __bool__(self) -> bool:
        return bool(self._items)

    def _index(self, tokens: int) -> int:
        at = bisect_left(self._items, tokens, key=lambda each: each[0])
        beside = range(max(0, at - 1), min(len(self._items), at + 1))
        return min(beside, key=lambda index: abs(self._items[index][0] - tokens))

    def peek(self, tokens: int) -> Item:
        return self._items[self._index(tokens)][1]

    def take(self, tokens: int) -> Item:
        return self._items.pop(self._index(tokens))[1]
