"""Plays Connect Four at random, from the board in its view, as the agent of the peer does."""

import json

from delve_bots import play


def choose(turn):
    columns = json.loads(turn.view.json)["columns"]
    open_columns = [column for column, discs in enumerate(columns) if len(discs) < 6]
    return open_columns[turn.seed % len(open_columns)]


play(choose)
