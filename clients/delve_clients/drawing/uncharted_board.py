"""Uncharted Dungeons' board for `delve play`."""

from __future__ import annotations

import functools

from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from delve_arena.v1 import uncharted_pb2 as pb
from delve_clients.drawing.board import Board, Point, Scene, gauge
from delve_clients.drawing.uncharted import draw, locks_known, progress, square_text
from delve_clients.drawing.uncharted_window import dice, map_lines, roster
from delve_games.uncharted.records import COMPASS
from delve_games.uncharted.ruleset import Ruleset, ruleset_of
from delve_games.uncharted.words import glossary
from delve_games.wording import capitalised, count_of, join_words

Event = pb.UnchartedEvent
View = pb.UnchartedView
SIDE_WIDTH, MAX_MAP_HEIGHT = 29, 24
_PAUSES = {
    Event.KIND_ATTACK: 2.0,
    Event.KIND_MOVE: 0.8,
    Event.KIND_TURN: 0.6,
    Event.KIND_POWER: 1.0,
    Event.KIND_PLAY: 1.5,
    Event.KIND_RAISE: 1.0,
    Event.KIND_COUNTER: 1.0,
    Event.KIND_WOUND: 0.8,
    Event.KIND_BONES: 0.8,
    Event.KIND_DESTROY: 0.8,
}


