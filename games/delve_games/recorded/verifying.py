"""Checks stored matches against the rules, in compiled code if the game has any."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from delve_games import playback
from delve_games.game import Configuration
from delve_games.replay import Replay
from delve_games.results import rank_seats


class Claim(NamedTuple):
    """The record of a match that no seat left."""

    seed: int
    actions: NDArray[np.unsignedinteger[Any]]
    ranks: list[int]
    points: list[float]


def confirm(configuration: Configuration, claims: Sequence[Claim]) -> list[bool]:
    """Plays many matches of a compiled game at once, and returns whether the rules bear each claim out."""
    from delve_games.recorded.playing import Ending, play_all

    if not claims:
        return []
    played = play_all(configuration, [claim.seed for claim in claims], [claim.actions for claim in claims])
    found = zip(
        (played.endings == Ending.OVER).tolist(),
        rank_seats(played.payoffs, False).tolist(),
        played.points.tolist(),
        strict=True,
    )
    return [each == (True, claim.ranks, claim.points) for each, claim in zip(found, claims, strict=True)]


def verify_quickly(replay: Replay) -> None:
    """As `playback.verify`, but a compiled game does not put its events into words."""
    configuration = replay.configuration
    if configuration.game.is_compiled and max(replay.actions, default=0) < configuration.game.action_count:
        from delve_games.recorded.playing import Ending, play_all

        (ending,), (payoffs,), (points,) = play_all(
            configuration, [replay.seed], [np.array(replay.actions, int)]
        )
        if ending != Ending.REFUSED:
            playback.check_result(
                replay, (payoffs.tolist(), points.tolist()) if ending == Ending.OVER else None
            )
            return
    playback.verify(replay)  # This says which action is refused, and why.
