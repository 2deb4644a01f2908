"""A decision and its actions as numbers, for the built-in network's policy."""

from __future__ import annotations

from typing import Annotated

from delve_games.buffers import ActionFeatures, Legal
from delve_games.compiled.jit import compiled
from delve_games.compiled.reports import describe, end_row
from delve_games.compiled.stack import on_stack
from delve_games.records import Array, Float64, Int64, Record
from delve_games.uncharted import action_feature_names as names
from delve_games.uncharted import actions
from delve_games.uncharted.action_feature_names import SIDES, Feature
from delve_games.uncharted.actions import LINEUPS
from delve_games.uncharted.board import (
    best_facing,
    engaging,
    foes_of,
    fronts_on,
    locks_beside,
    nearest,
    place_at,
    point_of,
    profile_of,
    span,
    walk,
    within,
)
from delve_games.uncharted.choices import aimed_at, decision, destination, ready_enemies, ready_heroes
from delve_games.uncharted.combat import harm_chance
from delve_games.uncharted.dungeon import zones_to_come
from delve_games.uncharted.estimate import look_ahead, new_outlook
from delve_games.uncharted.goals import altar_in, goal_in_force
from delve_games.uncharted.invisible import quarry_of
from delve_games.uncharted.paths import Window, find_reach, holds, is_boxed_in, look_around, mark_counters
from delve_games.uncharted.powers import feat_targets
from delve_games.uncharted.prospects import (
    Prospects,
    add_target,
    choose_enemys_intent,
    clear,
    from_square,
    lock_chance,
    rough_chance,
    within_a_move,
)
from delve_games.uncharted.quests import Quest, blocks_runner, plan
from delve_games.uncharted.records import (
    CHAMPIONS,
    DOOR,
    DOORS,
    ENEMIES,
    FATAL,
    FEAT,
    FIGURES,
    HEROES,
    INSIDE,
    MAX_COMMAND_KINDS,
    MAX_HEROES,
    MAX_LINEUP,
    MAX_MINION_KINDS,
    NONE,
    SQUARES,
    TREASURE,
    Command,
    Config,
    Effect,
    Goal,
    Phase,
    Quarry,
    State,
)
from delve_games.uncharted.sets import bit, has, pop, size
from delve_games.uncharted.strategy import Intent, action_worth, choose_intent

MOST_STEPS = 24
"""A longer walk, or none at all, counts as this."""


class Situation(Record):
    """What the rows of one decision share, and their working space."""

    goal: Int64  # 0 for the Overlord, who does not know it.
    depth: Float64  # The heroes' mean steps from the start.
    aim: Int64  # The place that the figure being described wants, or NONE.
    to_aim: Int64  # This and the next two are its steps from where it stands.
    to_door: Int64
    to_chest: Int64
    quest: Quest
    intent: Intent
    prospects: Prospects
    window: Window
    threats: Annotated[Array[Float64], FIGURES]  # Each foe's chance of harming the active figure.


_new_situation = on_stack(Situation)


@compiled
def action_features(state: State, config: Config, legal: Legal, out: ActionFeatures) -> None:
    situation, is_overlord = _new_situation(), state.mover == config.overlord
    _describe_decision(state, config, situation, out)
    if decision(state) in (Phase.MOVE, Phase.ACT, Phase.SECOND_SPELL):
        _describe_active(state, config, situation, out)
    end_row(out)
    for index in range(legal.count):
        _describe_action(state, config, situation, legal.actions[index], out)
        end_row(out)
    for index in range(out.count):
        out.indices[index] = out.indices[index] * SIDES + is_overlord


@compiled
def _put(out: ActionFeatures, feature: int, value: float, scale: int) -> None:
    describe(out, feature, max(-2.0, min(value / scale, 2.0)))


@compiled
def _flag(out: ActionFeatures, feature: int, flag: bool) -> None:
    describe(out, feature, 1.0 if flag else 0.0)


