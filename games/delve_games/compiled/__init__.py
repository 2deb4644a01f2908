"""What compiled code shares: the decorators, dice, buffers, and the one adapter between games and their users."""
