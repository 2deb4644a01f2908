"""The playout policy: quick, sensible play for both sides."""

from __future__ import annotations

from typing import Annotated

from delve_games.buffers import Legal, Rng
from delve_games.compiled.jit import compiled
from delve_games.compiled.stack import on_stack
from delve_games.records import Array, Float64, Int64, Record
from delve_games.uncharted import actions
from delve_games.uncharted.board import (
    best_facing,
    engaging,
    locks_beside,
    nearest,
    place_at,
    place_of,
    profile_of,
    walk,
    within,
)
from delve_games.uncharted.choices import aimed_at, destination, ready_enemies
from delve_games.uncharted.combat import harm_chance
from delve_games.uncharted.exploring import wards_among
from delve_games.uncharted.goals import goal_in_force
from delve_games.uncharted.invisible import follow_order, obey_stocking, quarry_of
from delve_games.uncharted.paths import Window, in_sight, look_around, new_window
from delve_games.uncharted.powers import feat_targets, ready_powers
from delve_games.uncharted.quests import Quest, blocks_runner, new_quest, plan
from delve_games.uncharted.records import (
    CHAMPIONS,
    DOOR,
    DOORS,
    ENEMIES,
    FEAT,
    HEROES,
    INSIDE,
    MAX_HEROES,
    NONE,
    SQUARES,
    TARGETS,
    TREASURE,
    Command,
    Config,
    Effect,
    Phase,
    Quarry,
    State,
    Tactic,
)
from delve_games.uncharted.sets import has, pop, size
from delve_games.uncharted.stocking import is_stocking

# Worth is counted in needed enemies felled.
NEEDED_LOCK, SPARE_CHEST, SPARE_ENEMY, BOSS_WOUND = 1.1, 0.15, 0.45, 0.7
PER_STEP, IN_DOORWAY, BLOCKING = 0.11, 0.15, 0.4
FREE_STRIKE, BESIDE_ENEMY = 0.1, 0.025
"""For each enemy. Both grow with the hero's wounds."""
FEAT_COST, SUPPORT = 0.35, 0.05


class Intent(Record):
    """The targets and the place that the playout policy has chosen for the active hero."""

    wanted: Int64  # Targets.
    aim: Int64  # A place, or NONE.
    locks: Int64  # Those that it could try.
    shot_dice: Int64  # Of its best attack from afar.
    reach: Int64
    melee: Annotated[Array[Float64], TARGETS]  # The worth of fighting each enemy.


new_intent = on_stack(Intent)


@compiled
def playout_action(state: State, config: Config, legal: Legal, rng: Rng) -> int:
    if is_stocking(state):
        return obey_stocking(state, config)
    if state.phase == Phase.FACE:
        return actions.FACE + best_facing(state, state.active, state.target)
    if state.mover == config.overlord:
        return _overlords_action(state, config, legal)
    quest = new_quest()
    plan(state, config, goal_in_force(state, config, state.goal_card), quest)
    if state.phase == Phase.HERO:
        return _next_hero(state, config, quest, legal)
    return _heros_action(state, config, quest, legal)


@compiled
def _overlords_action(state: State, config: Config, legal: Legal) -> int:
    """Plays a card that is of use now, and otherwise attacks the most wounded hero."""
    quarry = quarry_of(state, config, Quarry.WOUNDED)
    best, highest = actions.PASS + 0, 0
    if state.phase == Phase.COMMAND:
        for index in range(legal.count):
            kind, hero = divmod(legal.actions[index] - actions.PLAY, MAX_HEROES)
            if kind >= 0:
                card, worth = config.command_cards[kind], 0
                if card.effect == Command.COMMANDS:
                    worth = 3 * min(card.amount, size(ready_enemies(state) | state.piles) - state.commands)
                elif card.effect == Command.RAISE:
                    worth = 2 * min(card.amount, size(state.piles))
                elif hero == quarry:
                    worth = 1
                if worth > highest:
                    best, highest = legal.actions[index], worth
    if best == actions.PASS:
        best = follow_order(state, config, legal, Tactic.SURROUND, quarry)
    if state.phase == Phase.INTERRUPT and best != actions.PASS:
        figure = best - actions.ACTIVATE
        steps = nearest(state, config, state.figures[figure].place, state.standing & HEROES)[1]
        return best if steps <= profile_of(state, config, figure).move + 1 else actions.PASS
    return best


@compiled
def choose_intent(state: State, config: Config, quest: Quest, hero: int, intent: Intent) -> None:
    wards, intent.locks = wards_among(state, config, state.shut), state.shut
    intent.shot_dice, intent.reach = 0, profile_of(state, config, hero).shot_range
    can_break, powers = False, ready_powers(state, config, hero)
    if intent.reach:
        intent.shot_dice = profile_of(state, config, hero).shot_dice
    while powers:
        number, powers = pop(powers)
        power = config.powers[number]
        can_break = can_break or power.effect == Effect.BREAK_WARD
        if power.effect == Effect.STRIKE and number < TREASURE and power.amount > intent.shot_dice:
            intent.shot_dice, intent.reach = power.amount, power.reach
    intent.wanted = quest.targets
    # The next door can wait while there is much to do on this side of it.
    if quest.zones > 0 and size(quest.targets & ENEMIES) <= 2:
        intent.wanted |= state.shut & DOORS
    if not can_break:
        intent.locks &= ~wards
    targets = intent.wanted & (wards if can_break else ~wards) or intent.wanted
    if hero == quest.runner:
        intent.aim = quest.finish
    elif quest.place != NONE and not targets:
        intent.aim = quest.place
    else:
        target = nearest(state, config, state.figures[hero].place, targets or state.standing & ENEMIES)[0]
        intent.aim = NONE if target == NONE else place_of(state, config, target)


