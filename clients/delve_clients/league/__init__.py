"""The League's client: submitting a bot, playing from the author's machine, and showing standings."""
