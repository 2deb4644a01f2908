"""The checks that every game gets."""

from __future__ import annotations

import hashlib
import json
import math
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from xml.etree import ElementTree

from delve_games.buffers import EVERYONE, Event
from delve_games.conformance.setups import form_values, setups
from delve_games.conformance.trial import NAMES, NOT_REPEATED, CheckFailedError, PlayedMatch, Trial, expect
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.logic import State
from delve_games.playthrough import Playthrough
from delve_games.prompts import Prompt
from delve_games.registry import read_configuration

_ROUNDING = 1e-9
_IN_ANOTHER_PROCESS = f"from {__name__} import print_fingerprints; print_fingerprints()"


def check_seats_and_options(trial: Trial) -> None:
    game = trial.configuration.game
    playable = {setup.seats for setup in setups(game)}
    for seats in game.seat_counts:
        expect(seats in playable, f"`seat_counts` has {seats}, but the game refuses that many seats.")
    expect(game.usual_seats in game.seat_counts, "`usual_seats` is not one of `seat_counts`.")
    options = game.describe_options(game.own_components)
    expect(
        list(options) == list(game.options_type.model_fields),
        "`describe_options` does not give the fields of `options_type`, in their order.",
    )
    twice = repeated(option.label for option in options.values())
    expect(twice is None, f"Two options have the label {twice!r}.")
    if not game.is_compiled:  # Its options are only names with defaults.
        return
    for key, option in options.items():
        expect(option.label.strip() and option.description.strip(), f"The option {key} has no description.")
        for value in form_values(option, game.usual_seats):
            try:
                game.configure(None, {key: value})
            except InputError as error:
                expect(False, f"A form offers {key}={value}, but the game refuses it. {error}")


def check_configuration(trial: Trial) -> None:
    configuration, game = trial.configuration, trial.configuration.game
    again = read_configuration(json.loads(json.dumps(configuration.to_json())))
    expect(
        (again.id, again.components, again.options)
        == (configuration.id, configuration.components, configuration.options),
        "The options or the components change when they are stored as JSON and read back.",
    )
    game.components_message(configuration).SerializeToString()
    sides, seats = configuration.sides, configuration.seats
    expect(
        len(sides) == seats and set(sides) == set(range(max(sides) + 1)),
        f"`sides` gives {sides}, but must give each of the {seats} seats a side, from 0 and without gaps.",
    )
    roles = game.roles(configuration)
    expect(roles is None or len(roles) == seats, f"`roles` must give one role for each of the {seats} seats.")


def check_matches_end(trial: Trial) -> None:
    configuration = trial.configuration
    for played in trial.matches:
        *_, match = trial.replay(played)
        _check_ending(trial, match)
    for seed in range(10, 10 + trial.quick_matches):
        for match in trial.play(seed):
            if not match.over:
                configuration.view(match.state, match.mover)
        _check_ending(trial, match)


def _check_ending(trial: Trial, match: Playthrough) -> None:
    configuration = trial.configuration
    check_payoffs(configuration, configuration.logic.outcome(match.state)[0], "The payoffs")
    *_, public = (match.view(viewer) for viewer in trial.viewers)
    expect(
        configuration.game.reason(configuration, public).strip(), "`reason` gives no words for the ending."
    )
    expect(
        configuration.has_chance or not match.has_drawn,
        "The game draws from `rng`, but is taken to have no chance. Set `has_chance` to say that it has.",
    )


def check_picture(picture: str) -> None:
    try:
        root = ElementTree.fromstring(picture)
    except ElementTree.ParseError as error:
        raise CheckFailedError(f"`picture` does not return well-formed SVG: {error}.") from None
    expect(
        root.tag == "{http://www.w3.org/2000/svg}svg",
        '`picture` must return a document that starts <svg xmlns="http://www.w3.org/2000/svg" ...>.',
    )


def check_payoffs(configuration: Configuration, payoffs: Sequence[float], what: str) -> None:
    expect(
        all(-_ROUNDING <= payoff <= 1 + _ROUNDING for payoff in payoffs),
        f"{what} are {payoffs}, but each must be from 0 to 1.",
    )
    by_side = dict(zip(configuration.sides, payoffs, strict=True))
    expect(
        all(
            math.isclose(payoff, by_side[side], abs_tol=_ROUNDING)
            for side, payoff in zip(configuration.sides, payoffs, strict=True)
        ),
        f"{what} are {payoffs}, but seats on one side must get the same.",
    )


