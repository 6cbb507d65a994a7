"""The moves of the simulation. A run's seed picks their order and their details."""

from dexterm.core import events
from dexterm.core.firewall import Untrusted
from tests.simulation.generators import CREATOR, NAMES, SOL, Pool, reply_text
from tests.simulation.world import DAY_MS, World

STEPS = 30
MOVES_A_STEP = 4


def wait(world):
    random, now_ms = world.random, world.now_ms
    to_timer = min(60_000, max(0, world.core.due_ms - now_ms))
    world.now_ms += random.choice(
        [0, 1, to_timer, to_timer + 1, random.randrange(1_500), random.randrange(9_000)]
    )
    if random.random() < 0.5:
        world.settle()


def trade(world, spread=0.06):
    world.send(world.random.choice(world.pools).trade(world.random, world.now_ms, spread))


def lurch(world):
    trade(world, spread=world.random.choice([0.5, 0.5, 3]))


def backdated_trade(world):
    world.send(events.Tick(world.now_ms))
    pool = world.random.choice(world.pools)
    world.send(pool.trade(world.random, world.now_ms - world.random.randrange(3_000), 0.3))


def absurd_quote(world):
    pool, times = world.random.choice(world.pools), world.random.choice([1e-12, 0.1, 6, 1e3])
    for _ in range(world.random.choice([1, 1, 2])):
        world.send(pool.quote(world.now_ms, times))


def pull_liquidity(world):
    pool = world.random.choice(world.pools)
    pool.pull_liquidity(world.random.choice([0.8, 0.3, 1e-4]))
    world.send(pool.quote(world.now_ms))


def describe_coin(world):
    random, mint = world.random, world.random.choice(world.pools).mint
    name = Untrusted(random.choice(NAMES))
    listing = events.Listing(world.now_ms, mint, name, name, CREATOR, launch=random.random() < 0.8)
    world.send(
        random.choice([listing, listing, events.Lookup(world.now_ms, mint, holders=random.randrange(5))])
    )


def rewrite_coin(world):
    """New text comes most often for a coin that is with the model, which is when it matters."""
    random, asked = world.random, world.core.state.asked
    mint = random.choice(asked).mint if asked else random.choice(world.pools).mint
    text = Untrusted(random.choice(NAMES))
    fields = random.choice([{"name": text}, {"description": text}, {"links": (text,)}])
    world.send(events.Listing(world.now_ms, mint, **fields))


