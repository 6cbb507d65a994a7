"""Faults to plant in the core, each a function of pytest's `monkeypatch`."""

from copy import copy

from msgspec import structs

from dexterm.core import book, clamp, coin, decision, exits, orders, questions, reentry, sessions
from dexterm.core.firewall import Untrusted, wrap
from dexterm.core.records import Add


def without_ceiling(monkeypatch, rule):
    def ceilings(*arguments):
        return (ceiling for ceiling in clamp.ceilings(*arguments) if ceiling.rule != rule)

    monkeypatch.setattr(orders, "ceilings", ceilings)


def without_obstacle(monkeypatch, rule):
    def obstacle(*arguments):
        return reason if (reason := clamp.obstacle(*arguments)) != rule else None

    monkeypatch.setattr(orders, "obstacle", obstacle)


def without_exit(monkeypatch, rule, due=exits.due):
    monkeypatch.setattr(
        exits, "due", lambda *given: sale if (sale := due(*given)) and sale.reason != rule else None
    )


def clamp_forgets_the_trade_cap(monkeypatch):
    without_ceiling(monkeypatch, "max_trade_sol")


def clamp_forgets_pending_buys(monkeypatch):
    def ceilings(context, *arguments):
        blind = copy(context)
        blind.pending_buys = list
        return clamp.ceilings(blind, *arguments)

    monkeypatch.setattr(orders, "ceilings", ceilings)


def adds_pass_the_coin_cap(monkeypatch):
    def for_an_add(act):
        def without_the_cap(context, order, *rest, **named):
            with monkeypatch.context() as meanwhile:
                if order.reason == "add":
                    without_ceiling(meanwhile, "max_coin_sol")
                return act(context, order, *rest, **named)

        return without_the_cap

    monkeypatch.setattr(orders, "buy", for_an_add(orders.buy))
    monkeypatch.setattr(orders, "_fill_buy", for_an_add(orders._fill_buy))


def an_add_is_made_twice(monkeypatch):
    apply = book.Book.apply
    monkeypatch.setattr(book.Book, "apply", lambda self, line: type(line) is Add or apply(self, line))


def an_add_lowers_the_stop(monkeypatch):
    average_in = book.Position.average_in

    def down_too(position, fill):
        average_in(position, fill)
        if fill.reason == "add":
            position.entry_price = position.mean_price

    monkeypatch.setattr(book.Position, "average_in", down_too)


def reentry_ignores(monkeypatch, rule, obstacle=reentry.obstacle):
    monkeypatch.setattr(
        reentry, "obstacle", lambda *given: None if obstacle(*given) == rule else obstacle(*given)
    )


def kill_leaves_buys_pending(monkeypatch):
    monkeypatch.setattr(orders, "cancel_buys", lambda *_, **__: None)


def tighten_lowers_the_stop(monkeypatch):
    monkeypatch.setattr(exits, "tightened", lambda rules, position: exits.hard_stop(rules, position) * 0.99)


def exits_wait_for_the_model(monkeypatch):
    protect = orders.protect
    monkeypatch.setattr(
        orders, "protect", lambda context, *rest: context.state.asked or protect(context, *rest)
    )


def nonsense_counts_as_a_skip(monkeypatch):
    def parse(text, phase):
        try:
            return decision.parse(text, phase)
        except decision.Malformed:
            action = "skip" if phase == "candidate" else "hold"
            return decision.parse(Untrusted(f'DECISION {{"action": "{action}"}}'), phase)

    monkeypatch.setattr(sessions, "parse", parse)


def a_name_reaches_a_decision(monkeypatch):
    card = sessions._candidate_card

    def with_its_name(context, candidate):
        facts = card(context, candidate)
        return facts and f"{wrap(candidate.label, 'name')}\n{facts}"

    monkeypatch.setattr(sessions, "_candidate_card", with_its_name)


def a_veto_is_ignored(monkeypatch):
    standing = questions.standing

    def lenient(*arguments):
        reason = standing(*arguments)
        return None if reason and questions.is_veto(reason) else reason

    monkeypatch.setattr(questions, "standing", lenient)


def an_answer_outlasts_its_text(monkeypatch):
    def whatever_the_text(context, turn, belief):
        questions._apply(context, turn.mint, turn.key, belief, reused=False)

    monkeypatch.setattr(questions, "take", whatever_the_text)


def a_sale_loses_a_lamport(monkeypatch):
    sell = book.Book._sell
    monkeypatch.setattr(
        book.Book, "_sell", lambda self, fill: sell(self, structs.replace(fill, lamports=fill.lamports - 1))
    )


def a_sale_ignores_the_real_sol(monkeypatch):
    sale = book.Position.sale

    def from_a_bottomless_pool(position, units, *network_fee):
        """Only a fill names a network fee, so valuations stay right."""
        sold = structs.replace(position, real_sol=2**62, cost_lamports=2**62) if network_fee else position
        return sale(sold, units, *network_fee)

    monkeypatch.setattr(book.Position, "sale", from_a_bottomless_pool)


def a_lost_price_still_fills(monkeypatch):
    monkeypatch.setattr(coin.Coin, "stale", None)


def a_delayed_quote_fills_at_once(monkeypatch):
    monkeypatch.setattr(orders, "_quote_predates", lambda *_: False)


def a_restart_changes_the_exits(monkeypatch):
    protect = orders.protect

    def by_todays_strategy(context, position, held):
        protect(context, structs.replace(position, exits=None), held)

    monkeypatch.setattr(orders, "protect", by_todays_strategy)


def a_fill_raises(monkeypatch):
    monkeypatch.setattr(orders, "watch", lambda *_: {}["planted"])
