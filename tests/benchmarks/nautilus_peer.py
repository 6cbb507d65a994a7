"""nautilus_trader on ticks from standard input, with a Python strategy that tracks each coin's high."""

import json
import sys
import time
from decimal import Decimal

from nautilus_trader.backtest.engine import BacktestEngine, BacktestEngineConfig
from nautilus_trader.config import LoggingConfig
from nautilus_trader.model import currencies, data, enums, identifiers, instruments, objects
from nautilus_trader.trading.strategy import Strategy

VENUE = identifiers.Venue("PUMP")


class Highs(Strategy):
    def on_start(self):
        self.highs, self.seen = {}, 0
        for instrument in self.cache.instruments():
            self.subscribe_trade_ticks(instrument.id)

    def on_trade_tick(self, tick):
        self.seen += 1
        self.highs[tick.instrument_id] = max(self.highs.get(tick.instrument_id, 0), tick.price.as_double())


def pair(mint):
    symbol = identifiers.Symbol(mint)
    steps = {"price_increment": objects.Price(0.001, 3), "size_increment": objects.Quantity(1, 0)}
    return instruments.CurrencyPair(
        identifiers.InstrumentId(symbol, VENUE), symbol, currencies.BTC, currencies.SOL, 3, 0,
        maker_fee=Decimal(0), taker_fee=Decimal(0), ts_event=0, ts_init=0, **steps,
    )  # fmt: skip


def rate(rows):
    engine = BacktestEngine(
        BacktestEngineConfig(logging=LoggingConfig(bypass_logging=True), run_analysis=False)
    )
    engine.add_venue(
        VENUE, enums.OmsType.NETTING, enums.AccountType.CASH, [objects.Money(1_000, currencies.SOL)]
    )
    pairs = {mint: pair(mint) for mint in {mint for _, mint, _ in rows}}
    for each in pairs.values():
        engine.add_instrument(each)
    one, side = objects.Quantity(1, 0), enums.AggressorSide.BUYER
    ticks = [
        data.TradeTick(
            pairs[mint].id,
            objects.Price(cap, 3),
            one,
            side,
            identifiers.TradeId(str(n)),
            t * 10**6,
            t * 10**6,
        )
        for n, (t, mint, cap) in enumerate(rows)
    ]
    engine.add_data(ticks)
    engine.add_strategy(strategy := Highs())
    started = time.perf_counter()
    engine.run()
    seconds = time.perf_counter() - started
    assert strategy.seen == len(rows)
    engine.dispose()
    return len(rows) / seconds


if __name__ == "__main__":
    given = json.load(sys.stdin)
    print(json.dumps([rate(given) for _ in range(3)]))
