"""A bot's folder: reading it, copying it, and packing it for a league."""
