"""What a run's lines say of its money. The terminal, the page, the app and the analyst all draw on it."""
