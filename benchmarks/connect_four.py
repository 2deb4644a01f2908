"""The trained Connect Four bot against OpenSpiel's C++ MCTS, at equal CPU time.

make bench-connect-four

Each round is two matches from one random opening, with the seats swapped. Both sides have the same time for a
move. Either may stop early, so whenever the peer has used less CPU time in all, it is given the difference.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from delve_bots.builtin import Policy, built_in
from delve_games import Configuration, Playthrough, load_game

PEER = Path(__file__).with_name("peers") / "open_spiel_player.py"
OPENING = 2


class Contest:
    """Plays matches between our bot and the peer's process, and adds up the CPU time of each."""

    def __init__(
        self, configuration: Configuration, ours: Policy, peer: subprocess.Popen[str], seconds: float
    ) -> None:
        self._configuration, self._ours, self._peer, self._seconds = configuration, ours, peer, seconds
        self.our_seconds = self.peer_seconds = 0.0
        self.peer_simulations: list[int] = []

    def score(self, opening: Sequence[int], seat: int, dice: random.Random) -> float:
        """Returns the payoff of our bot in one match."""
        match = Playthrough(self._configuration, 0)
        for action in opening:
            match.apply(action)
        while not match.over:
            move = self._our_move if match.mover == seat else self._peer_move
            match.apply(move(match, dice.getrandbits(31)))
        return self._configuration.kernel.outcome(match.state)[0][seat]

    def _our_move(self, match: Playthrough, seed: int) -> int:
        started = time.process_time()
        action = self._ours.choose(match.state, seed, math.inf)
        self.our_seconds += time.process_time() - started
        return action

    def _peer_move(self, match: Playthrough, seed: int) -> int:
        assert self._peer.stdin
        assert self._peer.stdout
        seconds = max(self._seconds, self.our_seconds - self.peer_seconds)
        request = {"actions": match.actions, "seed": seed, "seconds": seconds}
        print(json.dumps(request), file=self._peer.stdin, flush=True)
        action, spent, simulations = self._peer.stdout.readline().split()
        self.peer_seconds += float(spent)
        self.peer_simulations.append(int(simulations))
        return int(action)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, metavar="PYTHON", help="an interpreter that has the peers")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=0.02, help="for a move")
    parser.add_argument("--weights", help="in place of the shipped ones")
    parser.add_argument("--seed", type=int, default=1)
    flags = parser.parse_args()
    configuration, dice = load_game("connect_four").configure(), random.Random(flags.seed)
    ours = built_in("learned", {"time": flags.seconds, "weights": flags.weights}).policy(configuration)
    assert ours is not None
    ours.choose(Playthrough(configuration, 0).state, 0, math.inf)  # Loading is off the clock.
    pipe = subprocess.PIPE
    with subprocess.Popen([flags.peers, PEER], stdin=pipe, stdout=pipe, text=True) as peer:
        contest, rounds = Contest(configuration, ours, peer, flags.seconds), []
        for _ in range(flags.rounds):
            opening = dice.choices(range(configuration.game.action_count), k=OPENING)
            rounds.append([contest.score(opening, seat, dice) for seat in range(2)])
    scores, means = [score for both in rounds for score in both], [*map(statistics.mean, rounds)]
    margin = 1.96 * statistics.stdev(means) / math.sqrt(len(means))
    print(
        f"learned scores {statistics.mean(means):.1%} ± {margin:.1%} at {flags.seconds} s a move: "
        f"{scores.count(1)} won, {scores.count(0.5)} drawn, {scores.count(0)} lost.\n"
        f"CPU time: ours {contest.our_seconds:.1f} s, the peer's {contest.peer_seconds:.1f} s. "
        f"The peer's median search has {statistics.median(contest.peer_simulations):,.0f} simulations."
    )


if __name__ == "__main__":
    main()
