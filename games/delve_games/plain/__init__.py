"""Games in plain Python: the class that their authors write, and what runs it. None of it needs Numba."""
