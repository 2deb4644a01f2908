"""Sets up any position of Dungeon of Fortune, with components made to measure.

    scene = Scene(Board("fighter thief", pouch=2), deck=["GG L", "dragon:mage +stair"])
    scene.play(SEEK, "fighter beats all the goblins")

A card is a row of icons (or five, parted by "|"), "dragon:WEAKNESS" or "pilfer", with any of "+stair" and
"+scroll". The deck is drawn in the order given, and empty rooms follow.
"""

import itertools
from dataclasses import dataclass, field

from delve_arena.v1 import fortune_pb2 as pb
from delve_games import load_game
from delve_games.compiled.kernel import match_rng
from delve_games.fortune.config import PARTY_FIELDS
from delve_games.fortune.records import Companion, Happened

FORTUNE = load_game("fortune")
SEEK, STASH = "seek glory", "stash treasure"
DELVING, STASHED, FLED = pb.FortunePlayer.Status.values()[1:]
NAMES = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo")
BOX = {"ones": 40, "twos": 30, "threes": 20, "rubies": 3, "emeralds": 3}


@dataclass
class Board:
    ready: str = "fighter mage cleric"
    pouch: int = 0
    satchel: int = 0
    fresh: int = 0
    banked: int = 0
    level: int = 1
    depth: int = 1
    status: int = DELVING
    display: list = field(default_factory=list)
    ability: dict = field(default_factory=lambda: {"effect": "daring"})

    def character(self, name):
        spent = ["thief"] * max(self.fresh, not self.ready)
        return {
            "name": name,
            "party": self.ready.split() + spent,
            "upgrades": [{"add": "cleric"}, {"add": "mage"}, {"promote": "cleric"}],
            "level_costs": [3, 4, 5, 6],
            "stairs_needed": [1, 2, 2, 3],
            "ability": self.ability,
        }


def master(effect, ready="fighter mage cleric", *, amount=1, monster=None, **board):
    """A board with an ability, at level 5 unless told otherwise."""
    ability = {"effect": effect, "amount": amount, "monster": monster}
    return Board(ready, ability=ability, **{"level": 5, **board})


def party(companions):
    counts = [companions.split().count(companion.name.lower()) for companion in Companion]
    assert sum(counts) == len(companions.split()), companions
    return pb.FortuneParty(**dict(zip(PARTY_FIELDS, counts, strict=True)))


def card(text):
    face, *marks = (part.strip() for part in text.split("+"))
    assert set(marks) <= {"stair", "scroll"}, text
    spec = {"stairs": marks.count("stair"), "scroll": "scroll" in marks}
    if face == "pilfer":
        return {**spec, "pilfer": True}
    if face.startswith("dragon:"):
        return {**spec, "dragon": face.removeprefix("dragon:")}
    return {**spec, "rows": face.split("|") if "|" in face else [face] * 5}


class Scene:
    """Seat 0 is to move. Cards are numbered through the displays, then the deck, then the discards."""

    def __init__(
        self, *boards, deck=(), empty_rooms=3, discards=(), supply=30, box=BOX, scrolls=False, **view_fields
    ):
        boards = [*boards, Board(), Board()][: max(2, len(boards))]
        numbers = itertools.count()
        view = pb.FortuneView(phase=pb.FortuneView.PHASE_TURN, mover=0, supply=supply, **view_fields)
        for seat, board in enumerate(boards):
            view.players.add(
                character=seat,
                status=board.status,
                level=board.level,
                depth=board.depth,
                ready=party(board.ready),
                pouch=board.pouch,
                satchel=board.satchel,
                fresh_experience=board.fresh,
                banked_experience=board.banked,
                display=[next(numbers) for _ in board.display],
            )
        deck = [*deck, *["-"] * empty_rooms]
        self._coming = [next(numbers) for _ in deck]
        view.discards.extend(next(numbers) for _ in discards)
        if all(board.status != DELVING for board in boards[1:]):
            view.bravest = 0
        shown = [text for board in boards for text in board.display]
        components = {
            "supply": [supply + sum(board.pouch + board.satchel for board in boards)] * 5,
            "tokens": box,
            "cards": [card(text) for text in (*shown, *deck, *discards)],
            "characters": [board.character(f"Hero {seat}") for seat, board in enumerate(boards)],
        }
        self.configuration = FORTUNE.configure(len(boards), {"scrolls": scrolls}, components)
        self.kernel = self.configuration.kernel
        self.state = FORTUNE.read_view(self.configuration, view, 0)
        self.events = []
        self._seeds = itertools.count()

    @property
    def view(self):
        return self.configuration.view(self.state)

    @property
    def me(self):
        return self.view.players[0]

    @property
    def phase(self):
        return pb.FortuneView.Phase.Name(self.view.phase).removeprefix("PHASE_").lower()

    @property
    def choices(self):
        return {self.configuration.labels[action] for action in self.kernel.legal_actions(self.state)}

    @property
    def story(self):
        return [FORTUNE.tell(self.configuration, event, NAMES).text for event in self.events]

    def details(self, label):
        return self.configuration.details(self.state, self.configuration.labels.index(label))

    def play(self, *labels):
        for label in labels:
            assert label in self.choices
            self._apply(self.configuration.labels.index(label))
        return self

    def _apply(self, action):
        """Tries seeds until the action draws the card that is due."""
        while True:
            state = self.state.copy()
            events = self.kernel.apply(state, action, match_rng(next(self._seeds)))
            drawn = [event.values[0] for event in events if event.kind == Happened.DRAW]
            if not self._coming or drawn == self._coming[: len(drawn)]:
                del self._coming[: len(drawn)]
                self.state, self.events = state, self.events + events
                return
