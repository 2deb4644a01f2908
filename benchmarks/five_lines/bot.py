from delve_bots import play


def choose(turn):
    return turn.legal_actions[0 if turn.view.flee_chance < 0.3 else -1]


play(choose)
