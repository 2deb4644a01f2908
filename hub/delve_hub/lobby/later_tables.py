"""Plans a table that follows from a finished match: a rematch, or one that plays on from a position."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import replace

from delve_arena.v1 import lobby_pb2 as pb
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.playthrough import Playthrough
from delve_games.replay import Replay
from delve_games.seeds import secret_seed
from delve_hub.league import versions
from delve_hub.league.folder import League
from delve_hub.lobby import seating
from delve_hub.lobby.table import Chair, TableRecord, new_code, new_ids
from delve_server.clock import Clock
from delve_server.refusals import NotFoundError


def plan_rematch(
    earlier: TableRecord, configuration: Configuration, host: int, address: str | None, league: League | None
) -> TableRecord:
    """Returns the rematch that a seat offers. Keep it off the event loop."""
    chairs = [
        chair if seat == host else _for_rematch(chair, configuration, league)
        for seat, chair in enumerate(earlier.chairs)
    ]
    chairs[host] = replace(chairs[host], code="")
    if earlier.challenge and not configuration.game.roles(configuration):
        chair, host = chairs.pop(host), secrets.randbelow(configuration.seats)
        chairs.insert(host, chair)
    seed = secret_seed()
    for seat, chair in enumerate(chairs):
        if chair.character:  # Only the first host chooses one.
            seed = seating.seed_for_character(configuration, chair.character, seat, seed)
    return TableRecord(
        *new_ids(),
        seed=seed,
        clock=earlier.clock,
        chairs=seating.with_distinct_names(chairs, host),
        host=host,
        address=address,
        challenge=earlier.challenge,
        is_custom=earlier.is_custom,
        rematch_of=earlier.id,
    )


def _for_rematch(chair: Chair, configuration: Configuration, league: League | None) -> Chair:
    """Returns a friend's chair empty, and a league bot's with the version that is now in play."""
    if not chair.bot:
        return Chair(code=new_code(), character=chair.character)
    if chair.bot.version is None:
        return chair
    if not (found := versions.select(seating.require_league(league), "id = ?", chair.bot.version)):
        raise NotFoundError(f"The league no longer has {chair.bot.name}. Set a new table.")
    guest = pb.Guest(league_bot=pb.LeagueBot(author=found[0].author_name, bot=found[0].bot))
    return seating.chair_for(guest, configuration.game, league)


def plan_play_on(
    request: pb.PlayOnRequest,
    replay: Replay,
    earlier: Sequence[Chair],
    host: Chair,
    address: str | None,
    league: League | None,
) -> TableRecord:
    """Returns a table for a position of a replay. `earlier` are its chairs, if it was played at a table."""
    configuration, last = replay.configuration, _last_decision(replay)
    if request.decision > last:
        raise InputError(f"This match can be played on from decisions 0 to {last}, not {request.decision}.")
    built_in = {seat: c.bot.name for seat, c in enumerate(earlier) if c.bot and c.bot.version is None}
    names = (
        request.bot or built_in.get(seat, seating.default_opponent(configuration))
        for seat in range(configuration.seats)
    )
    chairs = [seating.chair_for(pb.Guest(bot=name), configuration.game, None) for name in names]
    chairs[request.seat] = host
    seating.check_playable(chairs, configuration)
    return TableRecord(
        *new_ids(),
        seed=replay.seed,
        clock=Clock(),
        chairs=seating.with_distinct_names(chairs, request.seat),
        host=request.seat,
        address=address,
        challenge=None,
        is_custom=seating.is_custom(configuration, league),
        is_played_on=True,
    )


def _last_decision(replay: Replay) -> int:
    """Returns the number of the last decision that was asked. A forfeit may have left it unanswered."""
    match = Playthrough(replay.configuration, replay.seed)
    for action in replay.actions:
        match.apply(action)
    return len(replay.actions) - 1 if match.over else len(replay.actions)
