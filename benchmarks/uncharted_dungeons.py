"""Checks, seed by seed, that no zones overlap, that every dungeon can be finished, and that every game ends.

python -m benchmarks.uncharted_dungeons --seeds 100000 --option zones=8
"""

from __future__ import annotations

import argparse

import numpy as np
from scipy import ndimage

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games import Configuration, load_game
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Row, entry
from delve_games.compiled.kernel import match_rng
from delve_games.compiled.playouts import Scratch, play_at_random, play_by_policy
from delve_games.options import parse_options
from delve_games.uncharted.records import Ending, State, Terrain
from delve_games.uncharted.survey import Surveyor

MAX_TURNS = 10_000


def flaws(view: pb.UnchartedView) -> list[str]:
    """Judges a whole dungeon from its typed view, with none of the rules' own geometry."""
    left, top = min(zone.corner.x for zone in view.zones), min(zone.corner.y for zone in view.zones)
    filled, walkable, insides = np.zeros((128, 128), int), np.zeros((128, 128), bool), []
    for zone in view.zones:
        grid = np.array(zone.terrain).reshape(-1, zone.width)
        x, y = zone.corner.x - left, zone.corner.y - top
        area = np.s_[y : y + grid.shape[0], x : x + zone.width]
        filled[area] += grid != Terrain.ROCK
        walkable[area] |= (grid == Terrain.FLOOR) | (grid == Terrain.OPEN_DOOR)
        insides.append(np.s_[y + 1 : y + grid.shape[0] - 1, x + 1 : x + zone.width - 1])
    claimed = np.zeros_like(filled)
    for inside in insides:
        claimed[inside] += 1
    checks = {
        "zones overlap": max(filled.max(), claimed.max()) > 1,
        "some floor cannot be reached": ndimage.label(walkable)[1] != 1,
        "a zone is missing": view.zones_to_come > 0,
    }
    return [flaw for flaw, is_found in checks.items() if is_found]


@entry
def _play(rules: Rules, state: Row, scratch: Scratch, at_random: bool) -> None:
    calls.setup(rules, state, scratch.chance, scratch.log)
    if at_random:
        play_at_random(rules, state, scratch)
    else:
        play_by_policy(rules, state, scratch, MAX_TURNS)


def final_state(configuration: Configuration, seed: int, scratch: Scratch, *, at_random: bool) -> State:
    state = np.zeros(configuration.kernel.state_bytes, np.uint8)
    scratch.chance.streams[:] = match_rng(seed).streams
    _play(configuration.kernel.rules, state, scratch, at_random)
    return State.over(state)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100_000)
    parser.add_argument("--seats", type=int, default=2)
    parser.add_argument("--option", action="append", default=[], metavar="KEY=VALUE")
    flags = parser.parse_args()
    configuration = load_game("uncharted").configure(flags.seats, parse_options(flags.option))
    surveyor, scratch = Surveyor(configuration), Scratch.new()
    problems, longest = [], 0
    for seed in range(flags.seeds):
        problems += [f"seed {seed}: {flaw}" for flaw in flaws(surveyor.survey(seed).view)]
        for at_random in (True, False):
            state = final_state(configuration, seed, scratch, at_random=at_random)
            longest = max(longest, state.turn)
            if state.ending not in list(Ending):
                problems.append(f"seed {seed}: the game does not end")
    print(*problems[:20], sep="\n", end="\n" * bool(problems))
    print(f"{len(problems)} problems in {flags.seeds:,} dungeons and twice as many games.", end=" ")
    print(f"The longest game took {longest} turns.")
    raise SystemExit(bool(problems))


if __name__ == "__main__":
    main()
