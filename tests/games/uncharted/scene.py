"""Sets up any position of Uncharted Dungeons, in a first zone that is drawn to measure.

    scene = Scene(". sv / B^2 .", active="B")
    scene.play("fight minion a")

The drawing is the inside of zone 1. Its way in is below the two squares at the bottom left, and its door is
above the two at the top left. Squares are (column, row) from the top left. A figure is a letter, a facing
(^ > v <) and any wounds: the heroes B, D, E and W, or one of ENEMIES. Minions and bones get the ids a, b,
... in reading order. The other symbols: . floor, # wall, = furniture, $ chest, + altar, ? trap counter, %
bones.
"""

import copy
import functools
import itertools
import json
import math
import re

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games import load_game
from delve_games.compiled.kernel import match_rng
from delve_games.uncharted.records import CHAMPIONS, CHEST, DOOR, MAX_HEROES, Happened, Phase
from delve_games.uncharted.ruleset import ruleset_of
from tests.support import released_set

UNCHARTED = load_game("uncharted")
OWN, RELEASED = (
    UNCHARTED.read_components(path).model_dump(mode="json", exclude_defaults=True)
    for path in (None, released_set("uncharted"))
)
NAMES = ("Ada", "Bo", "Cy", "Di", "Ed")
HEROES = {"B": "Barbarian", "D": "Dwarf", "E": "Elf", "W": "Wizard"}
ENEMIES = {
    "s": "skeleton warrior",
    "a": "skeleton archer",
    "z": "zombie",
    "r": "revenant",
    "g": "goblin",
    "o": "orc",
    "t": "troll",
    "K": "Barrow Knight",
    "N": "Necromancer",
    "R": "Grave Robber",
}
NOT_ON_THE_MAP = re.compile(
    r"\{|\(-?\d+, -?\d+\)|\b(door|chest|seat|card) \d|\b(minion|boss|bones) \w\b(?! [a-z\d])", re.I
)
"""Finds a name that no map shows, or a field that was not filled in."""
HALL = "#GG####\n#M.M.M#\n#.....#\n#M.M.M#\n#RR####"
_SYMBOLS = {"#": "#", "=": "F", "$": "C", "+": "A", "?": "T"}
_FACINGS = "^>v<"


def zone(grid, group="a", **faces):
    return {
        "name": f"Room {group}",
        "group": group,
        "grid": grid,
        "faces": faces or {"north": [1, 2, 3, 4, 5, 6]},
    }


def deck(*cards):
    """Returns 24 plain Event cards, which take these changes in turn."""
    plain = {"level": 4, "treasure": "healing draught", "goal": "kill_all"}
    return [plain | changes for changes in itertools.islice(itertools.cycle(cards or [{}]), 24)]


def configure(seats=2, options=None, **components):
    """The released components, but for those given. So tuning the game's own set changes no scene."""
    return _configure(seats, json.dumps(options or {}), json.dumps(components))


@functools.cache
def _configure(seats, options, components):
    return UNCHARTED.configure(seats, json.loads(options), RELEASED | json.loads(components))


def number_of(name, items):
    return [item.name for item in items].index(name)


def _grid(rows):
    inside = "\n".join("#" + "".join(_SYMBOLS.get(token, ".") for token in row) + "#" for row in rows)
    wall = "#" * (len(rows[0]) - 1)
    return f"#GG{wall}\n{inside.replace('.', 'M', 2)}\n#RR{wall}"


