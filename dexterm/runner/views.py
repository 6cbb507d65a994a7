"""An owner's state, in the shapes that clients are given."""

import os
from heapq import nlargest
from operator import attrgetter

from dexterm.core.facts import all_facts, doubts
from dexterm.core.gates import Gates
from dexterm.core.state import Progress
from dexterm.runner.journal import unwritable
from dexterm.runner.messages import CoinDetail, CoinView, Status
from dexterm.runner.owner import Owner
from dexterm.tape.report.funnel import FunnelStep

HOLDERS_SHOWN = 20


def status(owner: Owner) -> Status:
    journal = owner.journal
    if journal.trouble and journal.owes_a_fill:
        raise unwritable(journal.trouble)
    rules, state, session = owner.core.rules, owner.core.state, owner.run.session
    return Status(
        now_ms=owner.driver.clock.now_ms(),
        book=owner.core.book,
        strategy=rules.strategy.model_dump(mode="json", exclude={"wallets"}),  # too long to send so often
        caps=rules.caps.model_dump(mode="json"),
        pid=os.getpid(),
        resident=owner.resident,
        running=session is not None,
        starting=owner.run.is_starting,
        awaits_model=owner.run.awaits_model,
        trader=rules.trader,
        agent=session.agent if session else None,
        model=session.model if session else None,
        tape=str(journal.parts.path) if journal.parts else None,
        killed=state.killed,
        paused=state.paused,
        agent_paper=state.agent_paper,
        needs_approval=rules.approvals,
        disk_full=journal.trouble is not None,
        gaps=state.gaps,
        spent_usd=state.spent_usd,
        plan_used_pct=state.plan_used_pct,
        coins=len(state.coins),
        queue=state.queue,
        asked=state.asked,
        orders=list(state.orders.values()),
        approvals=list(owner.recent.approvals.values()),
    )


def mints(owner: Owner) -> list[str]:
    latest_first = sorted(owner.core.state.coins.values(), key=attrgetter("seen_ms"), reverse=True)
    return [coin.mint for coin in latest_first]


def coins(owner: Owner, wanted: list[str]) -> list[CoinView]:
    core, now_ms = owner.core, owner.driver.clock.now_ms()
    entry = core.rules.strategy.entry
    gates, known = Gates(entry), core.state.coins
    chosen = (known[mint] for mint in wanted if mint in known)
    return [
        CoinView(
            mint=coin.mint,
            name=coin.name,
            symbol=coin.symbol,
            creator=coin.creator,
            last=coin.last,
            price=coin.price,
            seen_ms=coin.seen_ms,
            stale=coin.stale,
            mayhem=coin.mayhem,
            gate="mayhem" if coin.mayhem and entry.mayhem == "refuse" else gates.failed(coin, now_ms),
            facts=all_facts(coin, now_ms),
            doubts=doubts(coin, now_ms),
        )
        for coin in chosen
    ]


def detail(owner: Owner, mint: str) -> CoinDetail:
    state = owner.core.state
    if (coin := state.coins.get(mint)) is None:
        return CoinDetail()
    balances, progress = coin.holdings or {}, state.progress.get(mint) or Progress()
    largest = nlargest(HOLDERS_SHOWN, balances, key=balances.__getitem__)
    return CoinDetail(
        {wallet: balances[wallet] * 100 / coin.supply for wallet in largest},
        list(owner.recent.answers.get(mint, {}).values()),
        progress.passed + progress.vetoed,
        progress.asking,
    )


def funnel(owner: Owner) -> list[FunnelStep]:
    """As a report would have it if the run ended now."""
    state, so_far = owner.core.state, owner.recent.funnel
    if so_far is None or owner.run.session is None:
        return so_far.steps() if so_far else []
    watched = {mint: coin.obstacle for mint, coin in state.coins.items() if coin.stage == "watching"}
    watched.update((mint, cap) for mint, (cap, _) in state.held_back.items() if mint in watched)
    return so_far.steps(watched.items())
