"""The Lobby: tables for people and bots, stored on disk, with hints, replays and analyses."""
