"""The options whose controls depend on the components, or have several parts."""

from __future__ import annotations

from dataclasses import replace

from delve_games.options import Option, OptionKind, options_of
from delve_games.uncharted.components import MAX_COMMANDS, Components, Options
from delve_games.uncharted.formulas import COMMAND_STEPS
from delve_games.uncharted.records import MAX_HEROES


def describe_options(components: Components) -> dict[str, Option]:
    options, heroes = options_of(Options), components.heroes
    party_size, (middle, high) = min(len(heroes), MAX_HEROES), COMMAND_STEPS
    options["heroes"] = replace(
        options["heroes"],
        kind=OptionKind.SELECTION,
        maximum=party_size,
        values=[hero.name for hero in heroes],
    )
    options["hero_levels"] = replace(
        options["hero_levels"],
        kind=OptionKind.RANGES,
        maximum=max(len(hero.levels) for hero in heroes),
        parts=[hero.name for hero in heroes[:party_size]],
        parts_from="heroes",
    )
    options["commands"] = replace(
        options["commands"],
        kind=OptionKind.RANGES,
        maximum=MAX_COMMANDS,
        parts=[f"Levels 0 to {middle - 1}", f"Levels {middle} to {high - 1}", f"Levels {high} and up"],
    )
    return options
