"""A table that is about to be set: the game, the person's place in it, and who takes the other seats."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.play.wishes import TableWishes
from delve_games.errors import InputError, suggest
from delve_games.wording import count_of
from delve_runner.packaging.entries import Entry, read_entries


class Rival(NamedTuple):
    """Who takes a seat. It may turn out to be on the person's side."""

    name: str
    guest: pb.Guest
    entry: Entry | None = None
    """A bot for this machine to run."""


FRIEND = Rival("a friend", pb.Guest(friend=True))


def seated_bot(name: str) -> Rival:
    return Rival(name, pb.Guest(bot=name))


def league_bot(name: str) -> Rival:
    author, _, bot = name.rpartition("/")
    return Rival(name, pb.Guest(league_bot=pb.LeagueBot(author=author, bot=bot)))


@dataclass
class Plan:
    guide: pb.Guide
    setup: pb.Setup
    filler: Rival
    """For the seats that nobody else is named for."""
    rivals: list[Rival] = field(default_factory=list)
    character: str = ""
    wishes: TableWishes = field(default_factory=TableWishes)

    @property
    def seats(self) -> int:
        return len(self.rivals) + 1

    def seat(self, seats: int) -> None:
        self.rivals = (self.rivals + [self.filler] * seats)[: seats - 1]

    def request(self, name: str) -> pb.CreateTableRequest:
        return pb.CreateTableRequest(
            game=self.guide.game.name,
            setup=self.setup.name,
            name=name,
            character=self.character,
            guests=[rival.guest for rival in self.rivals],
            options=self.wishes.options,
            components_toml=self.wishes.components,
            clock=self.wishes.clock,
            seed=self.wishes.seed,
        )


def plan_for(wishes: TableWishes, lobby: pb.GetLobbyResponse, name: str) -> Plan:
    """Raises InputError if the server offers no such table."""
    guide = lobby.guides[_find(wishes.game, [guide.game.name for guide in lobby.guides], "game")]
    levels = [opponent.name for opponent in lobby.opponents if opponent.is_level]
    rivals = _bots(wishes.bots, lobby, name) + [league_bot(bot) for bot in wishes.challenges]
    rivals += [FRIEND] * wishes.friends
    seats = wishes.players or (len(rivals) + 1 if rivals else None)
    setups = list(guide.setups)
    if wishes.side:
        setups = [setups[_find(wishes.side, [setup.name for setup in setups], "side")]]
    fitting = [setup for setup in setups if seats is None or setup.min_seats <= seats <= setup.max_seats]
    if not fitting:
        least, most = min(setup.min_seats for setup in setups), max(setup.max_seats for setup in setups)
        what = guide.game.title + (f", with --side {setups[0].name}," if wishes.side else "")
        raise InputError(f"{what} seats {least} to {most} players, not {seats}.")
    setup = fitting[0]
    if seats and len(rivals) >= seats:
        raise InputError(f"You and {count_of(len(rivals), 'other')} need more seats than --players {seats}.")
    plan = Plan(guide, setup, seated_bot(levels[_find(wishes.level, levels, "level")]), rivals, wishes=wishes)
    plan.seat(seats or setup.seats)
    # The server checks a character, since a component file brings its own.
    plan.character = wishes.character or ""
    return plan


def _find(wanted: str | None, names: Sequence[str], noun: str) -> int:
    folded = [name.casefold() for name in names]
    if wanted is not None and wanted.strip().casefold() not in folded:
        raise InputError(f"There is no {noun} {wanted[:80]!r}. {suggest(wanted[:80], names)}")
    return 0 if wanted is None else folded.index(wanted.strip().casefold())


def _bots(texts: Sequence[str], lobby: pb.GetLobbyResponse, name: str) -> list[Rival]:
    offered = {opponent.name for opponent in lobby.opponents}
    entries = iter(read_entries([text for text in texts if text.lower() not in offered], taken=[name]))
    rivals = []
    for text in texts:
        entry = None if text.lower() in offered else next(entries)
        rivals.append(Rival(entry.name, FRIEND.guest, entry) if entry else seated_bot(text.lower()))
    return rivals
