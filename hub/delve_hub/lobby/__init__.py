"""The Lobby: tables for people and bots, kept on disk, and what there is to learn from a match."""