def check_matches_repeat(trial: Trial) -> None:
    """Another match goes on between the moves, as on a server."""
    for played, other in zip(trial.matches, trial.matches[1:] + trial.matches[:1], strict=True):
        alone = [_fingerprint(trial, match) for match in trial.replay(played)]
        beside = Trial(trial.configuration).replay(other)
        for match, before in zip(trial.replay(played), alone, strict=True):
            next(beside, None)
            expect(_fingerprint(trial, match) == before, NOT_REPEATED.format("this position differs"))


def check_matches_repeat_elsewhere(trial: Trial) -> None:
    other_hashes = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    elsewhere = subprocess.run(
        [sys.executable, "-c", _IN_ANOTHER_PROCESS],
        input=json.dumps([trial.configuration.to_json(), trial.matches]),
        env=os.environ | {"PYTHONHASHSEED": other_hashes},
        capture_output=True,
        text=True,
        check=False,
    )
    found = set(elsewhere.stdout.split())
    for played in trial.matches:
        for match in trial.replay(played):
            expect(
                _fingerprint(trial, match) in found,
                "In another process, the same seed and actions give another position, so no replay would "
                "play back. A set of texts has another order in each process: sort it before you use it.",
            )


def print_fingerprints() -> None:
    """Prints each position of the matches on standard input, for `check_matches_repeat_elsewhere`."""
    configuration, matches = json.load(sys.stdin)
    trial = Trial(read_configuration(configuration))
    for played in matches:
        for match in trial.replay(PlayedMatch(*played)):
            print(f"\n{_fingerprint(trial, match)}")


def _fingerprint(trial: Trial, match: Playthrough) -> str:
    if trial.configuration.game.is_compiled:
        return hashlib.sha256(match.state).hexdigest()
    logic, is_over = trial.configuration.logic, match.over
    view = match.view(0 if is_over else match.mover)
    facts = (
        match.mover,
        logic.outcome(match.state) if is_over else match.legal_actions(),
        view.text,
        view.json,
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def check_all_words(trial: Trial) -> None:
    configuration = trial.configuration
    for match in trial.replay(trial.matches[-1]):
        if not match.over:
            check_words(configuration, match.state)
    for played in trial.matches:
        trial.place = played.seed, 0
        match = Playthrough(configuration, played.seed)
        _check_events(configuration, match.opening_events)
        for decision, action in enumerate(played.actions):
            trial.place = played.seed, decision
            _check_events(configuration, match.apply(action))


def _check_events(configuration: Configuration, events: Sequence[Event]) -> None:
    for event in events:
        expect(0 < event.audience <= EVERYONE, "An event has no audience, or one that is no seat.")
        configuration.game.event_message(configuration, event).SerializeToString()
        told = configuration.game.tell(configuration, event, NAMES[: configuration.seats])
        expect(told.text.strip(), "`tell` has no words for one of the events.")


def check_words(configuration: Configuration, state: State) -> Prompt:
    """The prompt has a question, and offers each legal action once, under a title of its own."""
    prompt, legal = configuration.prompt(state, NAMES), configuration.logic.legal_actions(state)
    titles = [each.title for each in prompt.choices] + [each.title for each in prompt.combinations]
    expect(
        sorted(choice.action for choice in prompt.choices) == sorted(legal),
        "The prompt does not have one choice for each legal action.",
    )
    expect(
        all(combination.first_action in legal for combination in prompt.combinations),
        "The prompt has a combination that starts with an action that is not legal.",
    )
    expect(all(text.strip() for text in (prompt.question, *titles)), "The question or a title is empty.")
    expect((twice := repeated(titles)) is None, f"Two choices have the title {twice!r}.")
    return prompt


def repeated(items: Iterable[Hashable]) -> object:
    """Returns the first item that comes twice, or None."""
    return next((item for item, count in Counter(items).items() if count > 1), None)
