"""Fills the chairs of a new table: their names, their bots and their characters."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence

from delve_arena.v1 import lobby_pb2 as pb
from delve_bots.builtin import BUILT_IN, built_in
from delve_games.errors import InputError, suggest
from delve_games.game import Configuration, Game
from delve_games.guide import guide_to
from delve_games.playthrough import Playthrough
from delve_games.seeds import SEED_BYTES
from delve_games.settings import MAX_NAME_LENGTH, check_name, name_key
from delve_hub import configurations
from delve_hub.league import versions
from delve_hub.league.folder import League
from delve_hub.lobby.table import Bot, Chair, new_code
from delve_server.refusals import NotFoundError, NotNowError

MAX_DEALS = 1000
"""The seeds tried for a character. With 24 characters, all of them miss less than once in 10^18 times."""


def require_league(league: League | None) -> League:
    if league is None:
        raise NotNowError("This server runs no league. It needs `delve serve --league DIR`.")
    return league


def seat_name(given: str, seat: int) -> str:
    return check_name(given.strip() or f"Player {seat + 1}")


def distinct(name: str, taken: Iterable[str]) -> str:
    """Returns the name, with a number if it is taken."""
    keys = set(map(name_key, taken))
    numbered = (f"{name[: MAX_NAME_LENGTH - 4]} {number}" for number in itertools.count(2))
    return next(free for free in itertools.chain([name], numbered) if name_key(free) not in keys)


def with_distinct_names(chairs: Sequence[Chair], host: int) -> tuple[Chair, ...]:
    named, taken = list(chairs), [chairs[host].name]
    for seat, chair in enumerate(chairs):
        if chair.bot:
            named[seat] = Chair(distinct(chair.bot.name, taken), chair.bot)
            taken.append(named[seat].name)
    return tuple(named)


def chair_for(guest: pb.Guest, game: Game, league: League | None) -> Chair:
    if guest.friend:
        return Chair(code=new_code())
    if guest.HasField("league_bot"):
        version = _in_play(require_league(league), guest.league_bot, game)
        return Chair(version.label, Bot(version.label, version.id))
    if not guest.bot:
        raise InputError("Each guest must be a friend, a bot or a league_bot.")
    if (name := guest.bot.lower()) not in BUILT_IN:
        raise NotFoundError(f"There is no opponent {name[:80]!r}. {suggest(name[:80], BUILT_IN)}")
    return Chair(name, Bot(name))


def default_opponent(configuration: Configuration) -> str:
    return "normal" if configuration.game.can_search(configuration) else "random"


def check_playable(chairs: Iterable[Chair], configuration: Configuration) -> None:
    """Raises InputError if the game lacks what a built-in bot needs."""
    for chair in chairs:
        if chair.bot and chair.bot.version is None:
            built_in(chair.bot.name, {}).check_game(configuration)


def check_hosted(chairs: Iterable[Chair], can_host: Callable[[Bot], bool]) -> None:
    if not all(can_host(chair.bot) for chair in chairs if chair.bot):
        raise NotNowError("This league has no working sandbox, so its bots cannot play. Tell its organiser.")


def is_custom(configuration: Configuration, league: League | None) -> bool:
    """Whether a configuration is neither that of one of its game's setups, nor a ladder's."""
    game, seats = configuration.game, configuration.seats
    setups = [setup for setup in guide_to(game).setups if setup.min_seats <= seats <= setup.max_seats]
    usual = [game.configure(seats, setup.options) for setup in setups]
    if league:
        usual += [ladder.configuration for ladder in league.ladders]
    return all(configuration.id != other.id for other in usual)


def _in_play(league: League, wanted: pb.LeagueBot, game: Game) -> versions.Version:
    listed = versions.of_bot(league, wanted.author, wanted.bot)
    if (version := next((v for v in listed if v.status == versions.ACTIVE), None)) is None:
        raise NotFoundError(f"{listed[0].bot} has no version in play. The standings give the bots that have.")
    if version.is_remote:
        raise NotNowError(f"{version.label} runs on its author's machine, so this server cannot seat it.")
    if not version.manifest.plays(game.name):
        raise InputError(f"{version.label} does not play {game.title}. Choose another bot, or game.")
    return version


def seed_for_character(configuration: Configuration, character: str, seat: int, first: int) -> int:
    """Returns the first seed from this one on that deals the seat its character.

    An option could fix the character too, but each choice would be a new configuration for the bots to load.
    """
    game, configuration = configuration.game, configurations.compiled(configuration)
    known = {name_key(name): name for name in game.characters(configuration)}
    if (wanted := known.get(name_key(character.strip()))) is None:
        raise InputError(
            f"There is no character {character[:80]!r}. {suggest(character[:80], known.values())}"
        )
    for seed in (number % (1 << 8 * SEED_BYTES) for number in range(first, first + MAX_DEALS)):
        if game.character_in(configuration, Playthrough(configuration, seed).view(seat), seat) == wanted:
            return seed
    raise InputError(f"These options never give your seat the {wanted}. Leave out the one or the other.")