class UnchartedBoard(Board):
    """The Board of Uncharted Dungeons."""

    @functools.cached_property
    def _ruleset(self) -> Ruleset:
        return ruleset_of(self.configuration)

    def _name(self, figure: pb.UnchartedFigure) -> str:
        return capitalised(glossary.target_name(self._ruleset, figure.id, figure.kind))

    def pause(self, event: Event) -> float:
        return _PAUSES.get(event.kind, 0.25)

    def advance(self, view: View, event: Event) -> View:
        """Changes the figures event by event, since the Invisible Overlord's turn has no views."""
        after = View()
        after.CopyFrom(view)
        if event.kind == Event.KIND_RAISE:
            self._raise(after, event)
        subject = event.target if event.kind == Event.KIND_AFFECT else event.figure
        if (figure := next((each for each in after.figures if each.id == subject), None)) is None:
            return after
        match event.kind:
            case Event.KIND_TURN:
                after.active = figure.id
            case Event.KIND_MOVE:
                figure.square.CopyFrom(event.square)
            case Event.KIND_WOUND:
                figure.wounds = event.count
            case Event.KIND_AFFECT if event.effect == pb.UNCHARTED_EFFECT_HEAL:
                figure.wounds -= event.count
            case Event.KIND_BONES:
                after.bones.add(id=figure.id, square=figure.square)
                after.figures.remove(figure)
            case Event.KIND_DESTROY:
                after.figures.remove(figure)
        return after

    def _raise(self, view: View, event: Event) -> None:
        for pile in [pile for pile in view.bones if pile.id == event.figure]:
            view.bones.remove(pile)
        figure = view.figures.add(id=event.figure, kind=event.figure_kind, square=event.square)
        figure.role, figure.dice = pb.UNCHARTED_ROLE_MINION, self._ruleset.profiles[event.figure_kind].dice

    def headline(self, view: View) -> Text:
        left = 1 - max(view.round - 1, 0) / view.last_round
        return Text.assemble(
            f"Zone {len(view.zones) - 1} of {self._ruleset.options.zones}   Time ",
            gauge(left, 12, "green" if left > 0.34 else "red"),
            f" round {max(view.round, 1)} of {view.last_round}",
        )

    def picture(self, scene: Scene, width: int, height: int) -> RenderableType:
        rows, left = min(height - 2, MAX_MAP_HEIGHT), width - SIDE_WIDTH - 1
        squares, key = map_lines(scene, self._ruleset, left, rows)
        rolled = dice(scene.events, self._ruleset, SIDE_WIDTH)
        figures = roster(scene, self._ruleset, self.names, SIDE_WIDTH, rows - len(rolled))
        gap = [Text()] * min(rows - len(figures) - len(rolled), 1)
        grid = Grid.grid(padding=(0, 1))
        grid.add_column(width=left, no_wrap=True)
        grid.add_column(width=SIDE_WIDTH, no_wrap=True)
        grid.add_row(Group(*squares), Group(*figures, *gap, *rolled))
        secret = Text(f" {self._secret(scene.view)}", "magenta")
        for line in (secret, key):
            line.truncate(width, overflow="ellipsis")
        return Group(secret, grid, key)

    def _secret(self, view: View) -> str:
        if view.goal:
            counts = {
                pb.UNCHARTED_GOAL_SLAY: view.enemies_felled,
                pb.UNCHARTED_GOAL_PLUNDER: view.chests_opened,
            }
            so_far = f" ({counts[view.goal]} so far)" if view.goal in counts else ""
            whose = "The goal" if view.ending else "Secret goal"
            return f"{whose}: {glossary.goal_text(self._ruleset, view.goal)}{so_far}."
        if self.seat is None:
            return "The heroes' goal is a secret."
        hand = join_words([self._ruleset.components.command_cards[card].name for card in view.hand])
        return f"Your hand: {hand or 'empty'}. To win, {glossary.OVERLORD_GOAL}."

    def in_full(self, scene: Scene) -> RenderableType:
        view = scene.view
        facts = [self._figure_text(figure, in_full=True) for figure in view.figures] + self._hand(view)
        return Group(draw(view, self.configuration, self.names), Text("\n".join(["", *facts])))

    def sentences(self, view: View, *, in_full: bool = False) -> list[str]:
        sentences = [f"{progress(view, self._ruleset)}.", self._secret(view)]
        if in_full or not view.HasField("active"):
            sentences += [self._figure_text(figure, in_full=in_full) for figure in view.figures]
            for lock in view.locks:
                name = capitalised(glossary.target_name(self._ruleset, lock.id))
                sentences.append(f"{name} at {square_text(lock.squares[0])} is shut.")
        else:
            (active,) = (figure for figure in view.figures if figure.id == view.active)
            sentences = [self._figure_text(active, in_full=False)]
            for figure in view.figures:
                if (figure.role == pb.UNCHARTED_ROLE_HERO) != (active.role == pb.UNCHARTED_ROLE_HERO):
                    dx, dy = figure.square.x - active.square.x, figure.square.y - active.square.y
                    sentences.append(f"{self._name(figure)} is {glossary.offset_text(dx, dy)}.")
        if not in_full:
            return sentences
        counters = [square_text(square) for zone in view.zones for square in zone.counters]
        bones = [square_text(pile.square) for pile in view.bones]
        places = {"Trap counters": counters, "Bones": bones}
        sentences += [f"{noun} lie at {join_words(squares)}." for noun, squares in places.items() if squares]
        sentences += [f"{lock}." for lock in locks_known(view, self._ruleset)]
        return [*sentences, *self._hand(view), "A square is (x, y): x grows to the east, and y to the south."]

    def _hand(self, view: View) -> list[str]:
        cards = (self._ruleset.components.command_cards[card] for card in dict.fromkeys(view.hand))
        return [f"{card.name}: {glossary.command_text(card)}." for card in cards]

    def _figure_text(self, figure: pb.UnchartedFigure, *, in_full: bool) -> str:
        facts = [f"at {square_text(figure.square)}", f"facing {COMPASS[figure.facing - 1]}"]
        if figure.wounds:
            facts.append(f"with {count_of(figure.wounds, 'wound')}")
        if figure.boxed_in:
            facts.append("boxed in")
        text = f"{self._name(figure)} is {', '.join(facts)}"
        if not in_full:
            return f"{text}."
        treasures = (self._ruleset.components.treasures[treasure] for treasure in figure.treasures)
        held = "".join(f" Holds the {found.name}: {glossary.power_text(found)}." for found in treasures)
        return f"{text}: {glossary.profile_text(self._ruleset, figure.kind, figure)}.{held}"

    def square_of(self, details: pb.UnchartedAction) -> Point | None:
        return (details.square.x, details.square.y) if details.kind == details.KIND_MOVE else None


BOARD = UnchartedBoard
