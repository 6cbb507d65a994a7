"""A core with a model, a clock and a tape round it. Every step is audited, and every tape replayed."""

import tempfile
from collections import Counter
from heapq import heappop, heappush
from itertools import count
from pathlib import Path
from random import Random

from dexterm.core.events import End, Reply, Tick, kind
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Approval, Ask
from dexterm.tape.audit import Audit
from dexterm.tape.conditions import BrokenGuarantee, Crash
from dexterm.tape.format import Header, decoder, encode, run_header
from dexterm.tape.read import Tape
from dexterm.tape.replay import RECORDS, Replay
from dexterm.tape.shrink import Condition, Excerpt, Shrinker, save
from dexterm.tape.write import write_tape
from tests.simulation import generators

DAY_MS = 86_400_000
MIDNIGHT_MS = 20_000 * DAY_MS


class Failure(AssertionError):
    def __init__(self, what, tape):
        super().__init__(f"{what}\nThe smallest case found is in {tape}")
        self.tape = tape


def copy(header):
    return decoder(Header).decode(encode(header))


def restored_book(header, lines):
    book = header.opening_book()
    for line in lines:
        book.apply(line)
    book.pin_exits(header.rules().strategy.exits)
    return book


class RestoresWrongly(Condition):
    def shows(self, header, steps):
        core, lines = header.core(), []
        for event, records in steps:
            core.step(event)
            lines += [event, *records]
        return restored_book(header, lines) != core.book


class World:
    def __init__(self, seed, failures, seen=None):
        self.seed, self.random, self.failures = seed, Random(seed), failures
        self.seen = Counter() if seen is None else seen
        self.now_ms = MIDNIGHT_MS - self.random.choice([30_000, 600_000, DAY_MS // 2])
        self.rules = generators.rules(self.random)
        self.pools = [generators.Pool(mint) for mint in generators.MINTS]
        self.approvals, self.replies, self.serial = ["none"], [], count()
        self._open(run_header(self.rules, "simulated", None))

    def _open(self, header, twin=None):
        """`twin` is the core that was checkpointed, which the new one must follow step for step."""
        self.header = copy(header)
        self.core, self.audit, self.twin, self.lines = self.header.core(), Audit(self.header), twin, []

    def send(self, event):
        """Deliver an event that happens now, after the timers and replies that fall before it."""
        while min(self.core.due_ms, self._next_reply_ms) < self.now_ms:
            self._deliver_next()
        self._step(event)

    def settle(self):
        """Let all that is due in this very millisecond happen."""
        while min(self.core.due_ms, self._next_reply_ms) <= self.now_ms:
            self._deliver_next()

    @property
    def _next_reply_ms(self):
        return self.replies[0][0] if self.replies else 2**63

    def _deliver_next(self):
        # In a live run a timer and a reply of one millisecond come in either order.
        tick_first = self.core.due_ms + self.random.randrange(2) <= self._next_reply_ms
        self._step(Tick(self.core.due_ms) if tick_first else heappop(self.replies)[2])

    def _step(self, event):
        self.lines.append(event)
        try:
            records = self.core.step(event)
        except Exception as error:
            self._fail(f"The core raised {error!r}", Crash())
        self.lines += records
        if breach := self.audit.step(event, records):
            self._fail(f"Broken: {breach}", BrokenGuarantee())
        if self.twin and list(self.twin.step(event)) != list(records):
            self._fail("A core restored from a checkpoint parted ways with the one that made it")
        for line in (event, *records):
            self.seen[kind(line), getattr(line, "reason", "")] += 1
            if type(line) is Ask:
                self._think(line)
            elif type(line) is Approval:
                self.approvals.append(line.order)

    def _think(self, ask):
        random, window_ms = self.random, ask.deadline_ms - ask.t
        copies = random.choices([0, 1, 2], [1, 30, 1])[0]
        edges = [0, window_ms, window_ms + 1, window_ms * 3]
        latency_ms = random.choice(edges) if random.random() < 0.3 else random.randrange(700)
        text = Untrusted(generators.reply_text(random, ask.phase))
        error = "the engine fell over" if random.random() < 0.05 else None
        said = (ask.mint, ask.phase, ask.ordinal, latency_ms, 0.0, text, error)
        reply = Reply(ask.t + latency_ms, *said, **generators.odds(random, ask.phase))
        for _ in range(copies):
            heappush(self.replies, (reply.t, next(self.serial), reply))

    def close(self, *, cleanly=True):
        """End this tape. It must replay, and its lines alone must give the book that the core holds."""
        if cleanly:
            self.send(End(self.now_ms))
        book = restored_book(self.header, self.lines)
        if book != self.core.book:
            self._fail("The tape's lines do not restore the core's book", RestoresWrongly())
        with tempfile.TemporaryDirectory() as folder:
            write_tape(path := Path(folder, "part.tape"), self.header, self.lines)
            verdict = Replay(Tape(path)).run()
        if verdict.difference or verdict.changed_prompts:
            self._fail(f"The tape does not replay: {verdict}")
        return book

    def restart(self, *, cleanly):
        book, self.replies = self.close(cleanly=cleanly), []
        self.now_ms += self.random.choice([0, 5_000, DAY_MS])
        if book.positions:
            other = generators.rules(self.random).strategy
            changed = ["exits", *self.random.sample(["adds", "reentry", "wallets"], 1)]
            strategy = self.rules.strategy.model_copy(update={name: getattr(other, name) for name in changed})
            self.rules = self.rules._replace(strategy=strategy)
        self._open(run_header(self.rules, "simulated", None, book=book))
        self.seen["restart", ""] += 1

    def rotate(self):
        if self.lines:
            book = self.close(cleanly=False)
            self._open(
                run_header(
                    self.rules,
                    "simulated",
                    None,
                    book=book,
                    checkpoint=self.core.state,
                    memory=self.core.memory,
                ),
                self.core,
            )
            self.seen["rotation", ""] += 1

    def _fail(self, what, condition=None):
        path = self.failures / f"seed-{self.seed}.tape"
        self.failures.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        events = [line for line in self.lines if type(line) not in RECORDS]
        shrinker = Shrinker(Excerpt(self.header, events), condition)
        if condition and shrinker.run():
            save(shrinker.case, condition, path, f"Simulated. {what}")
        else:
            write_tape(path, self.header, self.lines)
        raise Failure(what, path)
