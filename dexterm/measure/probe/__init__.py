"""What a local model can really do, whatever it advertises."""