@compiled
def _next_hero(state: State, config: Config, quest: Quest, legal: Legal) -> int:
    """Picks the hero who is nearest to their aim, who then gets out of the others' way."""
    intent, best, fewest = new_intent(), NONE, 0
    for index in range(legal.count):
        hero = legal.actions[index] - actions.ACTIVATE
        choose_intent(state, config, quest, hero, intent)
        steps = 0 if intent.aim == NONE else walk(state, config, state.figures[hero].place, intent.aim)
        if blocks_runner(state, config, quest, hero, state.figures[hero].place):
            steps = 0
        if best == NONE or steps < fewest:
            best, fewest = legal.actions[index], steps
    return best


@compiled
def _heros_action(state: State, config: Config, quest: Quest, legal: Legal) -> int:
    intent, window, hero = new_intent(), new_window(), state.active + 0
    choose_intent(state, config, quest, hero, intent)
    best, highest = actions.PASS + 0, 0.0
    for index in range(legal.count):
        if actions.PASS < legal.actions[index] < actions.MOVE:
            worth = action_worth(state, config, intent, legal.actions[index])
            if worth > highest:
                best, highest = legal.actions[index], worth
    if state.phase != Phase.MOVE or best >= actions.INVOKE + TREASURE * TARGETS:
        return best
    look_around(state, config, hero, window)
    enemies = state.standing & ENEMIES
    while enemies:
        enemy, enemies = pop(enemies)
        intent.melee[enemy] = _blow_worth(state, config, intent, enemy, profile_of(state, config, hero).dice)
    highest += _standing_worth(state, config, quest, intent, window.x, window.y)
    highest += FREE_STRIKE * size(engaging(state, hero)) * (1 + state.figures[hero].wounds ** 2 / 2)
    for index in range(legal.count):
        if legal.actions[index] >= actions.MOVE:
            x, y = destination(state, legal.actions[index])
            worth = _standing_worth(state, config, quest, intent, x, y)
            if worth + NEEDED_LOCK > highest:
                worth += _prospect(state, config, intent, window, x, y, highest - worth)
            if worth > highest + 1e-6:
                best, highest = legal.actions[index], worth
    return best


@compiled
def _blow_worth(state: State, config: Config, intent: Intent, enemy: int, dice: int) -> float:
    worth = (1.0 if has(intent.wanted, enemy) else SPARE_ENEMY) * (BOSS_WOUND if enemy < CHAMPIONS else 1.0)
    return worth * harm_chance(state, config, state.active, enemy, dice)


@compiled
def _lock_worth(intent: Intent, locks: int) -> float:
    return NEEDED_LOCK if locks & intent.wanted else SPARE_CHEST if locks & ~DOORS else 0.0


@compiled
def _power_worth(state: State, config: Config, intent: Intent, number: int, target: int) -> float:
    power = config.powers[number]
    if power.effect == Effect.STRIKE:
        return _blow_worth(state, config, intent, target, power.amount)
    wounds = state.figures[target].wounds
    if power.effect == Effect.HEAL:
        return SUPPORT * wounds**2
    if power.effect == Effect.HASTE:
        return SUPPORT if has(state.done, target) else 2 * SUPPORT
    return SUPPORT * (1 + wounds) if engaging(state, target) else 0.0


@compiled
def action_worth(state: State, config: Config, intent: Intent, action: int) -> float:
    if action == actions.USE_FEAT:
        worth, targets = -FEAT_COST, feat_targets(state, config, state.active)
        while targets:
            target, targets = pop(targets)
            worth += _power_worth(state, config, intent, FEAT + state.active, target)
        return worth
    power, target, dice = aimed_at(state, config, action)
    if target >= DOOR:
        return _lock_worth(intent, 1 << target)
    if power == NONE:
        return _blow_worth(state, config, intent, target, dice)
    worth = _power_worth(state, config, intent, power, target)
    # A treasure costs no action, so one that is of any use comes first.
    return worth + 2 * NEEDED_LOCK if power >= TREASURE and worth > SUPPORT else worth


@compiled
def _standing_worth(state: State, config: Config, quest: Quest, intent: Intent, x: int, y: int) -> float:
    place, wounds = place_at(state, config, x, y), state.figures[state.active].wounds
    steps = 0 if intent.aim == NONE else walk(state, config, place, intent.aim)
    exposure = size(within(state, state.standing & ENEMIES, x, y, 1)) * (1 + wounds**2)
    nuisance = IN_DOORWAY if place % SQUARES < INSIDE else 0.0
    if blocks_runner(state, config, quest, state.active, place):
        nuisance += BLOCKING
    return -PER_STEP * steps - BESIDE_ENEMY * exposure - nuisance


@compiled
def _prospect(
    state: State, config: Config, intent: Intent, window: Window, x: int, y: int, to_beat: float
) -> float:
    """Returns the worth of the best action from a square. It looks for no shot that could not matter."""
    worth = _lock_worth(intent, locks_beside(state, config, intent.locks, x, y))
    beside = within(state, state.standing & ENEMIES, x, y, 1)
    if intent.shot_dice and not beside and max(worth, to_beat) < 1:
        seen = in_sight(state, window, state.standing & ENEMIES, x, y, intent.reach)
        while seen:
            enemy, seen = pop(seen)
            worth = max(worth, _blow_worth(state, config, intent, enemy, intent.shot_dice))
    while beside:
        enemy, beside = pop(beside)
        worth = max(worth, intent.melee[enemy])
    return worth
