"""The name and bounds of each number that `uncharted.features` pushes, in its order. It clips them all."""

from __future__ import annotations

from delve_games.features import Feature, one_of, under
from delve_games.uncharted.records import FEATURED_ENEMIES, MAX_COMMAND_KINDS, MAX_HEROES, Goal, Phase

_SHARED = (
    *one_of("phase", (phase.name for phase in Phase)),
    *map(Feature, ("is_overlord", "invisible_overlord", "overlords_turn", "card_played", "zones_to_come")),
    *map(Feature, ("commands", "free_raises", "hand_size", "budgets", "bosses_due", "bosses_to_come")),
    *map(Feature, ("enemies", "bones", "shut_chests", "warded_door")),
    Feature("chests_to_plunder", low=-1.0),
    Feature("enemies_to_slay", low=-1.0),
    *(Feature(f"hand[{kind}]") for kind in range(MAX_COMMAND_KINDS)),
)
_GOAL = (Feature("chance"), Feature("rounds_needed"), Feature("rounds_to_spare", low=-1.0))
_OUTLOOK = (Feature("rounds_left"), Feature("peril"), Feature("threat"), Feature("reserves", low=-1.0))
_FIGURE = (
    *map(Feature, ("present", "active", "done", "wounds", "move")),
    Feature("dice", low=-1.0),
    *map(Feature, ("armour", "shot_dice", "ready_spells", "engaged_by", "zones_behind", "steps_to_door")),
)
_HERO = (
    *_FIGURE,
    *map(Feature, ("feat_used", "carrier", "ready_treasures_and_feat")),
    *map(Feature, ("steps_to_enemy", "steps_to_chest", "steps_to_start")),
)
_ENEMY = (*_FIGURE, *map(Feature, ("boss", "hits_needed", "steps_to_hero", "wounds_of_nearest_hero")))

FEATURES = (
    *_SHARED,
    *(feature for goal in Goal for feature in under(f"goals.{goal.name.lower()}", _GOAL)),
    *_OUTLOOK,
    *(feature for hero in range(MAX_HEROES) for feature in under(f"heroes[{hero}]", _HERO)),
    *(feature for enemy in range(FEATURED_ENEMIES) for feature in under(f"enemies[{enemy}]", _ENEMY)),
)