def launch_before_a_review(world):
    """A new text goes to the model a moment before a position is due for its review."""
    if not world.rules.strategy.questions:
        return
    held, new = world.random.choice(world.pools), Pool(world.random.choice("EFGH") * 44)
    world.send(held.quote(world.now_ms))
    world.send(events.Request(world.now_ms, f"r{next(world.serial)}", "user", held.mint, "buy", SOL // 20))
    world.now_ms += world.rules.strategy.fills.latency_ms
    world.settle()
    reviews = [due_ms for due_ms, _, alarm, _ in world.core.state.timers if alarm == "review"]
    world.now_ms = max(world.now_ms, min(reviews, default=0) - 1)
    world.send(events.Listing(world.now_ms, new.mint, Untrusted(f"Coin {next(world.serial)}"), launch=True))
    world.send(new.quote(world.now_ms))


def _levels(held):
    has_stop = held.exits.stop_pct != "off"
    return [*held.adds, -held.exits.stop_pct] if held.ladder_price and has_stop else held.adds


def reach_a_step(world):
    """A held coin moves to a price at which it is added to or, after that, just past its stop."""
    positions = world.core.book.positions
    for pool in world.pools:
        if (held := positions.get(pool.mint)) and (levels := _levels(held)):
            price = held.entry_pool.price * (1 + world.random.choice(levels) / 99)
            pool.move_to(price)
            world.send(pool.quote(world.now_ms))
            if world.random.random() < 0.7:  # and stays there until an order can fill
                world.now_ms += world.rules.strategy.fills.latency_ms + 1
                world.settle()


def crash(world):
    """Every held coin collapses. Left to chance, a short simulation may never reach a loss cap."""
    pool = world.random.choice(world.pools)
    world.send(pool.quote(world.now_ms))
    world.send(events.Request(world.now_ms, f"r{next(world.serial)}", "user", pool.mint, "buy", SOL))
    world.now_ms += world.rules.strategy.fills.latency_ms
    world.settle()
    for pool in world.pools:
        if pool.mint in world.core.book.positions:
            pool.sol, pool.tokens = max(1, pool.sol // 2), min(10**18, pool.tokens * 2)
            world.send(pool.quote(world.now_ms))


def migrate(world):
    pool = world.random.choice(world.pools)
    world.send(events.Migration(world.now_ms, pool.mint))
    if world.random.random() < 0.4:
        world.send(pool.trade(world.random, world.now_ms, 0.4))  # a straggler from the curve
    pool.venue, pool.real_sol, pool.delay_ms = "dex", None, world.random.choice([0, 1_000, 30_000])


def drain(world):
    """A mayhem curve: its price stands, and the SOL behind it goes."""
    pool = world.random.choice(world.pools)
    pool.real_sol = world.random.choice([0, SOL // 250, SOL // 5, None])
    world.send(pool.quote(world.now_ms))


def lose_price(world):
    world.send(events.Unpriced(world.now_ms, world.random.choice(world.pools).mint))
    _meanwhile(world)


def hole(world):
    pick = world.random.choice
    world.send(events.Hole(world.now_ms, pick(world.pools).mint, pick(["buy", "sell"]), pick([1, 10**13])))


def gap(world):
    random = world.random
    world.send(events.Gap(world.now_ms, venue := random.choice(["curve", "dex"]), True))
    _meanwhile(world)
    world.send(events.Gap(world.now_ms, venue, False))


def _meanwhile(world):
    for _ in range(world.random.randrange(5)):
        world.random.choice([wait, wait, trade, lurch, request, tap])(world)


def control(world):
    action, undo = world.random.choice(
        [("kill", "release"), ("pause", "resume"), ("flatten", "resume"), ("agent_off", "agent_on")]
    )
    world.send(events.Control(world.now_ms, action))
    _meanwhile(world)
    world.send(events.Control(world.now_ms, undo))


def mandate(world):
    pick, now_ms = world.random.choice, world.now_ms
    if world.random.random() < 0.15:
        return world.send(events.Control(now_ms, "revoke"))
    total, per_trade, per_coin, loss = (pick([SOL // 20, SOL // 3, 5 * SOL, 5 * SOL]) for _ in range(4))
    tier, expires_ms = pick(["approve", "alone"]), now_ms + pick([3_000, DAY_MS, DAY_MS])
    world.send(events.Control(now_ms, "agent_on"))
    terms = events.Mandate(f"m{next(world.serial)}", tier, total, per_trade, per_coin, loss, expires_ms)
    return world.send(events.Arm(now_ms, terms))


def request(world):
    pick = world.random.choice
    mint = pick(world.pools).mint
    for _ in range(pick([1, 1, 3])):
        order = pick(["again", f"r{next(world.serial)}"])  # a caller may repeat an id
        side = pick(["buy", "sell"]) if mint in world.core.book.positions else pick(["buy"] * 5 + ["sell"])
        size = pick([0, SOL // 50, SOL // 10, SOL // 10, SOL, 10**18]), pick([1, 60, 100])
        world.send(events.Request(world.now_ms, order, pick(["user", "agent"]), mint, side, *size))


def tap(world):
    order = world.random.choice(world.approvals[-2:])
    world.send(events.Tap(world.now_ms, order, world.random.random() < 0.8))


def chatter(world):
    random, now_ms, mint = world.random, world.now_ms, world.random.choice(world.pools).mint
    text = Untrusted(reply_text(random, "candidate"))
    unasked = events.Reply(now_ms, mint, "candidate", 10_000, 0, None, text)
    usage = events.Usage(now_ms, random.choice([0.0, 1.0, 5.0]), random.choice([0, 10, 90]))
    world.send(random.choice([unasked, usage, events.Comment(now_ms, mint, text), events.Tick(now_ms)]))


def long_wait(world):
    """To the stroke of midnight if that is near, or else long enough for coins to be forgotten."""
    to_midnight = -world.now_ms % DAY_MS
    world.now_ms += to_midnight if 0 < to_midnight <= 600_000 else world.random.choice([130_000, 1_900_000])


def restart(world):
    if world.random.random() < 0.5:  # or few restarts would have a position to carry over
        pool = world.random.choice(world.pools)
        world.send(pool.quote(world.now_ms))
        world.send(
            events.Request(world.now_ms, f"r{next(world.serial)}", "user", pool.mint, "buy", SOL // 20)
        )
        world.now_ms += 1_000
        world.settle()
    world.restart(cleanly=world.random.random() < 0.5)
    open_up(world)


def open_up(world):
    """Most runs start with prices and a mandate, so that few of their moves are spent on plain refusals."""
    for _ in range(world.random.randrange(6)):
        world.random.choice([describe_coin, trade, trade, mandate])(world)
    if world.rules.strategy.questions:
        for _ in world.pools:
            describe_coin(world)


def rotate(world):
    world.rotate()


MARKET = [trade, lurch, backdated_trade, absurd_quote, pull_liquidity, describe_coin, migrate, gap]
MARKET += [rewrite_coin, launch_before_a_review, drain, lose_price, hole, crash]
PEOPLE = [control, mandate, request, request, tap, chatter]
TIME = [wait, wait, wait, long_wait, restart, rotate]


def _play(world):
    """A run leans its own way, and may leave a whole group of moves out."""
    random, groups = world.random, [MARKET, PEOPLE, TIME]
    weights = random.choice([(1, 1, 1), (1, 1, 1), (3, 1, 1), (1, 3, 1), (1, 0, 1), (1, 1, 0)])
    open_up(world)
    for group in random.choices(groups, weights, k=STEPS):
        for move in random.choices(group, k=random.randint(1, 3) if group is PEOPLE else 1):
            move(world)
        for _ in range(MOVES_A_STEP):
            random.choice([trade, trade, wait, wait, tap])(world)
            if random.random() < 0.5:
                reach_a_step(world)
    world.close()
    world.seen["run", ""] += 1


def simulate(runs, failures, seen=None, seed=0):
    """Raise `Failure` at the first broken guarantee. `seen` counts the lines that came up, and the runs."""
    for run in range(runs):
        _play(World(seed * 10**9 + run, failures, seen))
