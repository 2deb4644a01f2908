"""The result of a match in words: who won, and why it ended."""

from __future__ import annotations

from collections.abc import Sequence

from delve_games.buffers import NOBODY
from delve_games.game import Configuration
from delve_games.logic import State
from delve_games.results import Departure, Forfeit
from delve_games.wording import join_words

_FORFEITS = {
    Forfeit.CRASH: "crashed",
    Forfeit.TIMEOUT: "ran out of time",
    Forfeit.ILLEGAL: "gave an illegal answer",
    Forfeit.RESIGNED: "resigned",
}


def verdict(sides: Sequence[int], names: Sequence[str], won: Sequence[bool]) -> str:
    """Says who won. `won` is from `results.winners`."""
    winners = [seat for seat, has_won in enumerate(won) if has_won]
    if not winners:
        return f"{join_words(names)} {'loses' if len(names) == 1 else 'lose'}."
    who = join_words([names[seat] for seat in winners])
    if len({sides[seat] for seat in winners}) > 1:
        return f"{who} share first place."
    return f"{who} {'wins' if len(winners) == 1 else 'win'}."


def reason(
    configuration: Configuration, state: State, names: Sequence[str], departures: Sequence[Departure]
) -> str:
    """Says why a match is over, given its last state: by the game's rules, or because seats have left."""
    if configuration.logic.mover(state) == NOBODY:
        return configuration.game.reason(configuration, configuration.view(state))
    return join_words([f"{names[left.seat]} {_FORFEITS[left.forfeit]}" for left in departures]) + "."
