"""What `?` shows."""

APP_KEYS = {
    "Anywhere": {
        "1 2 3 4": "Coins, Book, Autotrade, Review",
        "ctrl+k  R": "throw the kill switch; release it",
        "↑↓ j k  g G": "move; to the first or the last row",
        "tab": "the next pane",
        ":": "type a question about what is on screen",
        "q": "quit",
    },
    "On a coin": {
        "a": "ask the analyst about it",
        "b  s": "buy or sell it on paper",
        "enter  esc": "open its page; go back",
        "w  c": "watch it, or stop; copy its address",
    },
    "A coin's page": {
        "tab": "holders, trades, checks and facts; ↑↓ scrolls each",
        "f  x": "follow or avoid the wallet under the cursor, or stop",
        "C": "copy that wallet's address",
        "t": "candles from the live market",
    },
    "Coins": {
        "← → h l": "trending, new, DEX pairs, watchlist",
        "/": "filter by name or symbol, or go to an address",
        "o  O": "sort by the next column; reverse",
        "● ★ ⚑": "held, watched, red flags",
        "CAP POOL": "market cap and liquidity, in SOL",
        "TREND TX/M": "change in the strategy's window; trades a minute",
        "GATES": "the first gate that it fails; ? is an unknown fact",
        "PEPE·7xKX": "a ticker that coins share, and this one's address",
    },
    "Autotrade": {
        "r  x": "run a strategy; stop it",
        "p  f": "pause or resume; sell everything",
        "v": "on a narrow screen, the funnel or the caps",
    },
    "Review": {
        "y  n": "accept or reject a buy, a proposal or a mandate",
        "d  v": "draft a mandate; revoke the armed one",
        "t": "turn agent paper trading on or off",
    },
    "Analyst": {
        "esc": "cancel the answer, then close the panel",
        "/new": "start another conversation",
        "/engine NAME": "the engine of new conversations, until you quit",
        "/rug-check": "also /larp-check, /token-dossier and /trench-scan",
    },
}

STEPPER_KEYS = {
    "Moving": {
        "← → ↑ ↓": "a step back or on; also h l k j",
        "space": "play or pause, a step a second",
        "f  F": "the next or the previous fill",
        "r  R": "the next or the previous refusal",
        "[  ]": "a tenth of the steps back or on",
        "g  G": "the start or the end",
        "t": "go to a time of day",
    },
    "Reading": {
        "tab": "into the story, to scroll it, and back",
        "a": "hide or show, in grey, the price after the step",
        "v": "on a narrow screen, the equity or the coin's chart",
        "b": "the briefing that came before every card",
        "B  S": "on a chart, the book's own buys and sales",
    },
    "Anywhere": {"ctrl+k": "throw the live book's kill switch", "q": "quit"},
}
