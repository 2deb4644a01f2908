"""Turns the components and options into the record that the rules read."""

from __future__ import annotations

from delve_games.uncharted.actions import LINEUP_MEMBERS
from delve_games.uncharted.components import (
    RANGES,
    BossSpec,
    CommandSpec,
    Components,
    EventSpec,
    HeroSpec,
    LockSpec,
    MinionSpec,
    PowerSpec,
    SpellSpec,
    find,
)
from delve_games.uncharted.formulas import first_deep_zone
from delve_games.uncharted.grids import MARKS, STARTING_TILE, TERRAIN, Grid
from delve_games.uncharted.odds import hit_odds
from delve_games.uncharted.records import (
    FEAT,
    GROUPS,
    HINDRANCE,
    MAX_HITS,
    MAX_LINEUP,
    MAX_SPOTS,
    NONE,
    TREASURE,
    Command,
    Config,
    Effect,
    EventCard,
    Goal,
    LockKind,
    Power,
    Profile,
    Quarry,
    Tactic,
    Terrain,
    ZoneCard,
)
from delve_games.uncharted.ruleset import Ruleset


def config_record(ruleset: Ruleset) -> Config:
    options, components = ruleset.options, ruleset.components
    config = Config.new()
    config.seats, config.overlord = ruleset.hero_seats + (not ruleset.invisible), ruleset.hero_seats
    config.invisible, config.choose_facing = ruleset.invisible, options.choose_facing
    config.heroes, config.zones, config.bosses = len(ruleset.party), options.zones, options.bosses
    config.rounds, config.commands = ruleset.rounds, ruleset.commands
    config.zone_limit = MAX_LINEUP if options.level_caps else MAX_SPOTS
    config.first_deep_zone = first_deep_zone(options.zones)
    config.chests_to_plunder = components.goals.chests_to_plunder
    config.enemies_to_slay = components.goals.enemies_to_slay_per_zone * options.zones
    config.odds[:] = hit_odds()
    _fill_figures(config, ruleset)
    _fill_lineups(config, ruleset)
    _fill_powers(config, ruleset)
    _fill_decks(config, components)
    _fill_zones(config, components)
    return config


def command_effect(card: CommandSpec) -> Command:
    return Command.__members__.get(card.effect.upper(), Command.HINDER)


def lock_kind(lock: LockSpec | None) -> LockKind:
    return LockKind.UNLOCKED if lock is None else LockKind.WARD if lock.ward else LockKind.PLAIN


def spell_numbers(components: Components, spec: HeroSpec | MinionSpec | BossSpec) -> list[int]:
    names = () if isinstance(spec, MinionSpec) else spec.spells
    return sorted({find(name, components.spells, "spells") for name in names})


def _fill_figures(config: Config, ruleset: Ruleset) -> None:
    components = ruleset.components
    for profile, spec in zip(config.profiles, ruleset.profiles, strict=False):
        _fill_profile(profile, spec, ruleset)
    config.first_boss = len(ruleset.party) + len(components.minions)
    config.allowed_bosses = sum(
        (boss.level <= ruleset.boss_cap) << n for n, boss in enumerate(components.bosses)
    )
    minions = config.profiles[config.heroes : config.first_boss]
    config.raisable = sum(bool(minion.raise_limit) << number for number, minion in enumerate(minions))
    config.cheapest = min(minion.level for minion in components.minions)
    config.breaks_wards = any(
        components.spells[spell].effect == "break_ward"
        for hero in ruleset.party
        for spell in spell_numbers(components, hero)
    )


def _fill_profile(profile: Profile, spec: HeroSpec | MinionSpec | BossSpec, ruleset: Ruleset) -> None:
    profile.level = len(spec.levels) if isinstance(spec, HeroSpec) else spec.level
    profile.move, profile.dice, profile.armour = spec.move, spec.dice, spec.armour
    profile.spells = sum(1 << spell for spell in spell_numbers(ruleset.components, spec))
    if spec.shot:
        profile.shot_dice, profile.shot_range = spec.shot.dice, RANGES[spec.shot.range]
    if isinstance(spec, MinionSpec):
        profile.bones_at, profile.destroyed_at = spec.bones_at or MAX_HITS, spec.destroyed_at
        profile.raise_limit = spec.raise_limit if spec.level <= ruleset.minion_cap else 0


