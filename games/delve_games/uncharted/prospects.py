"""What a figure could do in a turn, as the network's features measure it."""

from __future__ import annotations

from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.stack import on_stack
from delve_games.records import Float64, Record
from delve_games.uncharted.board import engaging, foes_of, place_of, profile_of, walk, within
from delve_games.uncharted.combat import armour_of, harm_chance, hits_needed
from delve_games.uncharted.exploring import lock_card
from delve_games.uncharted.paths import Window, in_sight, stride
from delve_games.uncharted.quests import Quest
from delve_games.uncharted.records import (
    CHAMPIONS,
    CHEST,
    DOOR,
    FATAL,
    INJURED,
    MAX_DICE,
    MAX_HEROES,
    MIN_DICE,
    NONE,
    Config,
    LockKind,
    Phase,
    State,
)
from delve_games.uncharted.sets import has, pop
from delve_games.uncharted.strategy import Intent, choose_intent

UNKNOWN_LOCK = 0.7
"""About the chance of opening a lock whose card is not drawn yet."""


class Prospects(Record):
    """The best chance of success that a figure has against each sort of target."""

    figure: Float64
    wanted: Float64  # A figure that the goal needs felled. For an enemy: a hero, weighted by the wounds.
    boss: Float64
    last_wound: Float64
    door: Float64
    chest: Float64
    wanted_lock: Float64


new_prospects = on_stack(Prospects)
_new_quest = on_stack(Quest)


@compiled
def clear(prospects: Prospects) -> None:
    prospects.figure = prospects.wanted = prospects.boss = prospects.last_wound = 0.0
    prospects.door = prospects.chest = prospects.wanted_lock = 0.0


@compiled
def add_target(state: State, intent: Intent, target: int, chance: float, prospects: Prospects) -> None:
    wanted = chance if has(intent.wanted, target) else 0.0
    if target >= DOOR:
        prospects.wanted_lock = max(prospects.wanted_lock, wanted)
        if target >= CHEST:
            prospects.chest = max(prospects.chest, chance)
        else:
            prospects.door = max(prospects.door, chance)
        return
    wounds = state.figures[target].wounds
    if target < MAX_HEROES:
        wanted = chance * (wounds + 1) / FATAL
    elif target < CHAMPIONS:
        prospects.boss = max(prospects.boss, chance)
    prospects.figure, prospects.wanted = max(prospects.figure, chance), max(prospects.wanted, wanted)
    if wounds == FATAL - 1:
        prospects.last_wound = max(prospects.last_wound, chance)


@compiled
def choose_enemys_intent(state: State, config: Config, enemy: int, intent: Intent) -> None:
    """Finds an enemy's best attack from afar. It has no quest, and tries no lock."""
    quest = _new_quest()
    quest.targets, quest.zones, quest.place, quest.runner = 0, 0.0, state.figures[enemy].place, NONE
    choose_intent(state, config, quest, enemy, intent)
    intent.locks = 0


@inlined
def _dice_of(state: State, figure: int, dice: int) -> int:
    me = state.figures[figure]
    return max(MIN_DICE, min(dice + me.dice_bonus - (me.wounds >= INJURED), MAX_DICE))


@compiled
def rough_chance(state: State, config: Config, attacker: int, target: int, dice: int) -> float:
    """Returns the chance of harming a figure, wherever the two stand and face."""
    defence = _dice_of(state, target, profile_of(state, config, target).dice)
    odds = config.odds[_dice_of(state, attacker, dice)][defence][armour_of(state, config, target)]
    return odds[hits_needed(state, config, target)]


@compiled
def lock_chance(state: State, config: Config, hero: int, lock: int) -> float:
    """Returns the chance that a hero opens a lock that the hero can try."""
    card = lock_card(state, config, lock)
    if not state.locks[lock - DOOR].known:
        return UNKNOWN_LOCK
    if card.lock != LockKind.PLAIN:
        return 1.0
    dice = _dice_of(state, hero, profile_of(state, config, hero).dice)
    return config.odds[dice][max(MIN_DICE, card.lock_dice)][card.lock_armour][1]


@compiled
def steps_left(state: State, config: Config, figure: int) -> int:
    """Returns how far a figure can move in its present turn, or else in its next."""
    return 0 if figure == state.active and state.phase != Phase.MOVE else stride(state, config, figure)


@compiled
def within_a_move(state: State, config: Config, figure: int, intent: Intent, prospects: Prospects) -> None:
    """Fills in what a figure could do after a move, with no regard to who is in the way."""
    clear(prospects)
    move, dice = steps_left(state, config, figure), profile_of(state, config, figure).dice
    targets = foes_of(state, figure) | intent.locks
    while targets:
        target, targets = pop(targets)
        steps = walk(state, config, state.figures[figure].place, place_of(state, config, target))
        best_dice = dice + 0 if steps <= move + 1 else 0
        if target < DOOR and steps <= move + intent.reach:
            best_dice = max(best_dice, intent.shot_dice)
        if best_dice and target >= DOOR:
            add_target(state, intent, target, lock_chance(state, config, figure, target), prospects)
        elif best_dice:
            add_target(
                state, intent, target, rough_chance(state, config, figure, target, best_dice), prospects
            )


@compiled
def from_square(
    state: State, config: Config, intent: Intent, window: Window, locks: int, prospects: Prospects
) -> None:
    """Fills in what the active figure can do where it stands, beside these locks."""
    clear(prospects)
    figure, foes = state.active + 0, foes_of(state, state.active)
    x, y, profile = state.figures[figure].x, state.figures[figure].y, profile_of(state, config, figure)
    beside, seen = within(state, foes, x, y, 1), 0
    if intent.shot_dice and not (profile.shot_range and beside and engaging(state, figure)):
        seen = in_sight(state, window, foes, x, y, intent.reach)
    targets = beside | seen
    while targets:
        target, targets = pop(targets)
        dice = max(profile.dice if has(beside, target) else 0, intent.shot_dice if has(seen, target) else 0)
        add_target(state, intent, target, harm_chance(state, config, figure, target, dice), prospects)
    locks &= intent.locks
    while locks:
        lock, locks = pop(locks)
        add_target(state, intent, lock, lock_chance(state, config, figure, lock), prospects)