@compiled
def _describe_decision(state: State, config: Config, situation: Situation, out: ActionFeatures) -> None:
    quest, left, wounds, interrupts = situation.quest, config.rounds - state.rounds, 0, 0
    situation.goal, situation.depth, quest.runner = 0, 0.0, NONE
    for hero in range(config.heroes):
        situation.depth += walk(state, config, INSIDE, state.figures[hero].place) / config.heroes
        wounds = max(wounds, state.figures[hero].wounds)
    _flag(out, names.PHASE + decision(state), True)
    _put(out, Feature.ROUNDS_LEFT, left, 8)
    _flag(out, Feature.LAST_ROUND, left == 0)
    _flag(out, Feature.LAST_ROUND_BUT_ONE, left == 1)
    _put(out, Feature.ZONES_TO_COME, zones_to_come(state, config), 3)
    _put(out, Feature.READY_HEROES, size(ready_heroes(state)), 3)
    _put(out, Feature.ENEMIES, size(state.standing & ENEMIES), 6)
    _put(out, Feature.MOST_WOUNDS, wounds, FATAL - 1)
    if state.mover == config.overlord:
        for kind in range(MAX_COMMAND_KINDS):
            interrupts += state.hand[kind] if config.command_cards[kind].effect == Command.INTERRUPT else 0
        _put(out, Feature.INTERRUPTS, interrupts, 2)
        _put(out, Feature.COMMANDS, state.commands + state.raises, 3)
        _put(out, Feature.HAND, state.hand_size, 4)
        _flag(out, Feature.HAS_RUNNER, state.carriers != 0)
        _flag(out, Feature.LAST_ZONE_NEEDED, zones_to_come(state, config) == 0)
        return
    outlook, situation.goal = new_outlook(), goal_in_force(state, config, state.goal_card)
    plan(state, config, situation.goal, quest)
    look_ahead(state, config, situation.goal, outlook)
    _flag(out, names.GOAL + situation.goal, True)
    _put(out, Feature.ROUNDS_TO_SPARE, outlook.rounds_left - outlook.rounds_needed, 4)
    _put(out, Feature.WANTED_ENEMIES, size(quest.targets & ENEMIES), 4)
    _flag(out, Feature.HAS_RUNNER, quest.runner != NONE)
    _flag(out, Feature.LAST_ZONE_NEEDED, quest.zones == 0)


@compiled
def _steps(state: State, config: Config, place: int, targets: int) -> int:
    return min(nearest(state, config, place, targets)[1], MOST_STEPS)


@compiled
def _take_view_of(state: State, config: Config, situation: Situation, figure: int) -> None:
    """Sets the situation's intent and steps to those of a figure."""
    place = state.figures[figure].place
    if figure < MAX_HEROES:
        choose_intent(state, config, situation.quest, figure, situation.intent)
        situation.aim = situation.intent.aim
    else:
        choose_enemys_intent(state, config, figure, situation.intent)
        situation.aim = state.figures[quarry_of(state, config, Quarry.WOUNDED)].place
    situation.to_aim = 0 if situation.aim == NONE else walk(state, config, place, situation.aim)
    situation.to_door = _steps(state, config, place, state.shut & DOORS)
    situation.to_chest = _steps(state, config, place, state.shut & ~DOORS)


@compiled
def _describe_active(state: State, config: Config, situation: Situation, out: ActionFeatures) -> None:
    figure, window = state.active + 0, situation.window
    _take_view_of(state, config, situation, figure)
    look_around(state, config, figure, window)
    if state.phase == Phase.MOVE and figure < MAX_HEROES:
        mark_counters(state, config, figure, window)
        find_reach(state, config, figure, window, True)
    foes = foes_of(state, figure)
    while foes:
        foe, foes = pop(foes)
        situation.threats[foe] = rough_chance(state, config, foe, figure, profile_of(state, config, foe).dice)
    _flag(out, names.ACTIVE_HERO + figure % MAX_HEROES, figure < MAX_HEROES)
    _put(out, Feature.OWN_WOUNDS, state.figures[figure].wounds, FATAL - 1)
    _put(out, Feature.OWN_SHOT, situation.intent.shot_dice, 5)
    _flag(out, Feature.OWN_RUN, figure == situation.quest.runner)
    _flag(out, Feature.OWN_BOSS, MAX_HEROES <= figure < CHAMPIONS)
    _put(out, Feature.OWN_FRONTS, size(engaging(state, figure)), 2)


