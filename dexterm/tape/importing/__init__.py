"""Files of trades, as explorers and spreadsheets export them, turned into the core's events."""

from dexterm.tape.importing.trades import import_trades

__all__ = ["import_trades"]
