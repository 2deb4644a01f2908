"""A table that is yet to be created: the game, the person's place in it, and who takes the other seats."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from delve_arena.v1 import lobby_pb2 as pb
from delve_arena.v1.arena_pb2 import Clock
from delve_games.errors import InputError, suggest
from delve_games.wording import count_of
from delve_runner.packaging.entries import Entry, read_entries


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """The flags that describe a new table. What is left out takes a value that suits a newcomer."""

    game: str | None = None
    side: str | None = None
    character: str | None = None
    players: int | None = None
    level: str | None = None
    bots: Sequence[str] = ()
    challenges: Sequence[str] = ()
    ladder: str = ""
    friends: int = 0
    game_options: Mapping[str, str] = field(default_factory=dict)
    components: str = ""
    """The text of a component file."""
    seed: str = ""
    clock: Clock | None = None


class Participant(NamedTuple):
    """A bot or a friend in one of the other seats, on either side."""

    name: str
    guest: pb.Guest
    entry: Entry | None = None
    """A bot for this machine to run."""


FRIEND = Participant("a friend", pb.Guest(friend=True))


def lobby_bot(name: str) -> Participant:
    return Participant(name, pb.Guest(bot=name))


def league_bot(name: str) -> Participant:
    author, _, bot = name.rpartition("/")
    return Participant(name, pb.Guest(league_bot=pb.LeagueBot(author=author, bot=bot)))


@dataclass
class TableDraft:
    """A table's settings, which the menus change before the table is created."""

    guide: pb.Guide
    setup: pb.Setup
    default_bot: Participant
    """Takes each seat that nobody else is named for."""
    others: list[Participant] = field(default_factory=list)
    character: str = ""
    ladder: str = ""
    """The ladder from which a league bot was picked."""
    game_options: dict[str, str] = field(default_factory=dict)
    options: TableOptions = field(default_factory=TableOptions)

    @property
    def seats(self) -> int:
        return len(self.others) + 1

    def resize(self, seats: int) -> None:
        if seats != self.seats:
            self.ladder = ""
        self.others = (self.others + [self.default_bot] * seats)[: seats - 1]

    def request(self, name: str) -> pb.CreateTableRequest:
        return pb.CreateTableRequest(
            game=self.guide.game.name,
            setup=self.setup.name,
            name=name,
            character=self.character,
            guests=[other.guest for other in self.others],
            options=self.game_options,
            ladder=self.ladder,
            components_toml=self.options.components,
            clock=self.options.clock,
            seed=self.options.seed,
        )


def usual_opponents(lobby: pb.GetLobbyResponse, guide: pb.Guide) -> list[pb.Opponent]:
    """Returns the levels, or if none can play the game, the bots that can."""
    able = [opponent for opponent in lobby.opponents if opponent.name in guide.opponents]
    return [opponent for opponent in able if opponent.is_level] or able


def draft_table(options: TableOptions, lobby: pb.GetLobbyResponse, name: str) -> TableDraft:
    """Raises InputError if the server offers no such table."""
    guide = lobby.guides[_find(options.game, [guide.game.name for guide in lobby.guides], "game")]
    levels = [opponent.name for opponent in usual_opponents(lobby, guide)]
    if options.level and not guide.game.can_search:
        raise InputError(f"The levels search, and {guide.game.title} cannot be searched. Leave --level out.")
    others = _bots(options.bots, lobby, name) + [league_bot(bot) for bot in options.challenges]
    others += [FRIEND] * options.friends
    seats = options.players or (len(others) + 1 if others else None)
    setups = list(guide.setups)
    if options.side:
        setups = [setups[_find(options.side, [setup.name for setup in setups], "side")]]
    fitting = [setup for setup in setups if seats is None or setup.min_seats <= seats <= setup.max_seats]
    if not fitting:
        least, most = min(setup.min_seats for setup in setups), max(setup.max_seats for setup in setups)
        what = guide.game.title + (f", with --side {setups[0].name}," if options.side else "")
        counts = f"{least} to {most}" if least < most else least
        raise InputError(f"{what} seats {counts} players, not {seats}.")
    setup = fitting[0]
    if seats and len(others) >= seats:
        raise InputError(f"You and {count_of(len(others), 'other')} need more seats than --players {seats}.")
    draft = TableDraft(
        guide, setup, lobby_bot(levels[_find(options.level, levels, "level")]), others, options=options
    )
    draft.resize(seats or setup.seats)
    # The server checks a character, since a component file brings its own.
    draft.character = options.character or ""
    draft.ladder, draft.game_options = options.ladder, dict(options.game_options)
    return draft


def _find(wanted: str | None, names: Sequence[str], noun: str) -> int:
    folded = [name.casefold() for name in names]
    if wanted is not None and wanted.strip().casefold() not in folded:
        raise InputError(f"There is no {noun} {wanted[:80]!r}. {suggest(wanted[:80], names)}")
    return 0 if wanted is None else folded.index(wanted.strip().casefold())


def _bots(texts: Sequence[str], lobby: pb.GetLobbyResponse, name: str) -> list[Participant]:
    offered = {opponent.name for opponent in lobby.opponents}
    entries = iter(read_entries([text for text in texts if text.lower() not in offered], taken=[name]))
    others = []
    for text in texts:
        entry = None if text.lower() in offered else next(entries)
        others.append(Participant(entry.name, FRIEND.guest, entry) if entry else lobby_bot(text.lower()))
    return others