@compiled
def _describe_action(
    state: State, config: Config, situation: Situation, action: int, out: ActionFeatures
) -> None:
    if action >= actions.SUMMON:
        _flag(out, names.BOSS + action - actions.SUMMON, True)
        _put(out, Feature.LEVEL, config.profiles[config.first_boss + action - actions.SUMMON].level, 4)
    elif action >= actions.MUSTER:
        _describe_lineup(config, action - actions.MUSTER, out)
    elif action >= actions.PLAY:
        kind, hero = divmod(action - actions.PLAY, MAX_HEROES)
        _describe_card(state, config, situation, kind, hero, out)
    elif action >= actions.RAISE:
        pile, kind = divmod(action - actions.RAISE, MAX_MINION_KINDS)
        _flag(out, Feature.RAISE, True)
        _flag(out, names.MINION + kind, True)
        _put(out, Feature.USEFUL_AMOUNT, state.raises, 1)
        _describe_square(state, config, situation, pile, state.figures[pile].place, out)
    elif action >= actions.MOVE:
        _describe_move(state, config, situation, action, out)
    elif actions.ACTIVATE <= action < actions.FIGHT:
        _describe_activation(state, config, situation, action - actions.ACTIVATE, out)
    elif actions.FACE <= action < actions.ACTIVATE:
        _flag(
            out, Feature.BEST_FACING, action - actions.FACE == best_facing(state, state.active, state.target)
        )
    else:
        _flag(out, Feature.PASS, action == actions.PASS)
        if action == actions.USE_FEAT:
            _describe_feat(state, config, situation, out)
        elif action != actions.PASS:
            _describe_aimed(state, config, situation, action, out)
        if action != actions.PASS and state.active < MAX_HEROES:
            _put(
                out, Feature.PLAYOUT_WORTH, min(1.0, action_worth(state, config, situation.intent, action)), 1
            )
        if (
            state.phase == Phase.MOVE
        ):  # Acting now gives up the move, so the square is weighed against others.
            _describe_own_square(state, config, situation, state.figures[state.active].place, out)


@compiled
def _describe_lineup(config: Config, lineup: int, out: ActionFeatures) -> None:
    members, levels = 0, 0
    for kind in range(MAX_MINION_KINDS):
        count = 0
        for member in range(MAX_LINEUP):
            count += LINEUPS[lineup, member] == kind
        _put(out, names.MINION + kind, count, 2)
        members, levels = members + count, levels + count * config.profiles[config.heroes + kind].level
    _put(out, Feature.TARGETS, members, MAX_LINEUP)
    _put(out, Feature.LEVEL, levels, 6)


@compiled
def _describe_card(
    state: State, config: Config, situation: Situation, kind: int, hero: int, out: ActionFeatures
) -> None:
    card, useful, enemies = config.command_cards[kind], 0, ready_enemies(state)
    _flag(out, names.CARD + card.effect, True)
    _put(out, Feature.AMOUNT, card.amount, 3)
    if card.effect == Command.HINDER:
        _describe_figure(state, config, situation, hero, out)
    elif card.effect == Command.RAISE:
        useful = size(state.piles)
    else:
        useful = -state.commands
        while enemies:
            enemy, enemies = pop(enemies)
            profile = profile_of(state, config, enemy)
            steps = _steps(state, config, state.figures[enemy].place, state.standing & HEROES)
            useful += steps <= profile.move + max(1, profile.shot_range)
        _put(out, Feature.TARGETS, size(ready_enemies(state) | state.piles) - state.commands, 3)
    _put(out, Feature.USEFUL_AMOUNT, max(0, min(card.amount, useful)), 2)


@compiled
def _describe_figure(
    state: State, config: Config, situation: Situation, figure: int, out: ActionFeatures
) -> None:
    """Describes a figure that an action picks or aims at."""
    me, profile = state.figures[figure], profile_of(state, config, figure)
    _flag(out, names.HERO + figure % MAX_HEROES, figure < MAX_HEROES)
    _put(out, Feature.WOUNDS, me.wounds, FATAL - 1)
    _put(out, Feature.DICE, profile.dice, 5)
    _flag(out, Feature.SHOOTS, profile.shot_range > 0)
    _flag(out, Feature.IS_BOSS, MAX_HEROES <= figure < CHAMPIONS)
    _flag(out, Feature.IS_DONE, has(state.done, figure))
    _flag(out, Feature.IS_SELF, figure == state.active)
    is_carrier = state.mover == config.overlord and has(state.carriers, figure)
    _flag(out, Feature.IS_RUNNER, figure == situation.quest.runner or is_carrier)
    _put(out, Feature.IS_ENGAGED, size(engaging(state, figure)), 2)
    _put(out, Feature.ITS_DEPTH, walk(state, config, INSIDE, me.place) - situation.depth, 6)
    _put(out, Feature.ITS_STEPS, _steps(state, config, me.place, state.shut & DOORS) % MOST_STEPS, 8)


