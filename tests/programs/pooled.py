"""Plays through a pool of processes, with a counter in shared memory."""

import multiprocessing

from delve_bots import play

if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        moves = multiprocessing.Value("i", 0)

        def choose(turn):
            with moves.get_lock():
                moves.value += 1
            return min(pool.map(abs, turn.legal_actions))

        play(choose)
