"""A run's folder: its database, its logs, and what can be read from it."""
