"""Tunes the options that a bot declares, within a budget of matches."""
