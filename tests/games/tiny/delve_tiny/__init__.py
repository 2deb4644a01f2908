"""The smallest game with chance, a secret and messages of its own."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import Field

from delve_games.buffers import NOBODY, Event
from delve_games.errors import InputError
from delve_games.game import Configuration, Functions, Game, Line
from delve_games.prompts import Choice, Decision, Prompt
from delve_games.records import Bytes
from delve_games.settings import Settings
from delve_tiny import tiny_pb2 as pb
from delve_tiny.records import FOLD, FOLD_POINTS, HIDDEN, MAX_SEATS, STAY, Config, Happened, State

_DEEDS = {"roll": "rolls a {}", "fold": "folds", "stay": "stays", "show": "shows a {}", "win": "wins {}"}


class Options(Settings):
    hands: int = Field(3, ge=1, le=9, title="Hands", description="How many hands are played.")


class Components(Settings):
    faces: int = Field(ge=2, le=100)
    prize: int = Field(ge=1, le=100)


class Tiny(Game):
    name = "tiny"
    title = "Tiny"
    summary = "Roll a die in secret, then stay for the prize or fold for a point."
    seat_counts = range(2, MAX_SEATS + 1)
    rules_version = features_version = 1
    feature_count = 1 + 3 * MAX_SEATS
    action_count = 2
    state_type = State
    options_type = Options
    components_type = Components
    components_file = Path(__file__).with_name("components.toml")
    view_type = pb.TinyView
    action_type = pb.TinyAction

    def functions(self) -> Functions:
        from delve_tiny import rules

        return Functions(
            prepare=rules.prepare,
            setup=rules.setup,
            legal_actions=rules.legal_actions,
            apply=rules.apply,
            outcome=rules.outcome,
            observe=rules.observe,
            sample=rules.sample,
            estimate=rules.outcome,  # Whoever is ahead is taken to win.
            playout_action=rules.playout_action,
            features=rules.features,
            write_view=rules.write_view,
            write_action=rules.write_action,
        )

    def config_record(self, configuration: Configuration) -> Config:
        config = Config.new()
        config.seats, config.hands = configuration.seats, configuration.options.hands
        config.faces, config.prize = configuration.components.faces, configuration.components.prize
        return config

    def label(self, configuration: Configuration, action: int) -> str:
        return ("fold", "stay")[action]

    def text(self, state: State, seat: int | None) -> str:
        return "Dice: " + " ".join("-" if each.die == HIDDEN else str(each.die) for each in state.players)

    def picture(self, state: State, seat: int | None) -> str:
        shapes = f'<text x="1" y="2" font-size="1.5">{self.text(state, seat)}</text>'
        for action, colour in ((FOLD, "crimson"), (STAY, "green")):
            shapes += f'<circle data-action="{action}" cx="{3 + 4 * action}" cy="5" r="1.5" fill="{colour}"/>'
        return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 8">{shapes}</svg>'

    def prompt(self, configuration: Configuration, decision: Decision) -> Prompt:
        die, prize = decision.view.players[decision.seat].die, configuration.components.prize
        stay = Choice(STAY, "Stay", f"The highest die scores {prize}", risk="You may score nothing")
        fold = Choice(FOLD, "Fold", f"Score {FOLD_POINTS}")
        return Prompt(f"You rolled a {die}. Stay or fold?", [stay, fold])

    def reason(self, configuration: Configuration, view: pb.TinyView) -> str:
        return "The last hand was played."

    def components_message(self, configuration: Configuration) -> pb.TinyComponents:
        return pb.TinyComponents(**dict(configuration.components))

    def event_message(self, configuration: Configuration, event: Event) -> pb.TinyEvent:
        kind = Happened(event.kind).name.lower()
        return pb.TinyEvent(kind=kind, seat=int(event.seat), number=int(event.values[0]))

    def tell(self, configuration: Configuration, event: Event, names: Sequence[str]) -> Line:
        message = self.event_message(configuration, event)
        return Line(f"{names[message.seat]} {_DEEDS[message.kind].format(message.number)}.")

    def read_view(self, configuration: Configuration, view: pb.TinyView, seat: int) -> Bytes:
        hands, components = configuration.options.hands, configuration.components
        last_turn = hands * configuration.seats
        if len(view.players) != configuration.seats or view.turns > last_turn:
            raise InputError(f"A position has {configuration.seats} players and at most {last_turn} turns.")
        observation = np.zeros(configuration.kernel.state_bytes, np.uint8)
        state = State.over(observation)
        state.turn = view.turns
        state.mover = NOBODY if view.turns == last_turn else view.turns % configuration.seats
        for other, seen in enumerate(view.players):
            is_shown = other == seat or state.mover == NOBODY
            if (seen.die != HIDDEN) != is_shown or seen.die > components.faces:
                raise InputError(f"players[{other}].die is not one that seat {seat} could see.")
            if seen.points > hands * components.prize:
                raise InputError(f"players[{other}].points is more than could be won.")
            player = state.players[other]
            player.die, player.stayed, player.points = seen.die, seen.stayed, seen.points
        return observation