def _fill_lineups(config: Config, ruleset: Ruleset) -> None:
    minions = ruleset.components.minions
    kinds = [kind for kind, minion in enumerate(minions) if minion.level <= ruleset.minion_cap]

    def is_allowed(lines: set[int]) -> bool:
        most = 1 if ruleset.options.one_line else 2
        return len(lines) <= most and lines <= set(kinds) and len({minions[k].race for k in lines}) == 1

    for number, members in enumerate(LINEUP_MEMBERS):
        if is_allowed(set(members)):
            lineup = config.lineups[config.lineup_count]
            lineup.number, lineup.count = number, len(members)
            lineup.cost = sum(minions[kind].level for kind in members)
            lineup.next_cost = min(minions[kind].level for kind in kinds if is_allowed({*members, kind}))
            config.lineup_count += 1


def _fill_powers(config: Config, ruleset: Ruleset) -> None:
    components = ruleset.components
    for first, specs in (
        (0, components.spells),
        (TREASURE, components.treasures),
        (FEAT, [hero.feat for hero in ruleset.party]),
    ):
        for number, spec in enumerate(specs, first):
            _fill_power(config.powers[number], spec)
    for power, card in zip(config.powers[HINDRANCE:], components.command_cards, strict=False):
        if command_effect(card) == Command.HINDER:
            power.effect, power.amount = Effect[card.effect.upper()], card.amount


def _fill_power(power: Power, spec: PowerSpec) -> None:
    power.effect, power.amount, power.reach = Effect[spec.effect.upper()], spec.amount, RANGES[spec.range]
    if isinstance(spec, SpellSpec):
        power.major, power.recharge = spec.major, spec.recharge


def _fill_decks(config: Config, components: Components) -> None:
    for event, event_spec in zip(config.events, components.events, strict=True):
        _fill_event(event, event_spec, components)
    for card, card_spec in zip(config.command_cards, components.command_cards, strict=False):
        card.effect, card.amount, card.copies = command_effect(card_spec), card_spec.amount, card_spec.copies
    config.order_count, config.counter_count = len(components.orders), len(components.trap_counters)
    for order, order_spec in zip(config.orders, components.orders, strict=False):
        order.tactic, order.quarry = Tactic[order_spec.tactic.upper()], Quarry[order_spec.quarry.upper()]
        order.interrupt = order_spec.interrupt
    for number, trap in enumerate(map(components.trap_named, components.trap_counters)):
        config.counter_dice[number] = trap.dice if trap else 0


def _fill_event(card: EventCard, spec: EventSpec, components: Components) -> None:
    card.level, card.traps, card.goal = spec.level, spec.traps, Goal[spec.goal.upper()]
    card.treasure = find(spec.treasure, components.treasures, "treasure")
    lock, trap = components.lock_on(spec), components.trap_named(spec.lock_trap)
    card.lock, card.trap_dice = lock_kind(lock), trap.dice if trap else 0
    if lock:
        card.lock_dice, card.lock_armour = lock.dice or 0, lock.armour or 0


def _fill_zones(config: Config, components: Components) -> None:
    config.card_count = len(components.zones) + 1
    _fill_zone(config.cards[0], STARTING_TILE)
    for number, spec in enumerate(components.zones, 1):
        card, group = config.cards[number], GROUPS.index(spec.group.upper())
        _fill_zone(card, spec.shape)
        card.group, card.faces[:] = group, spec.sides()
        config.groups[group] |= 1 << number


def _fill_zone(card: ZoneCard, grid: Grid) -> None:
    card.doors[:] = [grid.doors(side) for side in range(4)]
    for name, symbols in MARKS.items():
        marks, squares = getattr(card, name), grid.squares(symbols)
        marks.count, marks.squares[: len(squares)] = len(squares), squares
    terrain = {square: TERRAIN.get(grid.rows[y][x], Terrain.ROCK) for square, (x, y) in grid.points.items()}
    card.terrain[: max(terrain) + 1] = [terrain.get(square, 0) for square in range(max(terrain) + 1)]
    for heading, layout in enumerate(card.layouts):
        rows, points = grid.turned(heading)
        layout.width, layout.height = len(rows[0]), len(rows)
        squares_at, xs, ys, floor = layout.squares, layout.xs, layout.ys, layout.floor
        squares_at[:] = NONE
        for square, (x, y) in points.items():
            squares_at[y][x], xs[square], ys[square] = square, x, y
            floor[y] |= (terrain[square] == Terrain.FLOOR) << x
