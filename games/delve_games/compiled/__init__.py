"""What compiled code shares: the decorators, dice, reports, and the calls into any game's rules."""
