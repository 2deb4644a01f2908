"""The five-line bot."""

from delve_bots import play


def choose(turn):
    return turn.legal_actions[0]


play(choose)
