"""Many settings of one strategy on one market, each through the same core as a single backtest."""
