"""Every OpenSpiel game: the conformance suite, one search, and a small rated tournament. `make openspiel`."""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from delve_bots.builtin import built_in, playable
from delve_games import DelveError, InputError, Playthrough, load_game
from delve_games.conformance import check_game
from delve_games.openspiel.loading import all_names
from delve_games.plain.adapter import plain_logic
from delve_tournament import run_tournament

TARGET = 85
QUICKER = {"bridge_uncontested_bidding": "(num_redeals=1)"}
"""By default, it takes seconds to score one match."""


def try_game(name: str, rounds: int, folder: Path) -> tuple[str, str]:
    """Returns how far a game gets, and a note. Raises DelveError if it fails."""
    try:
        game = load_game(f"openspiel:{name}{QUICKER.get(name, '')}")
    except InputError as error:
        return "refused", str(error)
    for result in check_game(game, matches=3):
        if result.status == "failed":
            raise DelveError(f"{result.claim}: {result.message}")
    configuration, note = game.configure(), "mcts cannot play it"
    if "mcts" in playable(configuration):
        match, logic = Playthrough(configuration, 1), plain_logic(configuration)
        packed = logic.pack(logic.sample(match.state, match.mover, Random(0)))
        match.apply(built_in("mcts", {"sims": 20}).policy(configuration).choose(packed, 0, 1.0))
        note = ""
    try:
        configuration.check_rated()
    except InputError:
        return "unrated", "it has one side"
    if not rounds:
        return "checked", note
    bots = [f"random{seat}=random" for seat in range(configuration.seats)]
    run = run_tournament(bots, game=game.name, rounds=rounds, seed=1, workers=1, move_time="60s", out=folder)
    if run.faults or run.matches != run.scheduled or len(run.ratings.standings) != len(bots):
        raise DelveError("The tournament has a fault, a missing match or an unrated bot.")
    return "rated", note


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="by default, every game")
    parser.add_argument("--rounds", type=int, default=2, help="of each tournament, or 0 for none")
    flags, statuses = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as runs:
        for number, name in enumerate(flags.names or all_names()):
            began = time.monotonic()
            try:
                status, note = try_game(name, flags.rounds, Path(runs, str(number)))
            except DelveError as error:
                status, note = "FAILED", str(error)
            statuses.append(status)
            print(f"{name:34} {status:8} {time.monotonic() - began:5.1f} s  {note}".rstrip(), flush=True)
    print(", ".join(f"{statuses.count(status)} {status}" for status in sorted(set(statuses))))
    is_whole = flags.rounds and not flags.names
    sys.exit("FAILED" in statuses or bool(is_whole and statuses.count("rated") < TARGET))


if __name__ == "__main__":
    main()
