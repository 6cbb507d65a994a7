"""The number of today's rules, and what each number changed. No old rule is kept in the code.

Add an entry whenever the same events would give other clamps, refusals or fills.
The first release had rules 1.
"""

CHANGES: dict[int, tuple[str, ...]] = {
    2: (
        "A coin keeps its counts across a gap, as far as its reserves vouch for them.",
        "A coin that every holder has sold has no holders, where they were unknown.",
        "A sale takes no more SOL than the pool really holds.",
        "A coin that passed the gates and met a cap is refused under that cap.",
        "A further buy of a coin does not put off the start of its trail.",
        "A further buy of a coin measures take_profit from the mean price only where that is lower.",
        "A coin that is sold and bought again is reviewed only on its new position's timer.",
        "A position that stays without a price for 10 minutes gives up its place under max_positions.",
        "A drawdown halt ends with its UTC day, and drawdown is then measured from the new day's equity.",
        "A quote that agrees with the last trade leaves buy_ratio known.",
        "A coin that has gone quiet keeps a buy_ratio of 0, where it became unknown.",
    ),
}
RULES_NUMBER = max(CHANGES)


def changes_since(number: int) -> list[str]:
    return [change for revision, changes in CHANGES.items() if revision > number for change in changes]
