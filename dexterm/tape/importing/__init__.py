"""Files of trades, as explorers, recorders and spreadsheets save them, turned into the core's events.

sources -> cells -> rows: each file becomes text under our column names, and then typed rows of one table.
history -> files: each coin's rows are put in order by their reserves, and all coins are merged by time.
"""
