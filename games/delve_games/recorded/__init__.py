"""Verifies and exports many stored matches quickly. `playback` is the way to play one match again."""
