"""A Fortune bot that is stronger the higher its `care`, and fails if its `mood` says so."""

from delve_arena.v1.fortune_pb2 import FortuneAction
from delve_bots import options, play

CARE, MOOD = float(options()["care"]), options()["mood"]
assert MOOD != "absent"
seeds = set()


def choose(turn):
    assert MOOD != "cross", "It is cross."
    if turn.seed in seeds:
        print("This process has met this seed before.")
    seeds.add(turn.seed)
    actions = turn.legal_actions
    pick, chance = divmod(turn.seed, 1000)
    if chance >= 1000 * CARE:
        return actions[pick % len(actions)]
    if turn.details[0].kind == FortuneAction.KIND_SEEK:
        return actions[-1] if turn.view.flee_chance > 0.3 else actions[0]
    return max(zip((what.count for what in turn.details), actions, strict=True), key=lambda pair: pair[0])[1]


play(choose)
