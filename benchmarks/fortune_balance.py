"""How fair and varied a component set of Dungeon of Fortune is, between equal bots.

python -m benchmarks.fortune_balance --seats 4 --games 6000 [--components mine.toml]

It exits with 1, and says why, if a character is unfair or a part of the game is seldom reached.
"""

from __future__ import annotations

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.selfplay import make_policy, play
from delve_bots.learned.luck import Luck
from delve_bots.learned.shape import WINS
from delve_bots.learned.weights import fitting
from delve_games import Configuration, load_game
from delve_games.fortune.records import LEVELS, Happened

FAIR_MARGIN = 0.03
"""How far a character's share of wins may be from one in the number of seats."""
MASTERY_SEATS, MASTERY_SHARE = 4, 1 / 3
"""With this many seats, somebody should reach level 5 in at least this share of the games."""


@dataclass(frozen=True)
class Balance:
    played: NDArray[np.float64]
    """The games that each character was in."""
    wins: NDArray[np.float64]
    """By character. A tie splits one win, and the luck that came after the deal is taken out."""
    squares: NDArray[np.float64]
    """The sum of the squares of those."""
    draws: NDArray[np.float64]
    """The dungeon cards drawn at each depth."""
    mastery: float
    """The share of games in which somebody reached level 5."""


def measure(configuration: Configuration, bot: str, seeds: range) -> Balance:
    """Plays one bot in every seat, with the characters that each seed deals."""
    components, policies = configuration.components, [make_policy(bot, configuration)] * configuration.seats
    weights = fitting(configuration)
    judge = Luck(configuration, weights.layers, half=WINS) if weights else None
    played, wins, squares = np.zeros((3, len(components.characters)))
    draws, mastered = np.zeros(LEVELS), 0
    for seed in seeds:
        match, events = play(configuration, policies, seed)
        players = match.view().players
        cast, points = [p.character for p in players], np.array([p.points for p in players])
        winners = points == points.max()
        played[cast] += 1
        luck = np.subtract(judge.of(seed, match.actions), judge.of(seed, [])) if judge else 0
        wins[cast] += (won := winners / winners.sum() - luck)
        squares[cast] += won**2
        mastered += any(player.level == LEVELS for player in players)
        for card, depth in (event.values[:2].tolist() for event in events if event.kind == Happened.DRAW):
            draws[depth - 1] += components.cards[card].rows is not None
    return Balance(played, wins, squares, draws, mastered / len(seeds))


def report(configuration: Configuration, balance: Balance) -> list[str]:
    """Prints the figures, and returns a sentence for each flaw of the set."""
    games = np.maximum(balance.played, 1)
    shares = balance.wins / games
    edges, margins = (
        shares - 1 / configuration.seats,
        1.96 * np.sqrt((balance.squares / games - shares**2) / games),
    )
    print("Wins, in points from a fair share:")
    for character, edge, margin in zip(configuration.components.characters, edges, margins, strict=True):
        print(f"  {character.name:<12} {100 * edge:+5.1f} ± {100 * margin:.1f}")
    print(f"Somebody reaches level 5 in {balance.mastery:.1%} of games.")
    print("Dungeon cards by depth:", ", ".join(f"{n / balance.draws.sum():.1%}" for n in balance.draws))
    flaws = []
    if np.abs(edges).max() > FAIR_MARGIN:
        flaws.append(f"A character's wins are over {100 * FAIR_MARGIN:g} points from a fair share.")
    if configuration.seats == MASTERY_SEATS and balance.mastery < MASTERY_SHARE:
        flaws.append(f"Somebody reaches level 5 in under {MASTERY_SHARE:.0%} of games.")
    if not balance.draws.all():
        flaws.append("One of the depths is never played.")
    return flaws


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seats", type=int, default=MASTERY_SEATS)
    parser.add_argument("--games", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--bot", default="greedy")
    parser.add_argument("--scrolls", action="store_true")
    parser.add_argument("--components", type=Path)
    flags = parser.parse_args()
    game = load_game("fortune")
    configuration = game.configure(
        flags.seats, {"scrolls": flags.scrolls}, game.read_components(flags.components)
    )
    balance = measure(configuration, flags.bot, range(flags.seed, flags.seed + flags.games))
    if flaws := report(configuration, balance):
        sys.exit("\n".join(flaws))


if __name__ == "__main__":
    main()
