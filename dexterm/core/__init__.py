"""All that touches money: events in, records out. No I/O, clock or randomness. Start at machine.py."""
