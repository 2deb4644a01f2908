"""Remembers how every match ended, and says when one goes just as an earlier one did."""

from delve_bots import play

endings = set()


def remember(ending):
    position = ending.view.SerializeToString()
    print("seen before" if position in endings else "new")
    endings.add(position)


play(lambda turn: turn.legal_actions[0], on_end=remember)
