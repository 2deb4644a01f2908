"""Uncharted Dungeons behind the Game interface."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from random import Random

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.buffers import SPECTATOR, Event
from delve_games.features import Feature
from delve_games.game import Configuration, Functions, Game, Line
from delve_games.options import Option
from delve_games.prompts import Decision, Prompt
from delve_games.records import Bytes
from delve_games.uncharted import records
from delve_games.uncharted.action_feature_names import ACTION_FEATURE_COUNT
from delve_games.uncharted.actions import ACTION_COUNT, ACTIVATE, FIGHT, INVOKE, PASS, SHOOT
from delve_games.uncharted.catalogue import components_message
from delve_games.uncharted.components import Components, Options
from delve_games.uncharted.config import config_record
from delve_games.uncharted.events import event_message
from delve_games.uncharted.ruleset import ruleset_of
from delve_games.uncharted.words import prompts, story
from delve_games.uncharted.words.features import FEATURES
from delve_games.uncharted.words.options import describe_options

SIDES = ("heroes", "overlord")


class Uncharted(Game):
    """The game Uncharted Dungeons."""

    name = "uncharted"
    title = "Uncharted Dungeons"
    summary = "Heroes with a secret goal against an Overlord, in a dungeon that is drawn as they explore it."
    seat_counts = range(1, records.MAX_HEROES + 2)
    usual_rounds = 20
    variants = (
        {"invisible_overlord": True},
        {"zones": 2},
        {"zones": 6},
        {"cards_per_zone": 4},
        {"choose_facing": True},
        {"hero_levels": 5},
    )
    rules_version = 1
    features_version = 1
    feature_count = (
        records.SHARED_FEATURES
        + records.MAX_HEROES * records.HERO_FEATURES
        + records.FEATURED_ENEMIES * records.ENEMY_FEATURES
    )
    extra_feature_count = records.EXTRA_SHARED_FEATURES + records.MAX_HEROES * records.EXTRA_HERO_FEATURES
    action_feature_count = ACTION_FEATURE_COUNT
    action_count = ACTION_COUNT
    state_type = records.State
    options_type = Options
    components_type = Components
    components_file = Path(__file__).with_name("components.toml")
    view_type = pb.UnchartedView
    exact_fields = ("corner", "terrain", "recharge")
    partial_lists = ("counters", "squares", "impossible_goals", "ruled_out_goals")
    action_type = pb.UnchartedAction

    def functions(self) -> Functions:
        from delve_games.uncharted import (
            action_features,
            choices,
            details,
            estimate,
            extra_features,
            features,
            goals,
            hidden,
            paths,
            rules,
            strategy,
            view,
        )

        return Functions(
            prepare=paths.prepare,
            setup=rules.setup,
            legal_actions=choices.legal_actions,
            apply=rules.apply,
            outcome=goals.outcome,
            observe=hidden.observe,
            sample=hidden.sample,
            estimate=estimate.estimate,
            playout_action=strategy.playout_action,
            features=features.features,
            write_view=view.write_view,
            write_action=details.write_action,
            extra_features=extra_features.extra_features,
            action_features=action_features.action_features,
        )

    def config_record(self, configuration: Configuration) -> records.Config:
        return config_record(ruleset_of(configuration))

    def sides(self, configuration: Configuration) -> tuple[int, ...]:
        hero_seats = ruleset_of(configuration).hero_seats
        return tuple(int(seat == hero_seats) for seat in range(configuration.seats))

    def roles(self, configuration: Configuration) -> tuple[str, ...]:
        return tuple(SIDES[side] for side in configuration.sides)

    def secret_pass(self, configuration: Configuration, state: Bytes) -> int | None:
        """The Overlord is asked when only a card in his hand could give him more to do than pass."""
        if records.State.over(state).phase not in (records.Phase.INTERRUPT, records.Phase.COMMAND):
            return None
        kernel = configuration.kernel
        return PASS if kernel.legal_actions(kernel.observe(state, SPECTATOR)) == [PASS] else None

    def looks_absurd(self, configuration: Configuration, observation: Bytes, action: int) -> bool:
        """A pass does, where a figure could attack, or where the Overlord has yet to give any a turn."""
        if action != PASS:
            return False
        state, legal = records.State.over(observation), configuration.kernel.legal_actions(observation)
        if state.phase == records.Phase.COMMAND:
            return not int(state.done) & records.ENEMIES and any(ACTIVATE <= each < FIGHT for each in legal)
        return any(FIGHT <= each < FIGHT + records.FIGURES or SHOOT <= each < INVOKE for each in legal)

    def rollout_turns(self, configuration: Configuration) -> int:
        """About one round."""
        ruleset = ruleset_of(configuration)
        return len(ruleset.party) + ruleset.commands + 1

    def label(self, configuration: Configuration, action: int) -> str:
        return story.label(ruleset_of(configuration), action)

    def prompt(self, configuration: Configuration, decision: Decision) -> Prompt:
        return prompts.prompt(configuration, decision)

    def reason(self, configuration: Configuration, view: pb.UnchartedView) -> str:
        return story.reason(ruleset_of(configuration), view)

    def describe_options(self, components: Components) -> dict[str, Option]:
        return describe_options(components)

    def describe_features(self, configuration: Configuration) -> Sequence[Feature]:
        return FEATURES

    def components_message(self, configuration: Configuration) -> pb.UnchartedComponents:
        return components_message(ruleset_of(configuration))

    def event_message(self, configuration: Configuration, event: Event) -> pb.UnchartedEvent:
        return event_message(event)

    def tell(self, configuration: Configuration, event: Event, names: Sequence[str]) -> Line:
        return story.tell(ruleset_of(configuration), event_message(event), names)

    def complete_view(self, configuration: Configuration, view: pb.UnchartedView) -> None:
        from delve_games.uncharted.described.defaults import complete_view

        complete_view(configuration, view)

    def sample_view(self, configuration: Configuration, view: pb.UnchartedView, dice: Random) -> None:
        from delve_games.uncharted.described.cards import sample_view

        sample_view(configuration, view, dice)

    def read_view(self, configuration: Configuration, view: pb.UnchartedView, seat: int) -> Bytes:
        from delve_games.uncharted.reading import read_view

        return read_view(configuration, view, seat)
