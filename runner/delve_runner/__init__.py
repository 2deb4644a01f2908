"""Everything between a bot's folder and its match results. Nothing here needs Ray."""
