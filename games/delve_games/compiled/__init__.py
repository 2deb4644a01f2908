"""What compiled code shares: the decorators, random numbers, reports, and the calls into any game's rules."""
