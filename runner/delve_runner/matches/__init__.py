"""The match runner, which plays fixtures between supervised bots. Only it may import the server."""
