"""The typed messages are enough to play well: this bot reads nothing else, and finds no path of its own."""

import random

import pytest

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games import Playthrough
from tests.games.uncharted.scene import RELEASED, configure

Action = pb.UnchartedAction
GAMES = 30


def worth(view, action):
    """Rushes from door to door until a boss shows, and then sets about it."""
    bosses = {figure.id for figure in view.figures if figure.role == pb.UNCHARTED_ROLE_BOSS}
    if action.kind == Action.KIND_MOVE:
        steps = action.steps_to_enemy if bosses else action.steps_to_door
        return 1 / (1 + steps) + bool(bosses & set(action.beside)) - 0.2 * action.counters
    doors = {lock.id for lock in view.locks if len(lock.squares) == 2}
    if doors & set(action.targets) and not bosses:
        return 3
    blows = [attack for attack in action.attacks if attack.attacker == action.figure]
    near = action.kind == Action.KIND_FIGHT
    return sum(attack.chance * (4 if attack.target in bosses else 1 if near else 0.1) for attack in blows)


def heroes_wins(choose):
    configuration = configure(events=[card | {"goal": "kill_boss"} for card in RELEASED["events"]])
    wins = 0
    for seed in range(GAMES):
        match, dice = Playthrough(configuration, seed), random.Random(seed)
        while not match.over:
            legal = match.legal_actions()
            if match.mover == 0:
                observation = configuration.kernel.observe(match.state, 0)
                details = {action: configuration.details(observation, action) for action in legal}
                match.apply(choose(configuration.view(match.state, 0), details, dice))
            else:
                match.apply(dice.choice(legal))
        wins += match.view().ending == pb.UNCHARTED_ENDING_GOAL
    return wins


@pytest.mark.slow
def test_heroes_who_read_only_the_typed_view_beat_a_random_overlord_and_random_heroes_do_not():
    assert (
        heroes_wins(lambda view, details, _: max(details, key=lambda a: worth(view, details[a]))) > GAMES / 2
    )
    assert heroes_wins(lambda _, details, dice: dice.choice(list(details))) < GAMES / 10
