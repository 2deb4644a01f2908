from delve_bots import play


def choose(turn):
    return turn.legal_actions[(turn.seed + turn.view.supply) % len(turn.legal_actions)]


play(choose)
