"""Following a run, and approving its entries, from the user's own Telegram bot."""
