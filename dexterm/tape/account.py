"""What reading files of trades found, and what it put right."""

from dataclasses import dataclass, field


@dataclass
class Account:
    trades: int = 0
    coins: int = 0
    sized: int = 0  # trades with a side and a token amount, whose reserves can be chained
    from_launch: int = 0  # coins
    mayhem: int = 0  # coins
    reordered: int = 0  # rows that the file has before the trade that they follow
    repeats: int = 0
    unpriced: int = 0  # rows too small to tell a price, with no trade beside them that does
    other_launchpads: int = 0  # rows
    holes: int = 0
    coins_with_holes: int = 0
    median_hole_pct: float = 0  # of the supply
    facts: list[str] = field(default_factory=list)  # those that are known of at least one coin
    unknown_facts: list[str] = field(default_factory=list)
