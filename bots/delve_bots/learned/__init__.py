"""The value network, and what uses it: the learned bot, the levels, and the measuring of luck."""
