"""Dungeon of Fortune behind the Game interface."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from delve_arena.v1 import fortune_pb2 as pb
from delve_games.buffers import Event
from delve_games.features import Feature
from delve_games.fortune.actions import ACTION_COUNT, SPARE, STASH, ActionFeature
from delve_games.fortune.components import Components, Options
from delve_games.fortune.config import components_message, config_record
from delve_games.fortune.records import (
    BOARD_FEATURES,
    EXTRA_BOARD_FEATURES,
    EXTRA_SHARED_FEATURES,
    MAX_SEATS,
    MIN_SEATS,
    SHARED_FEATURES,
    Config,
    State,
)
from delve_games.fortune.words import prompts, story
from delve_games.game import Configuration, Functions, Game, Line
from delve_games.options import Option, OptionKind
from delve_games.prompts import Decision, Prompt
from delve_games.records import Bytes


class Fortune(Game):
    """The game Dungeon of Fortune."""

    name = "fortune"
    title = "Dungeon of Fortune"
    summary = (
        "Push your luck in a dungeon of cards: draw again for more loot, or stash it before you must flee."
    )
    seat_counts = range(MIN_SEATS, MAX_SEATS + 1)
    variants = ({"scrolls": True},)
    usual_rounds = 44  # With the luck taken out, the default bots' margins are then about 7.5 Elo.
    rules_version = 1
    features_version = 1
    feature_count = SHARED_FEATURES + MAX_SEATS * BOARD_FEATURES
    extra_feature_count = EXTRA_SHARED_FEATURES + MAX_SEATS * EXTRA_BOARD_FEATURES
    action_feature_count = max(ActionFeature) + 1
    action_count = ACTION_COUNT
    state_type = State
    options_type = Options
    components_type = Components
    components_file = Path(__file__).with_name("components.toml")
    view_type = pb.FortuneView
    exact_fields = ("rows",)
    action_type = pb.FortuneAction

    def functions(self) -> Functions:
        from delve_games.fortune import features, network_features, rules, strategy, view

        return Functions(
            prepare=strategy.prepare,
            setup=rules.setup,
            legal_actions=rules.legal_actions,
            apply=rules.apply,
            outcome=rules.outcome,
            observe=rules.observe,
            sample=rules.sample,
            estimate=strategy.estimate,
            playout_action=strategy.playout_action,
            features=features.features,
            write_view=view.write_view,
            write_action=view.write_action,
            extra_features=network_features.extra_features,
            settle=network_features.settle,
            action_features=network_features.action_features,
        )

    def config_record(self, configuration: Configuration) -> Config:
        return config_record(configuration.seats, configuration.options, configuration.components)

    def characters(self, configuration: Configuration) -> tuple[str, ...]:
        return tuple(character.name for character in configuration.components.characters)

    def character_in(self, configuration: Configuration, view: pb.FortuneView, seat: int) -> str:
        return self.characters(configuration)[view.players[seat].character]

    def looks_absurd(self, configuration: Configuration, observation: Bytes, action: int) -> bool:
        """Stealing nothing does, and so does a stash before the delve's first card."""
        state = State.over(observation)
        return action == SPARE or (action == STASH and state.mover not in state.places.tolist())

    def rollout_turns(self, configuration: Configuration) -> int:
        """One turn for each seat. Longer rollouts add as much noise as foresight."""
        return configuration.seats

    def label(self, configuration: Configuration, action: int) -> str:
        return story.label(configuration.components, action)

    def prompt(self, configuration: Configuration, decision: Decision) -> Prompt:
        return prompts.prompt(configuration.components, decision)

    def reason(self, configuration: Configuration, view: pb.FortuneView) -> str:
        return story.reason(view)

    def describe_options(self, components: Components) -> dict[str, Option]:
        options, names = super().describe_options(components), [each.name for each in components.characters]
        options["characters"] = replace(options["characters"], kind=OptionKind.PER_SEAT, values=names)
        return options

    def describe_features(self, configuration: Configuration) -> Sequence[Feature]:
        from delve_games.fortune.words.features import describe_features

        return describe_features(configuration.components, configuration.kernel.config)

    def components_message(self, configuration: Configuration) -> pb.FortuneComponents:
        return components_message(configuration.components)

    def event_message(self, configuration: Configuration, event: Event) -> pb.FortuneEvent:
        return story.event_message(event)

    def tell(self, configuration: Configuration, event: Event, names: Sequence[str]) -> Line:
        return story.tell(configuration.components, story.event_message(event), names)

    def seats_in(self, view: pb.FortuneView) -> int:
        return len(view.players)

    def complete_view(self, configuration: Configuration, view: pb.FortuneView) -> None:
        from delve_games.fortune.described.defaults import complete_view

        complete_view(configuration, view)

    def sample_view(self, configuration: Configuration, view: pb.FortuneView, dice: Random) -> None:
        from delve_games.fortune.described.cards import sample_view

        sample_view(configuration, view, dice)

    def read_view(self, configuration: Configuration, view: pb.FortuneView, seat: int) -> Bytes:
        from delve_games.fortune.reading import read_view

        return read_view(configuration, view)
