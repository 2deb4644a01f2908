"""Where the clients look for a server by default, and how long they wait for a call."""

HOST, PORT = "127.0.0.1", 50051
CALL_SECONDS = 30
