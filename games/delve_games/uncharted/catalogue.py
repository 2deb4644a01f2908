"""The components as a typed message."""

from __future__ import annotations

from typing import Any

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.uncharted.components import RANGES, BossSpec, HeroSpec, MinionSpec, PowerSpec, SpellSpec
from delve_games.uncharted.config import config_record, spell_numbers
from delve_games.uncharted.grids import STARTING_TILE
from delve_games.uncharted.records import HINDRANCE, Effect, EventCard, Profile
from delve_games.uncharted.ruleset import Ruleset

STARTING_TILE_NAME = "Starting tile"


def components_message(ruleset: Ruleset) -> pb.UnchartedComponents:
    components, config = ruleset.components, config_record(ruleset)
    message = pb.UnchartedComponents(
        spells=map(_power, components.spells),
        treasures=map(_power, components.treasures),
        trap_counters=config.counter_dice[: config.counter_count].tolist(),
        marks=ruleset.marks,
        hero_seats=ruleset.hero_seats,
        commands=ruleset.commands,
        minion_cap=ruleset.minion_cap,
        boss_cap=ruleset.boss_cap,
        first_deep_zone=int(config.first_deep_zone),
        chests_to_plunder=int(config.chests_to_plunder),
        enemies_to_slay=int(config.enemies_to_slay),
    )
    for spec, profile in zip(ruleset.profiles, config.profiles, strict=False):
        message.profiles.add(**_profile(spec, profile), spells=spell_numbers(components, spec))
    for event in config.events:
        message.event_cards.add(**{name: getattr(event, name).item() for name in EventCard.dtype.names or ()})
    for number, card in enumerate(components.command_cards):
        message.command_cards.add(
            name=card.name,
            kind=int(config.command_cards[number].effect),
            amount=card.amount,
            hindrance=int(config.powers[HINDRANCE + number].effect),
            copies=card.copies,
        )
    for order in components.orders:
        message.orders.add(**dict(order))
    message.zone_cards.add(name=STARTING_TILE_NAME, rows=STARTING_TILE.rows)
    for zone in components.zones:
        faces = [side + 1 for side in zone.sides()]
        message.zone_cards.add(name=zone.name, group=zone.group.upper(), rows=zone.shape.rows, faces=faces)
    return message


def _power(spec: PowerSpec) -> pb.UnchartedPower:
    effect = pb.UnchartedEffect.ValueType(Effect[spec.effect.upper()])
    power = pb.UnchartedPower(name=spec.name, effect=effect, amount=spec.amount, reach=RANGES[spec.range])
    if isinstance(spec, SpellSpec):
        power.major, power.recharge = spec.major, spec.recharge
    return power


def _profile(spec: HeroSpec | MinionSpec | BossSpec, profile: Profile) -> dict[str, Any]:
    numbers = ("level", "move", "dice", "armour", "shot_dice", "destroyed_at", "raise_limit")
    fields: dict[str, Any] = {name: int(getattr(profile, name)) for name in numbers}
    fields.update(name=spec.name, shot_reach=int(profile.shot_range), role=pb.UNCHARTED_ROLE_BOSS)
    if isinstance(spec, HeroSpec):
        fields.update(role=pb.UNCHARTED_ROLE_HERO, feat=_power(spec.feat))
    elif isinstance(spec, MinionSpec):
        fields.update(role=pb.UNCHARTED_ROLE_MINION, race=spec.race, bones_at=spec.bones_at)
    return fields