@compiled
def _describe_prospects(prospects: Prospects, out: ActionFeatures) -> None:
    describe(out, Feature.ON_FIGURE, 2 * prospects.figure)
    describe(out, Feature.ON_WANTED, 2 * prospects.wanted)
    describe(out, Feature.ON_BOSS, 2 * prospects.boss)
    describe(out, Feature.ON_LAST_WOUND, 2 * prospects.last_wound)
    describe(out, Feature.ON_DOOR, prospects.door)
    describe(out, Feature.ON_CHEST, prospects.chest)
    describe(out, Feature.ON_WANTED_LOCK, prospects.wanted_lock)


@compiled
def _describe_activation(
    state: State, config: Config, situation: Situation, figure: int, out: ActionFeatures
) -> None:
    _flag(out, Feature.ACTIVATE, True)
    _take_view_of(state, config, situation, figure)
    within_a_move(state, config, figure, situation.intent, situation.prospects)
    _describe_prospects(situation.prospects, out)
    _describe_figure(state, config, situation, figure, out)
    _describe_square(state, config, situation, figure, state.figures[figure].place, out)
    _put(out, Feature.TO_AIM, situation.to_aim, 10)
    _flag(out, Feature.IS_BOXED_IN, figure < MAX_HEROES and is_boxed_in(state, config, figure))


@compiled
def _describe_feat(state: State, config: Config, situation: Situation, out: ActionFeatures) -> None:
    power, targets = config.powers[FEAT + state.active], feat_targets(state, config, state.active)
    _flag(out, Feature.FEAT, True)
    _flag(out, names.EFFECT + power.effect, True)
    _put(out, Feature.TARGETS, size(targets), 3)
    blows, wanted = 0.0, 0.0
    while targets and power.effect == Effect.STRIKE:
        target, targets = pop(targets)
        chance = harm_chance(state, config, state.active, target, power.amount)
        blows, wanted = blows + chance, wanted + (chance if has(situation.intent.wanted, target) else 0.0)
    describe(out, Feature.ON_FIGURE, 2 * blows)
    describe(out, Feature.ON_WANTED, 2 * wanted)


@compiled
def _describe_aimed(
    state: State, config: Config, situation: Situation, action: int, out: ActionFeatures
) -> None:
    """Describes a fight, a shot, a spell or a treasure."""
    power, target, dice = aimed_at(state, config, action)
    if power == NONE:
        _flag(out, Feature.FIGHT + 0 if action < actions.SHOOT else Feature.SHOT + 0, True)
    else:
        _flag(out, Feature.SPELL + 0 if power < TREASURE else Feature.TREASURE + 0, True)
        _flag(out, names.EFFECT + config.powers[power].effect, True)
        _flag(out, Feature.MAJOR, config.powers[power].major)
    clear(situation.prospects)
    if target >= DOOR:
        chance = lock_chance(state, config, state.active, target)
        add_target(state, situation.intent, target, chance, situation.prospects)
        _flag(out, Feature.LOCK_TRAP, state.locks[target - DOOR].armed)
    else:
        if dice:
            chance = harm_chance(state, config, state.active, target, dice)
            add_target(state, situation.intent, target, chance, situation.prospects)
        _describe_figure(state, config, situation, target, out)
    _describe_prospects(situation.prospects, out)


