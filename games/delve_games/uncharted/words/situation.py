"""What one view lets a prompt say: who and what is meant, and the odds and risks of an action."""

from __future__ import annotations

from collections.abc import Iterable

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.uncharted.records import CHEST, DOOR, MAX_HEROES
from delve_games.uncharted.ruleset import Ruleset
from delve_games.uncharted.words.glossary import offset_text, target_name
from delve_games.wording import capitalised, count_of, join_words, percent

Action = pb.UnchartedAction


class Situation:
    """A writer of the names, odds and risks in one view."""

    def __init__(self, ruleset: Ruleset, view: pb.UnchartedView) -> None:
        self.ruleset, self.view = ruleset, view
        self.figures = {figure.id: figure for figure in view.figures}
        self.locks = {lock.id: lock for lock in view.locks}

    def name(self, target: int) -> str:
        """Names a figure or a lock, so that it cannot be taken for another."""
        if target < DOOR:
            return target_name(self.ruleset, target, self.figures[target].kind)
        alike = [lock for lock in self.view.locks if (lock.id < CHEST) == (target < CHEST)]
        if len(alike) == 1:
            return target_name(self.ruleset, target)
        if target >= CHEST:
            return f"the chest ({self.way_to(self.locks[target].squares[0])})"
        # The shut doors are all in one wall.
        doors = sorted((lock.squares[0].x, lock.squares[0].y, lock.id) for lock in alike)
        low, high = ("north", "south") if doors[0][0] == doors[-1][0] else ("west", "east")
        return f"the {low if target == doors[0][2] else high if target == doors[-1][2] else 'middle'} door"

    def names(self, targets: Iterable[int]) -> str:
        return join_words([self.name(target) for target in targets])

    def way_to(self, square: pb.UnchartedSquare, figure: int | None = None) -> str:
        """Says where a square is from a figure, which by default is the active one."""
        start = self.figures[self.view.active if figure is None else figure].square
        return offset_text(square.x - start.x, square.y - start.y)

    def place_of(self, square: pb.UnchartedSquare) -> str:
        """Says where a square is from the hero who is nearest to it."""

        def distance(hero: int) -> int:
            return abs(self.figures[hero].square.x - square.x) + abs(self.figures[hero].square.y - square.y)

        hero = min((figure for figure in self.figures if figure < MAX_HEROES), key=distance)
        return f"{self.way_to(square, hero)} of {self.name(hero)}"

    def odds(self, action: Action) -> list[str]:
        """Gives the chance of each attack that an action makes."""
        attacks = own_attacks(action)
        if action.kind == Action.KIND_FEAT:
            return [f"{self._chance(attack)} {self.name(attack.target)}" for attack in attacks]
        return [
            f"{self._chance(each)}: {each.attack_dice} dice against {each.defence_dice}, armour {each.armour}"
            for each in attacks
        ]

    def risk(self, action: Action) -> str:
        """Gives the free strikes and the traps that an action may bring on its figure."""
        risks = []
        for attack in action.attacks:
            if attack.target == action.figure:
                is_strike = attack.HasField("attacker")
                source = f"a free strike by {self.name(attack.attacker)}" if is_strike else "a trap"
                risks.append(f"{source}: {self._chance(attack)} {self.name(attack.target)}")
        if action.counters:
            risks.append(f"steps on {count_of(action.counters, 'trap counter')}, which may be live")
        return clauses(*risks)

    def _chance(self, attack: pb.UnchartedAttack) -> str:
        figure = self.figures.get(attack.target)
        harm = "break" if not figure else "fell" if figure.role == pb.UNCHARTED_ROLE_MINION else "wound"
        return f"{percent(attack.chance, 0)} to {harm}"


def own_attacks(action: Action) -> list[pb.UnchartedAttack]:
    return [attack for attack in action.attacks if attack.target != action.figure]


def clauses(*parts: str) -> str:
    """Joins the parts that are not empty into one note."""
    return capitalised("; ".join(filter(None, parts)))
