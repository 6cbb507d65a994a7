"""An owner's state, in the shapes that clients are given."""

import os
from heapq import nlargest

from dexterm.core.facts import all_facts
from dexterm.core.gates import Gates
from dexterm.runner.journal import unwritable
from dexterm.runner.messages import CoinView, Status
from dexterm.runner.owner import Owner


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


def coins(owner: Owner, mint: str | None, limit: int) -> list[CoinView]:
    core, now_ms = owner.core, owner.driver.clock.now_ms()
    gates, known = Gates(core.rules.strategy.entry), core.state.coins.values()
    chosen = nlargest(limit, (each for each in known if mint in (None, each.mint)), lambda c: c.seen_ms)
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
            stage=coin.stage,
            obstacle=coin.obstacle,
            gate=gates.failed(coin, now_ms),
            facts=all_facts(coin, now_ms),
        )
        for coin in chosen
    ]
