"""Reads a request for a table: what is played, who sits where, and whether it is rated."""

from __future__ import annotations

import contextlib
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from delve_arena.v1 import lobby_pb2 as pb
from delve_games.errors import InputError, OptionError, suggest
from delve_games.game import Configuration, Game
from delve_games.guide import Setup, guide_to
from delve_games.options import option_text
from delve_games.seeds import parse_seed, secret_seed
from delve_games.wording import count_of, join_words
from delve_hub.league import people
from delve_hub.league.folder import Ladder, League
from delve_hub.lobby import seating
from delve_hub.lobby.table import Bot, Chair, Challenge, TableRecord, chair_messages, new_ids
from delve_server.admission import check_token, configure, find_game, read_clock
from delve_server.clock import Clock
from delve_server.refusals import NotFoundError, RefusedError


class FieldError(Exception):
    """A refusal of a request for a table, with the field that is at fault."""

    def __init__(self, field: str, refusal: InputError | RefusedError) -> None:
        super().__init__(refusal)
        self.refusal, self.problem = refusal, pb.FieldProblem(field=field, message=str(refusal))
        if isinstance(refusal, OptionError):
            self.problem = pb.FieldProblem(field=f"options.{refusal.option}", message=refusal.problem)


@contextlib.contextmanager
def _reading(field: str) -> Iterator[None]:
    try:
        yield
    except (InputError, RefusedError) as refusal:
        raise FieldError(field, refusal) from None


@dataclass(frozen=True, kw_only=True)
class TablePlan:
    """The table that a request asks for. Its host has no token yet, and its rules may not be compiled."""

    configuration: Configuration
    chairs: tuple[Chair, ...]
    host: int
    is_seat_drawn: bool
    seed: int
    is_seeded: bool
    is_custom: bool
    clock: Clock
    person: people.Person | None
    ladder: Ladder | None
    """The one on which it is rated, if it is."""
    why_unrated: str

    def record(self, token_hash: str, address: str | None) -> TableRecord:
        chairs = list(self.chairs)
        chairs[self.host] = replace(chairs[self.host], token_hash=token_hash)
        challenge = Challenge(self.person.id, self.ladder.id) if self.person and self.ladder else None
        return TableRecord(
            *new_ids(),
            seed=self.seed,
            clock=self.clock,
            chairs=tuple(chairs),
            host=self.host,
            address=address,
            challenge=challenge,
            is_custom=self.is_custom,
            is_seeded=self.is_seeded,
        )

    def preview(self) -> pb.PreviewTableResponse:
        chairs = chair_messages(self.chairs, self.configuration)
        preview = pb.PreviewTableResponse(seating=self._seating(chairs), rating=self.why_unrated)
        if self.is_seat_drawn:
            chairs.insert(0, chairs.pop(self.host))
        else:
            preview.seat = self.host
        preview.chairs.extend(chairs)
        if self.ladder:
            preview.ladder.CopyFrom(self.ladder.message())
            preview.rating = f"Rated on the ladder {preview.ladder.label}, with no hints."
        return preview

    def _seating(self, chairs: Sequence[pb.Chair]) -> str:
        friends = [seat for seat, chair in enumerate(chairs) if not (chair.is_bot or seat == self.host)]
        by_role: dict[str, list[str]] = {}
        for seat, chair in enumerate(chairs):
            name = "you" if seat == self.host else chair.name
            if seat in friends:
                name = "your friend" if len(friends) == 1 else f"friend {friends.index(seat) + 1}"
            by_role.setdefault(chair.role, []).append(name)
        return " ".join(f"{role}: {join_words(names)}." for role, names in by_role.items() if role)


