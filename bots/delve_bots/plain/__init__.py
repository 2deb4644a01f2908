"""The built-in bots' searches, on games in plain Python. Importing its modules loads Numba."""
