"""A bot's process: building the bot, starting it, supervising it and stopping it."""
