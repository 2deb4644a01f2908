"""Turns names into numbers, and fills in the fields that a described position leaves out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MutableSequence, Sequence

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.errors import suggest
from delve_games.game import Configuration
from delve_games.positions import require
from delve_games.settings import name_key
from delve_games.uncharted import board
from delve_games.uncharted.catalogue import STARTING_TILE_NAME
from delve_games.uncharted.reading import chests_on, read_zones
from delve_games.uncharted.records import (
    CHAMPIONS,
    CHEST,
    DOOR,
    FIGURES,
    MAX_HEROES,
    TARGETS,
    Config,
    State,
)
from delve_games.uncharted.ruleset import Ruleset, ruleset_of
from delve_games.uncharted.sets import has

_STOCKING = (pb.UNCHARTED_PHASE_MUSTER, pb.UNCHARTED_PHASE_BOSS)
_OVERLORDS = (*_STOCKING, pb.UNCHARTED_PHASE_INTERRUPT, pb.UNCHARTED_PHASE_COMMAND)


def complete_view(configuration: Configuration, view: pb.UnchartedView) -> None:
    ruleset, config = ruleset_of(configuration), configuration.kernel.config
    require(
        len(view.figures) + len(view.bones) <= FIGURES, f"figures and bones hold at most {FIGURES} in all"
    )
    require(len(view.locks) <= TARGETS - DOOR, f"locks holds at most {TARGETS - DOOR}")
    _complete_zones(ruleset, view)
    _number_figures(ruleset, config, view)
    _face_foes(view)
    _complete_turn(ruleset, view)
    _number_locks(config, view)
    cards = [card.name for card in ruleset.components.command_cards]
    _move_names("hand_names", view.hand_names, cards, view.hand)
    _move_names("played_names", view.played_names, cards, view.played)


def _number_of(field: str, name: str, known: Sequence[str]) -> int:
    keys = [name_key(each) for each in known]
    if name_key(name) not in keys:
        advice = suggest(name[:80], known).removesuffix(".")
        require(False, f"{field} is {name[:80]!r}, which this game does not have. {advice}")
    return keys.index(name_key(name))


def _move_names(
    field: str, names: MutableSequence[str], known: Sequence[str], numbers: MutableSequence[int]
) -> None:
    require(not (names and numbers), f"{field} says the same as the list of numbers. Give only one of them")
    numbers.extend(_number_of(f"{field}[{index}]", name, known) for index, name in enumerate(names))
    del names[:]


def _complete_zones(ruleset: Ruleset, view: pb.UnchartedView) -> None:
    names = [STARTING_TILE_NAME, *(zone.name for zone in ruleset.components.zones)]
    for number, zone in enumerate(view.zones[: ruleset.options.zones + 1]):
        where = f"zones[{number}]"
        if zone.name:
            card = _number_of(f"{where}.name", zone.name, names)
            require(zone.card in (0, card), f"{where}.name is card {card}, not {zone.card}. Give only one")
            zone.card = card
            # A named zone has all its chests shut unless it says otherwise, so the count is marked as given.
            zone.chests_opened = zone.chests_opened
            zone.ClearField("name")
        require(number or not zone.card, "zones[0] must be the starting tile. Put {} before the first zone")
        require(
            zone.exit or number in (0, ruleset.options.zones),
            f"{where}.exit is missing. Give the side that has its doors, as it lies on the table",
        )


def _number_figures(ruleset: Ruleset, config: Config, view: pb.UnchartedView) -> None:
    """Gives each named figure its kind. Enemies and bones with no id get the lowest free ones, in order."""
    profiles = [profile.name for profile in ruleset.profiles]
    treasures = [treasure.name for treasure in ruleset.components.treasures]
    taken = {figure.id for figure in view.figures} | {pile.id for pile in view.bones}
    bosses, minions = _free_ids(MAX_HEROES, CHAMPIONS, taken), _free_ids(CHAMPIONS, FIGURES, taken)
    for index, figure in enumerate(view.figures):
        where = f"figures[{index}]"
        _move_names(f"{where}.treasure_names", figure.treasure_names, treasures, figure.treasures)
        if not figure.name:
            continue
        kind = _number_of(f"{where}.name", figure.name, profiles)
        require(figure.kind in (0, kind), f"{where}.name is kind {kind}, not {figure.kind}. Give only one")
        figure.kind = kind
        figure.ClearField("name")
        if kind >= config.first_boss and kind not in view.bosses_met:
            view.bosses_met.append(kind)
        if kind < config.heroes:
            figure.id = figure.id or kind
        else:
            figure.id = figure.id or _next_id(bosses if kind >= config.first_boss else minions, where)
    for index, pile in enumerate(view.bones):
        pile.id = pile.id or _next_id(minions, f"bones[{index}]")


def _free_ids(first: int, end: int, taken: Iterable[int]) -> Iterator[int]:
    return iter(sorted(set(range(first, end)).difference(taken)))


def _next_id(free: Iterator[int], where: str) -> int:
    number = next(free, 0)
    require(number, f"{where} is one more of its sort than a game can hold. Take one away")
    return number


def _face_foes(view: pb.UnchartedView) -> None:
    """Turns each figure that has no facing towards its nearest foe, or with none, to the north."""
    for figure in view.figures:
        if not figure.facing:
            foes = [
                each.square for each in view.figures if (each.id < MAX_HEROES) != (figure.id < MAX_HEROES)
            ]
            offsets = [(foe.x - figure.square.x, foe.y - figure.square.y) for foe in foes]
            dx, dy = min(offsets, key=lambda offset: board.span(*offset), default=(0, -1))
            if abs(dx) > abs(dy):
                figure.facing = pb.UNCHARTED_FACING_EAST if dx > 0 else pb.UNCHARTED_FACING_WEST
            else:
                figure.facing = pb.UNCHARTED_FACING_SOUTH if dy > 0 else pb.UNCHARTED_FACING_NORTH


def _complete_turn(ruleset: Ruleset, view: pb.UnchartedView) -> None:
    for index, figure in enumerate(view.figures):
        if figure.active:
            require(
                not view.HasField("active") or view.active == figure.id,
                f"figures[{index}].active is true, but another figure is active. Mark only one",
            )
            view.active = figure.id
        figure.ClearField("active")
    is_active = view.HasField("active")
    if not view.phase:
        view.phase = _usual_phase(view)
        if view.phase == pb.UNCHARTED_PHASE_COMMAND:
            view.commands = view.commands or ruleset.commands
    view.overlords_turn |= view.phase == pb.UNCHARTED_PHASE_COMMAND
    if view.phase in _STOCKING and not view.resume:
        after_setup = pb.UNCHARTED_PHASE_FACE if is_active else pb.UNCHARTED_PHASE_HERO
        view.resume = after_setup if view.round or is_active else pb.UNCHARTED_PHASE_SETUP
    if view.resume != pb.UNCHARTED_PHASE_SETUP:
        view.round = view.round or 1
    for figure in view.figures:
        if is_active and figure.id == view.active and (figure.id < MAX_HEROES or view.overlords_turn):
            figure.done = True
    # The mover is only checked. It is set here so that a refusal is the one for the Overlord's seat.
    is_overlords = view.phase in _OVERLORDS or view.active >= MAX_HEROES
    if is_overlords and not ruleset.invisible and not view.HasField("mover"):
        view.mover = ruleset.hero_seats


def _usual_phase(view: pb.UnchartedView) -> pb.UnchartedPhase.ValueType:
    if view.budgets:
        return pb.UNCHARTED_PHASE_MUSTER
    if view.bosses_due:
        return pb.UNCHARTED_PHASE_BOSS
    if view.HasField("active"):
        return pb.UNCHARTED_PHASE_MOVE
    return pb.UNCHARTED_PHASE_COMMAND if view.overlords_turn else pb.UNCHARTED_PHASE_HERO


def _number_locks(config: Config, view: pb.UnchartedView) -> None:
    """Gives each lock that has no id the one of the door or chest on its square."""
    if all(lock.id for lock in view.locks):
        return
    state, targets = State.new(), {}
    read_zones(state, config, view)
    for target in range(DOOR, TARGETS):
        if has(state.shut | chests_on(state, config), target):
            for half in range(2 if target < CHEST else 1):
                targets[board.point_of(state, config, board.place_of(state, config, target) + half)] = target
    for index, lock in enumerate(view.locks):
        if not lock.id:
            point = (lock.squares[0].x, lock.squares[0].y) if lock.squares else (0, 0)
            require(
                point in targets,
                f"locks[{index}].squares must give the x and y of a chest, or of a door of the newest zone. "
                f"Those are at {', '.join(map(str, targets)) or 'no square'}",
            )
            lock.id = targets[point]