def plan_table(
    request: pb.CreateTableRequest,
    games: Mapping[str, Game],
    league: League | None,
    can_host: Callable[[Bot], bool],
    *,
    will_register: bool = False,
) -> TablePlan:
    """Returns the table that a request asks for, or raises FieldError. Keep it off the event loop."""
    with _reading("token"):
        check_token(request.token)
    with _reading("game"):
        game = find_game(request.game or next(iter(games)), games)
    with _reading("setup"):
        setup = _setup(game, request.setup)
    with _reading("clock"):
        clock = read_clock(request.clock)
    with _reading("guests"):
        guests = _guests(request, game, setup, league)
        seating.check_hosted(guests, can_host)
    with _reading("person_token"):
        token = request.person_token
        person = people.holder_of(seating.require_league(league), token) if token else None
    with _reading("components_toml" if request.components_toml else ""):
        configuration = _configuration(request, game, setup, len(guests) + 1)
    with _reading("guests"):
        seating.check_playable(guests, configuration)
    is_challenge = bool(guests) and all(chair.bot and chair.bot.version for chair in guests)
    with _reading("ladder"):
        ladder = _ladder(request, setup, configuration, league, is_challenge=is_challenge)
    configuration = replace(ladder.configuration, opening=0) if ladder else configuration

    reasons = {
        "this server runs no league": league is None,
        "only a match against the league's bots alone is rated": not is_challenge,
        "no ladder has this game with these seats and options": ladder is None,
        "you have chosen the seed": request.seed,
        "you have chosen your character": request.character,
        "you have not registered": not (person or will_register),
    }
    reason = next((text for text, applies in reasons.items() if applies), None)

    is_seat_drawn = setup.role is None and reason is None
    with _reading("setup"):
        host = secrets.randbelow(configuration.seats) if is_seat_drawn else _host_seat(configuration, setup)
    with _reading("name"):
        name = seating.seat_name(request.name or (person.name if person else ""), host)
    with _reading("seed"):
        seed = parse_seed(request.seed) if request.seed else secret_seed()
    if request.character:
        with _reading("character"):
            seed = seating.seed_for_character(configuration, request.character, host, seed)
    chairs = [*guests[:host], Chair(name, character=request.character), *guests[host:]]
    return TablePlan(
        configuration=configuration,
        chairs=seating.with_distinct_names(chairs, host),
        host=host,
        is_seat_drawn=is_seat_drawn,
        seed=seed,
        is_seeded=bool(request.seed),
        is_custom=seating.is_custom(configuration, league),
        clock=clock,
        person=person,
        ladder=None if reason else ladder,
        why_unrated=f"Not rated: {reason}." if reason else "",
    )


def _setup(game: Game, name: str) -> Setup:
    setups = {setup.name: setup for setup in guide_to(game).setups}
    if (setup := setups.get(name.lower() or next(iter(setups)))) is None:
        raise NotFoundError(f"{game.title} has no setup {name[:80]!r}. {suggest(name[:80], setups)}")
    return setup


def _guests(request: pb.CreateTableRequest, game: Game, setup: Setup, league: League | None) -> list[Chair]:
    guests = list(request.guests)
    if not guests:
        usual = game.configure(setup.usual_seats, setup.options)
        guests = [pb.Guest(bot=seating.default_opponent(usual))] * (setup.usual_seats - 1)
    if not setup.min_seats <= len(guests) + 1 <= setup.max_seats:
        raise InputError(
            f"This way to play {game.title} has {setup.min_seats} to {setup.max_seats} seats, "
            f"but you and {count_of(len(guests), 'guest')} need {len(guests) + 1}."
        )
    return [seating.chair_for(guest, game, league) for guest in guests]


def _configuration(request: pb.CreateTableRequest, game: Game, setup: Setup, seats: int) -> Configuration:
    """Returns the configuration that a request asks for. Raises OptionError if that is another setup's."""
    given = {key.strip().lower().replace("-", "_") for key in request.options}
    options = {key: value for key, value in setup.options.items() if key not in given} | dict(request.options)
    asked = configure(game, seats, options, request.components_toml)
    others = [other.options for other in guide_to(game).setups]
    for key in sorted(given & guide_to(game).decided_options):
        value = option_text(asked.to_json()["options"][key])
        if key in setup.options:
            contradicts = value != option_text(setup.options[key])
        else:
            contradicts = any(key in each and value == option_text(each[key]) for each in others)
        if contradicts:
            problem = f'This does not fit "{setup.title}". Leave it out, or choose another way to play.'
            raise OptionError(key, problem)
    return asked


def _ladder(
    request: pb.CreateTableRequest,
    setup: Setup,
    asked: Configuration,
    league: League | None,
    *,
    is_challenge: bool,
) -> Ladder | None:
    """Returns the ladder whose configuration a table takes: the one named, or for a challenge one that fits.

    A request fits a ladder for its game and seats if its options and its components are the ladder's, or
    are left out. So a ladder that keeps the components of an earlier release goes on taking challenges.
    """
    named = seating.require_league(league).ladder(request.ladder) if request.ladder else None
    ladders = [named] if named else league.ladders if league and is_challenge else []
    alike = [
        ladder
        for ladder in ladders
        if (ladder.configuration.game, ladder.configuration.seats) == (asked.game, asked.seats)
    ]
    same = [ladder for ladder in alike if replace(ladder.configuration, opening=0).id == asked.id]
    has_options = bool(request.options or setup.options)
    suitable = [each for each in alike if not has_options or each.configuration.options == asked.options]
    fitting = same if request.components_toml else same or suitable
    if named and not fitting:
        differs = "options or components" if alike else "game or seats"
        raise InputError(
            f"The ladder {named.message().label} does not have this table's {differs}. "
            "Change the table, or choose another ladder."
        )
    return next(iter(fitting), None)


def _host_seat(configuration: Configuration, setup: Setup) -> int:
    if setup.role is None:
        return 0
    roles = configuration.game.roles(configuration) or ()
    if setup.role not in roles:
        raise InputError(f"With these options, no seat plays the {setup.role}. Choose another setup.")
    return roles.index(setup.role)