@compiled
def _describe_move(
    state: State, config: Config, situation: Situation, action: int, out: ActionFeatures
) -> None:
    figure, window, (x, y) = state.figures[state.active], situation.window, destination(state, action)
    _flag(out, Feature.MOVE, True)
    _put(out, Feature.FREE_STRIKES, size(engaging(state, state.active)), 1)
    if state.active < MAX_HEROES:
        is_clear = holds(window, window.reached[window.steps], x, y) and not holds(
            window, window.counters, x, y
        )
        _flag(out, Feature.TRAP, not is_clear)
    # The odds depend on where the figure stands, so it is put on the square while they are worked out.
    figure.x, figure.y = x, y
    locks = _describe_own_square(state, config, situation, place_at(state, config, x, y), out)
    from_square(state, config, situation.intent, window, locks, situation.prospects)
    figure.x, figure.y = window.x, window.y
    _describe_prospects(situation.prospects, out)


@compiled
def _describe_own_square(
    state: State, config: Config, situation: Situation, place: int, out: ActionFeatures
) -> int:
    """Describes a square for the active figure to end its move on. Returns the locks beside it."""
    figure, move = state.figures[state.active], profile_of(state, config, state.active).move
    to_aim = 0 if situation.aim == NONE else walk(state, config, place, situation.aim)
    to_door = _steps(state, config, place, state.shut & DOORS)
    to_chest = _steps(state, config, place, state.shut & ~DOORS)
    _put(out, Feature.TO_AIM, to_aim, 10)
    _put(out, Feature.NEARER_AIM, situation.to_aim - to_aim, 4)
    _flag(out, Feature.AIM_IN_REACH, to_aim <= move)
    _put(out, Feature.NEARER_DOOR, situation.to_door - to_door, 4)
    _flag(out, Feature.DOOR_IN_REACH, to_door <= move + 1)
    _put(out, Feature.NEARER_CHEST, situation.to_chest - to_chest, 4)
    _flag(out, Feature.CHEST_IN_REACH, to_chest <= move + 1)
    threat, foes = 0.0, foes_of(state, state.active)
    while foes:
        foe, foes = pop(foes)
        squares = span(state.figures[foe].x - figure.x, state.figures[foe].y - figure.y)
        threat += situation.threats[foe] if squares <= profile_of(state, config, foe).move + 1 else 0.0
    _put(out, Feature.THREAT, threat, 1)
    _describe_square(state, config, situation, state.active, place, out)
    locks = locks_beside(state, config, state.shut, figure.x, figure.y) if min(to_door, to_chest) <= 2 else 0
    _flag(out, Feature.BESIDE_DOOR, locks & DOORS != 0)
    _flag(out, Feature.BESIDE_CHEST, locks & ~DOORS != 0)
    return locks


@compiled
def _describe_square(
    state: State, config: Config, situation: Situation, figure: int, place: int, out: ActionFeatures
) -> None:
    x, y, zone = state.figures[figure].x, state.figures[figure].y, place // SQUARES
    beside, foes = within(state, state.standing & ~bit(figure), x, y, 1), foes_of(state, figure)
    _put(out, Feature.DEPTH, walk(state, config, INSIDE, place) - situation.depth, 5)
    _put(out, Feature.TO_FOE, min(_steps(state, config, place, foes), 10), 5)
    _flag(out, Feature.NEWEST_ZONE, zone == state.zone_count - 1)
    _flag(out, Feature.DOORWAY, place % SQUARES < INSIDE)
    _put(out, Feature.BESIDE_FRIENDS, size(beside & ~foes), 2)
    if beside & foes:
        _put(out, Feature.BESIDE_FOES, size(beside & foes), 2)
        _put(out, Feature.FRONTS, size(fronts_on(state, beside & foes, x, y)), 2)
        _put(out, Feature.BESIDE_READY_HEROES, size(beside & foes & ready_heroes(state)), 1)
        _flag(out, Feature.BESIDE_CARRIER, beside & foes & state.carriers != 0)
    altar = altar_in(state, config, zone)
    if altar != NONE:
        altar_x, altar_y = point_of(state, config, altar)
        _flag(out, Feature.BESIDE_ALTAR, span(altar_x - x, altar_y - y) <= 1)
    if figure < MAX_HEROES:
        is_home = zone == 0 and situation.goal == Goal.ESCAPE and has(state.carriers, figure)
        _flag(out, Feature.GOAL_SQUARE, is_home or (zone == config.zones and situation.goal == Goal.REACH))
        _flag(out, Feature.BLOCKS_RUNNER, blocks_runner(state, config, situation.quest, figure, place))