class Scene:
    def __init__(
        self, drawing, *, seats=2, options=None, beyond=HALL, components=None, goal=None, **position
    ):
        """`beyond` is the grid of every other zone. The `position` goes to `_arrange`."""
        self._rows = [row.split() for row in drawing.replace("/", "\n").strip().splitlines()]
        party = [name for letter, name in HEROES.items() if letter in drawing]
        zones = [zone(_grid(self._rows)), *(zone(beyond, group) for group in "bcdefgh")]
        options = {"heroes": party, "hero_levels": [0], "zones": 4, "level_caps": False, **(options or {})}
        changes = {"zones": zones, "events": deck({"goal": goal or "kill_all"}), **(components or {})}
        self.configuration = configure(seats, options, **changes)
        self.kernel, self.ruleset = self.configuration.kernel, ruleset_of(self.configuration)
        self.rng, self.events = match_rng(0), []
        self.draft = pb.UnchartedView(round=1, zones=[{"exit": 1}, {"card": 1, "exit": 1}], seen=[1])
        self._draw()
        self._arrange(**position)

    def _draw(self):
        draft, minions, chests = self.draft, itertools.count(CHAMPIONS), itertools.count(CHEST)
        if self.ruleset.options.zones > 1:
            draft.locks.add(id=DOOR, card=1)
        for row, tokens in enumerate(self._rows):
            for column, token in enumerate(tokens):
                square = {"x": column, "y": row - len(self._rows) - 1}
                if token == "?":
                    draft.zones[1].counters.add(**square)
                elif token == "$":
                    draft.locks.add(id=next(chests), card=1)
                elif token == "%":
                    draft.bones.add(id=next(minions), square=square)
                elif token[0].isalpha():
                    number = kind = number_of((HEROES | ENEMIES)[token[0]], self.ruleset.profiles)
                    if token[0] in ENEMIES:
                        number = next(minions) if token[0].islower() else MAX_HEROES + len(draft.bosses_met)
                        if token[0].isupper():
                            draft.bosses_met.append(kind)
                    facing, wounds = 1 + _FACINGS.index(token[1]), int(token[2:] or 0)
                    draft.figures.add(id=number, kind=kind, square=square, facing=facing, wounds=wounds)

    def _arrange(
        self, active=None, done="", hand=(), figures=None, opened=0, undrawn=False, left=None, **fields
    ):
        """`left` is the rounds after this one, `opened` counts chests, and `undrawn` leaves locks unknown."""
        draft, components = self.draft, self.ruleset.components
        draft.phase = Phase.MOVE if active else Phase.HERO
        draft.round = 1 if left is None else self.ruleset.rounds - left
        draft.MergeFrom(pb.UnchartedView(**fields))
        draft.overlords_turn = draft.phase == Phase.COMMAND or (active or "B") not in HEROES
        if active:
            draft.active = self.id_of(active)
        for figure in draft.figures:
            mark = self.ruleset.marks[figure.id]
            figure.done = mark in done or mark == active or (draft.overlords_turn and mark in HEROES)
            figure.MergeFrom(pb.UnchartedFigure(**(figures or {}).get(mark, {})))
        del draft.locks[len(draft.locks) - opened :]
        for lock in draft.locks:
            trap = components.trap_named(components.events[lock.card].lock_trap)
            lock.trap_dice = trap.dice if trap else 0
            if undrawn:
                lock.ClearField("card")
        if not self.ruleset.invisible:
            draft.hand.extend(number_of(name, components.command_cards) for name in hand)
            cards = [kind for kind, card in enumerate(components.command_cards) for _ in range(card.copies)]
            spare = [kind for kind in cards if kind not in draft.hand]
            draft.played.extend(spare[: 2 + draft.round - len(hand)])
        seat = 0 if self.ruleset.invisible else self.ruleset.hero_seats
        if self.ruleset.invisible:
            draft.goal_card = 0
        self.state = self.kernel.sample(UNCHARTED.read_view(self.configuration, draft, seat), seat, self.rng)

    def id_of(self, mark):
        return self.ruleset.marks.index(mark)

    def view(self, seat=0):
        return self.configuration.view(self.state, seat)

    @property
    def mover(self):
        return self.kernel.mover(self.state)

    def figure(self, mark):
        return next((figure for figure in self.view().figures if figure.id == self.id_of(mark)), None)

    def point(self, square):
        return square.x, square.y + len(self._rows) + 1

    def where(self, mark):
        return self.point(self.figure(mark).square)

    def choices(self):
        """Returns the legal actions by label, with moves by the square that they go to."""
        named = {}
        for action in self.kernel.legal_actions(self.state):
            label = UNCHARTED.label(self.configuration, action)
            is_move = label.startswith("move")
            named[self.point(self.configuration.details(self.state, action).square) if is_move else label] = (
                action
            )
        return named

    def labels(self, start=""):
        return {label for label in self.choices() if isinstance(label, str) and label.startswith(start)}

    def reach(self):
        return {square for square in self.choices() if isinstance(square, tuple)}

    def details(self, choice):
        return self.configuration.details(self.state, self.choices()[choice])

    def play(self, *choices):
        for choice in choices:
            self._apply(self.choices()[choice])
        return self

    def _apply(self, action):
        self.events += self.kernel.apply(self.state, action, self.rng)

    def futures(self, *choices, count=60):
        """Yields copies in which the choices were played with other dice and cards."""
        for seed in range(count):
            twin = copy.copy(self)
            twin.state, twin.rng, twin.events = self.state.copy(), match_rng(seed), []
            yield twin.play(*choices)

    def lucky(self, *choices, hits):
        """Returns a future in which the first attack made so many hits."""
        futures = self.futures(*choices, count=2000)
        return next(future for future in futures if future.events_of(Happened.ATTACK)[0].hits == hits)

    def events_of(self, kind):
        return [
            UNCHARTED.event_message(self.configuration, event) for event in self.events if event.kind == kind
        ]

    def story(self):
        return [UNCHARTED.tell(self.configuration, event, NAMES).text for event in self.events]

    def prompt(self):
        return self.configuration.prompt(self.state, NAMES)

    def offered(self):
        """Returns the choices of the prompt, by title."""
        return {choice.title: choice for choice in self.prompt().choices}

    def let_play(self, policy, turns=1):
        """Lets a bot play until so many turns have ended, or the other side has a real choice."""
        last, seat, seeds = self.view().turns + turns, self.mover, itertools.count()
        while (
            self.mover >= 0 and self.view().turns < last and (self.mover == seat or len(self.choices()) == 1)
        ):
            self._apply(policy.choose(self.kernel.observe(self.state, self.mover), next(seeds), math.inf))
        return self
