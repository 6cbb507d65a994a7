"""Paper trading of Solana memecoins, where a model can only ask and every run is a tape."""
