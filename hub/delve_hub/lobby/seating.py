"""Reads a request for a table: what is played, who sits where, and whether it is rated."""

from __future__ import annotations

import itertools
import secrets
from collections.abc import Iterable, Sequence

from delve_arena.v1 import lobby_pb2 as pb
from delve_bots.builtin import BUILT_IN
from delve_games.errors import InputError, suggest
from delve_games.game import Configuration, Game
from delve_games.guide import Setup, guide_to
from delve_games.playthrough import Playthrough
from delve_games.registry import game_names
from delve_games.seeds import SEED_BYTES, parse_seed, secret_seed
from delve_games.settings import MAX_NAME_LENGTH, check_name, name_key
from delve_games.wording import count_of
from delve_hub import configurations
from delve_hub.league import people, versions
from delve_hub.league.folder import Ladder, League
from delve_hub.lobby.table import Bot, Chair, Challenge, TableRecord, new_code
from delve_server.admission import find_game, read_clock
from delve_server.refusals import NotFoundError, NotNowError

DEFAULT_OPPONENT = "normal"
MAX_DEALS = 1000
"""The seeds tried for a character. With 24 characters, all of them miss less than once in 10^18 times."""


def plan_table(
    request: pb.CreateTableRequest, token_hash: str, address: str | None, league: League | None
) -> tuple[TableRecord, Configuration]:
    """Returns the table that a request asks for. It may compile a game, so keep it off the event loop."""
    game = find_game(request.game or game_names()[0])
    setup, clock = _setup(game, request.setup), read_clock(request.clock)
    guests = list(request.guests) or [pb.Guest(bot=DEFAULT_OPPONENT)] * (setup.usual_seats - 1)
    if not setup.min_seats <= len(guests) + 1 <= setup.max_seats:
        raise InputError(
            f"This way to play {game.title} has {setup.min_seats} to {setup.max_seats} seats, "
            f"but you and {count_of(len(guests), 'guest')} need {len(guests) + 1}."
        )
    chairs = [_chair(guest, game, league) for guest in guests]
    person = people.holder_of(require_league(league), request.person_token) if request.person_token else None
    is_challenge = bool(chairs) and all(chair.bot and chair.bot.version for chair in chairs)
    ladders = league.ladders if league and is_challenge else []
    configuration, ladder = _configuration(request, game, setup, len(chairs) + 1, ladders)
    is_rated = not (request.seed or request.character)
    challenge = Challenge(person.id, ladder.id) if person and ladder and is_rated else None

    host = _host_seat(configuration, setup, is_drawn=bool(challenge))
    name = seat_name(request.name or (person.name if person else ""), host)
    chairs.insert(host, Chair(name, token_hash=token_hash))
    seed = parse_seed(request.seed) if request.seed else secret_seed()
    if request.character:
        seed = _seed_for_character(configuration, request.character, host, seed)
    ids = secrets.token_hex(12), secrets.token_hex(8)
    is_custom = bool(request.options or request.components_toml) and not ladder
    seated, is_seeded = _with_distinct_names(chairs, host), bool(request.seed)
    record = TableRecord(*ids, seed, clock, seated, host, address, challenge, is_custom, is_seeded=is_seeded)
    return record, configuration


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


def _with_distinct_names(chairs: Sequence[Chair], host: int) -> tuple[Chair, ...]:
    named, taken = list(chairs), [chairs[host].name]
    for seat, chair in enumerate(chairs):
        if chair.bot:
            named[seat] = Chair(distinct(chair.name, taken), chair.bot)
            taken.append(named[seat].name)
    return tuple(named)


def _setup(game: Game, name: str) -> Setup:
    setups = {setup.name: setup for setup in guide_to(game).setups}
    if (setup := setups.get(name.lower() or next(iter(setups)))) is None:
        raise NotFoundError(f"{game.title} has no setup {name[:80]!r}. {suggest(name[:80], setups)}")
    return setup


def _chair(guest: pb.Guest, game: Game, league: League | None) -> Chair:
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


def _in_play(league: League, wanted: pb.LeagueBot, game: Game) -> versions.Version:
    listed = versions.of_bot(league, wanted.author, wanted.bot)
    if (version := next((v for v in listed if v.status == versions.ACTIVE), None)) is None:
        raise NotFoundError(f"{listed[0].bot} has no version in play. The standings give the bots that have.")
    if version.is_remote:
        raise NotNowError(f"{version.label} runs on its author's machine, so this server cannot seat it.")
    if not version.manifest.plays(game.name):
        raise InputError(f"{version.label} does not play {game.title}. Choose another bot, or game.")
    return version


def _configuration(
    request: pb.CreateTableRequest, game: Game, setup: Setup, seats: int, ladders: Sequence[Ladder]
) -> tuple[Configuration, Ladder | None]:
    """Returns a table's configuration, and which of `ladders` has it, if any.

    A request with no options or components of its own takes those of a ladder for its game and seats.
    """
    options = dict(request.options) | setup.options
    asked_json = configurations.requested_json(game, seats, options, request.components_toml)
    asked = configurations.from_json(asked_json)
    alike = [each for each in ladders if (each.configuration.game, each.configuration.seats) == (game, seats)]
    same = [ladder for ladder in alike if ladder.configuration.id == asked.id]
    if ladder := next(iter(same if options or request.components_toml else same or alike), None):
        return configurations.compiled(ladder.configuration), ladder
    return asked, None


def _host_seat(configuration: Configuration, setup: Setup, *, is_drawn: bool) -> int:
    if setup.role is None:
        return secrets.randbelow(configuration.seats) if is_drawn else 0
    roles = configuration.game.roles(configuration) or ()
    if setup.role not in roles:
        raise InputError(f"With these options, no seat plays the {setup.role}. Choose another setup.")
    return roles.index(setup.role)


def _seed_for_character(configuration: Configuration, character: str, seat: int, first: int) -> int:
    """Returns the first seed from this one on that deals the seat its character.

    An option could fix the character too, but each choice would be a new configuration for the bots to load.
    """
    game = configuration.game
    known = {name_key(name): name for name in game.characters(configuration)}
    if (wanted := known.get(name_key(character.strip()))) is None:
        raise InputError(
            f"There is no character {character[:80]!r}. {suggest(character[:80], known.values())}"
        )
    for seed in (number % (1 << 8 * SEED_BYTES) for number in range(first, first + MAX_DEALS)):
        if game.character_in(configuration, Playthrough(configuration, seed).view(seat), seat) == wanted:
            return seed
    raise InputError(f"These options never give your seat the {wanted}. Leave out the one or the other.")
