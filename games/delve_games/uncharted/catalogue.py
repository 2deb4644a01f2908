"""The components as a typed message."""

from __future__ import annotations

from typing import Any

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.uncharted.components import RANGES, BossSpec, HeroSpec, MinionSpec, PowerSpec, SpellSpec
from delve_games.uncharted.config import config_record, spell_numbers
from delve_games.uncharted.grids import STARTING_TILE
from delve_games.uncharted.records import (
    CHEST,
    DOOR,
    FATAL,
    HINDRANCE,
    INJURED,
    Effect,
    EventCard,
    Goal,
    Profile,
)
from delve_games.uncharted.ruleset import Ruleset
from delve_games.uncharted.words import glossary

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
        overlord_goal=glossary.OVERLORD_GOAL,
        injuring_wounds=INJURED,
        fatal_wounds=FATAL,
        first_door=DOOR,
        first_chest=CHEST,
    )
    for goal in Goal:
        message.goals.add(goal=goal, text=glossary.goal_text(ruleset, goal))
    for kind, spec in enumerate(ruleset.profiles):
        spells, text = spell_numbers(components, spec), glossary.profile_text(ruleset, kind)
        message.profiles.add(**_profile(spec, config.profiles[kind]), spells=spells, text=text)
    for event, event_spec in zip(config.events, components.events, strict=True):
        message.event_cards.add(
            **{name: getattr(event, name).item() for name in EventCard.dtype.names or ()},
            lock_text=glossary.lock_text(ruleset, event_spec, with_trap=False),
            trap_text=glossary.trap_text(ruleset, event_spec),
        )
    for number, card in enumerate(components.command_cards):
        message.command_cards.add(
            name=card.name,
            kind=int(config.command_cards[number].effect),
            amount=card.amount,
            hindrance=int(config.powers[HINDRANCE + number].effect),
            copies=card.copies,
            text=glossary.command_text(card),
        )
    for order in components.orders:
        message.orders.add(**dict(order), text=glossary.order_text(order))
    message.zone_cards.add(name=STARTING_TILE_NAME, rows=STARTING_TILE.rows)
    for zone in components.zones:
        faces = [side + 1 for side in zone.sides()]
        message.zone_cards.add(name=zone.name, group=zone.group.upper(), rows=zone.shape.rows, faces=faces)
    return message


def _power(spec: PowerSpec) -> pb.UnchartedPower:
    effect = pb.UnchartedEffect.ValueType(Effect[spec.effect.upper()])
    power = pb.UnchartedPower(name=spec.name, effect=effect, amount=spec.amount, reach=RANGES[spec.range])
    power.text = glossary.power_text(spec)
    if isinstance(spec, SpellSpec):
        power.major, power.recharge = spec.major, spec.recharge
    return power


def _profile(spec: HeroSpec | MinionSpec | BossSpec, profile: Profile) -> dict[str, Any]:
    numbers = ("level", "move", "dice", "armour", "shot_dice", "destroyed_at", "raise_limit")
    fields: dict[str, Any] = {name: int(getattr(profile, name)) for name in numbers}
    fields.update(name=spec.name, shot_reach=int(profile.shot_range), role=pb.UNCHARTED_ROLE_BOSS)
    if isinstance(spec, HeroSpec):
        feat = _power(spec.feat)
        feat.text = glossary.feat_text(spec.feat)
        fields.update(role=pb.UNCHARTED_ROLE_HERO, feat=feat)
    elif isinstance(spec, MinionSpec):
        fields.update(role=pb.UNCHARTED_ROLE_MINION, race=spec.race, bones_at=spec.bones_at)
    return fields
