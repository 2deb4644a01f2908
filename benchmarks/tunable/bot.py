"""Plays Fortune by rules of thumb, but for a share of random moves that its options decide."""

from blunders import blunder_rate

from delve_arena.v1.fortune_pb2 import FORTUNE_COMPANION_CHAMPION, FortuneAction
from delve_bots import options, play

RATE = blunder_rate(options())


def choose(turn):
    actions = turn.legal_actions
    pick, chance = divmod(turn.seed, 1 << 20)
    if chance < RATE * (1 << 20):
        return actions[pick % len(actions)]
    merits = [merit(turn, action) for action in turn.details]
    return actions[merits.index(max(merits))]


def merit(turn, action):
    if action.kind == FortuneAction.KIND_SEEK:
        me, risk = turn.view.players[turn.seat], turn.view.flee_chance
        return 4 * (1 - risk) - risk * (2 * me.pouch + me.fresh_experience)
    if action.kind == FortuneAction.KIND_DESCEND:
        me = turn.view.players[turn.seat]
        return 1 if me.depth <= me.level else -1
    if action.kind == FortuneAction.KIND_SLAY:
        return -len(action.companions)
    return action.count - 0.5 * (FORTUNE_COMPANION_CHAMPION in action.companions)


play(choose)
