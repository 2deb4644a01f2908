"""Plays Dungeon of Fortune as `learned` does, but spends a companion on every chest that it finds."""

import numpy as np

from delve_arena.v1.fortune_pb2 import FortuneAction
from delve_bots import play
from delve_bots.builtin import built_in
from delve_games import load_game

POLICY = built_in("learned", {}).policy(load_game("fortune").configure())


def choose(turn):
    for action, details in reversed(list(zip(turn.legal_actions, turn.details, strict=True))):
        if details.kind == FortuneAction.KIND_OPEN:
            return action
    return POLICY.choose(np.frombuffer(turn.message.packed_observation, np.uint8).copy(), turn.seed, 60)


play(choose)
