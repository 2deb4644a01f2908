"""Fighting: the dice, the hits, and what they do."""

from __future__ import annotations

from delve_games.buffers import Log, Rng
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.reports import amend
from delve_games.compiled.rng import below
from delve_games.uncharted.board import engaging, is_behind, profile_of, put_at, span
from delve_games.uncharted.records import (
    CHAMPIONS,
    DOOR,
    FATAL,
    INJURED,
    MAX_ARMOUR,
    MAX_DICE,
    MAX_HEROES,
    MIN_DICE,
    NONE,
    VALUES,
    Config,
    Ending,
    Happened,
    State,
    Stream,
)
from delve_games.uncharted.reporting import narrate
from delve_games.uncharted.sets import bit, has
from delve_games.uncharted.stocking import remove_figure


@compiled
def roll(dice: int, rng: Rng) -> int:
    """Returns a tally: how many dice show each face, in four bits for each, with the ones lowest."""
    tally = 0
    for _ in range(dice):
        tally += 1 << 4 * below(rng, Stream.DICE, 6)
    return tally


@compiled
def count_hits(attack: int, defence: int, armour: int) -> int:
    """Pairs two tallies from the top. A die above the armour hits if it is higher or has no partner."""
    hits = attackers = defenders = 0
    for face in range(6, armour, -1):
        defenders += defence >> 4 * (face - 1) & 15
        showing = attack >> 4 * (face - 1) & 15
        hits += max(0, attackers + showing - max(attackers, defenders))
        attackers += showing
    return hits


@compiled
def _dice_count(state: State, figure: int, dice: int, fronts: int) -> int:
    """Returns the dice to roll: one fewer if injured, and one fewer in two or more fronts."""
    me = state.figures[figure]
    dice += me.dice_bonus - (me.wounds >= INJURED) - (fronts & (fronts - 1) != 0)
    return max(MIN_DICE, min(dice, MAX_DICE))


@compiled
def armour_of(state: State, config: Config, figure: int) -> int:
    return min(profile_of(state, config, figure).armour + state.figures[figure].armour_bonus, MAX_ARMOUR)


@compiled
def matchup(state: State, config: Config, attacker: int, target: int, dice: int) -> tuple[int, int, int]:
    """Returns the attack dice, defence dice and armour of an attack. A trap's attacker is NONE."""
    if attacker != NONE:
        dice = _dice_count(state, attacker, dice, engaging(state, attacker))
    if target >= DOOR:
        card = config.events[state.locks[target - DOOR].card]
        return dice, int(card.lock_dice), int(card.lock_armour)
    defender, fronts = state.figures[target], engaging(state, target)
    defence = profile_of(state, config, target).dice + 0
    if attacker != NONE:
        dx, dy = state.figures[attacker].x - defender.x, state.figures[attacker].y - defender.y
        defence -= is_behind(defender.facing, dx, dy)
        fronts |= (span(dx, dy) == 1) << attacker  # It turns to face its target.
    return dice, _dice_count(state, target, defence, fronts), armour_of(state, config, target)


@compiled
def attack(
    state: State, config: Config, attacker: int, target: int, dice: int, blow: int, rng: Rng, log: Log
) -> int:
    """Rolls an attack on a figure or a lock, deals any damage to a figure, and returns the hits."""
    dice, defence, armour = matchup(state, config, attacker, target, dice)
    thrown, parried = roll(dice, rng), roll(defence, rng)
    hits = count_hits(thrown, parried, armour)
    narrate(state, log, Happened.ATTACK, attacker, target, blow, hits)
    amend(log, VALUES + 2, armour)
    if log.listening:
        for face in range(6):
            amend(log, VALUES + 3 + face, thrown >> 4 * face & 15)
            amend(log, VALUES + 9 + face, parried >> 4 * face & 15)
    if hits and target < DOOR:
        _damage(state, config, target, hits, log)
    return hits


@compiled
def _damage(state: State, config: Config, target: int, hits: int, log: Log) -> None:
    figure, profile = state.figures[target], profile_of(state, config, target)
    if target < CHAMPIONS:
        figure.wounds += 1
        narrate(state, log, Happened.WOUND, target, NONE, figure.wounds, 0)
        if figure.wounds == FATAL and target < MAX_HEROES:
            state.ending = Ending.CRIPPLED
        elif figure.wounds == FATAL:
            _fell(state, config, target, Happened.DESTROY, log)
    elif hits >= profile.destroyed_at:
        _fell(state, config, target, Happened.DESTROY, log)
    elif hits >= profile.bones_at:
        _fell(state, config, target, Happened.BONES, log)


@compiled
def _fell(state: State, config: Config, figure: int, fate: int, log: Log) -> None:
    place = state.figures[figure].place
    narrate(state, log, fate, figure, NONE, 0, 0)
    remove_figure(state, figure)
    state.felled += 1
    if fate == Happened.BONES:
        state.piles |= bit(figure)
        put_at(state, config, figure, place)


@inlined
def can_go_on(state: State, figure: int) -> bool:
    """Whether a figure still stands, in a game that no crippled hero has ended."""
    return state.ending == 0 and has(state.standing, figure)


@compiled
def hits_needed(state: State, config: Config, target: int) -> int:
    """Returns the fewest hits that do anything to a target."""
    if CHAMPIONS <= target < DOOR:
        profile = profile_of(state, config, target)
        return min(profile.bones_at, profile.destroyed_at)
    return 1


@compiled
def harm_chance(state: State, config: Config, attacker: int, target: int, dice: int) -> float:
    """Returns the chance that an attack wounds, fells or breaks its target."""
    dice, defence, armour = matchup(state, config, attacker, target, dice)
    return config.odds[dice][defence][armour][hits_needed(state, config, target)]
