"""Turns checked components and options into the record that the rules read, and into their typed message."""

from __future__ import annotations

from collections import Counter

from delve_arena.v1 import fortune_pb2 as pb
from delve_games.errors import InputError, OptionError, suggest
from delve_games.fortune.components import ICONS, CardSpec, CharacterSpec, Components, Options
from delve_games.fortune.records import LEVELS, MIN_SEATS, NONE, Card, Character, Companion, Config, Monster
from delve_games.fortune.words.glossary import SCORING, card_text, companion_text
from delve_games.settings import name_key

PARTY_FIELDS = tuple(field.name for field in pb.FortuneParty.DESCRIPTOR.fields)
TOKEN_FIELDS = tuple(field.name for field in pb.FortuneTokens.DESCRIPTOR.fields)


def config_record(seats: int, options: Options, components: Components) -> Config:
    if len(components.characters) < seats:
        raise InputError(
            f"characters: {seats} seats need as many, but there are {len(components.characters)}."
        )
    config = Config.new()
    config.seats = seats
    config.supply = components.supply[seats - MIN_SEATS]
    config.tokens[:] = components.tokens.counts()
    config.card_count, config.character_count = len(components.cards), len(components.characters)
    config.deal_characters = not options.characters
    if options.characters:
        config.cast[:seats] = _cast(seats, options.characters, components)
    for card, card_spec in zip(config.cards, components.cards, strict=False):
        _fill_card(card, card_spec, options)
    for character, character_spec in zip(config.characters, components.characters, strict=False):
        _fill_character(character, character_spec)
    return config


def _cast(seats: int, names: tuple[str, ...], components: Components) -> list[int]:
    known = [character.name for character in components.characters]
    numbers = {name_key(name): number for number, name in enumerate(known)}
    for name in names:
        if name_key(name) not in numbers:
            raise OptionError("characters", f"There is no {name!r:.70}. {suggest(name, known)}")
    cast = [numbers[name_key(name)] for name in names]
    if len(cast) != seats or len(set(cast)) != seats:
        raise OptionError("characters", f"Name {seats} different characters, one for each seat.")
    return cast


def _fill_card(card: Card, spec: CardSpec, options: Options) -> None:
    card.kind, card.stairs, card.scroll = spec.kind, spec.stairs, spec.scroll and options.scrolls
    card.weakness = _number(Companion, spec.dragon)
    for row, icons in zip(card.rows, spec.rows or (), strict=False):
        *row.monsters[:], row.loot, row.chests = map(icons.count, ICONS)


def _fill_character(character: Character, spec: CharacterSpec) -> None:
    character.parties[:] = [_counts(party) for party in spec.parties()]
    character.level_costs[:], character.stairs_needed[:] = spec.level_costs, spec.stairs_needed
    character.effect, character.amount = spec.ability.kind, spec.ability.amount
    character.monster = _number(Monster, spec.ability.monster)


def _number(kind: type[Companion | Monster], name: str | None) -> int:
    return kind[name.upper()] if name else NONE


def _counts(party: Counter[str]) -> list[int]:
    return [party[companion.name.lower()] for companion in Companion]


def components_message(components: Components) -> pb.FortuneComponents:
    message = pb.FortuneComponents(
        supply=components.supply,
        tokens=pb.FortuneTokens(**dict(components.tokens)),
        companion_texts=map(companion_text, Companion),
        scoring_text=SCORING,
    )
    for number, card in enumerate(components.cards):
        message.cards.add(
            id=number,
            kind=card.kind,
            rows=[{name: row.count(icon) for icon, name in ICONS.items()} for row in card.rows or ()],
            weakness=_number(Companion, card.dragon) + 1,
            stairs=card.stairs,
            scroll=card.scroll,
        )
        message.card_texts.add(by_depth=[card_text(card, depth + 1) for depth in range(LEVELS)])
    for character in components.characters:
        ability = character.ability
        message.characters.add(
            name=character.name,
            parties=[dict(zip(PARTY_FIELDS, _counts(party), strict=True)) for party in character.parties()],
            level_costs=character.level_costs,
            stairs_needed=character.stairs_needed,
            ability={**dict(ability), "monster": _number(Monster, ability.monster) + 1, "text": ability.text},
        )
    return message
