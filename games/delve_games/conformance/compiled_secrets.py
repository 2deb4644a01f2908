"""The checks that a compiled game keeps its secrets, and that its states hold no future."""

from __future__ import annotations

import math
from collections.abc import Iterable
from random import Random

import numpy as np

from delve_games.buffers import EVERYONE, NOBODY, SPECTATOR
from delve_games.compiled.kernel import match_rng
from delve_games.conformance.any_game import check_words
from delve_games.conformance.compiled_game import check_position
from delve_games.conformance.transitions import (
    Transition,
    copy_of,
    same,
    seen_by,
    take,
    transitions,
    visiting,
)
from delve_games.conformance.trial import (
    SAMPLED_STEPS,
    NotApplicableError,
    Trial,
    expect,
    some_of,
    viewer_name,
)
from delve_games.game import Configuration
from delve_games.generic import GenericGame
from delve_games.playthrough import draws_chance
from delve_games.records import Bytes

SAMPLES = 100
MEMORY_MATCHES, MEMORY_DECISIONS = 200, 8
LEAST_EDGE, MOST_ERRORS = 25, 4
"""An edge of memory fails once it reaches this count, and this many standard errors."""


def check_samples(trial: Trial) -> None:
    configuration, kernel, has_secrets = trial.configuration, trial.configuration.kernel, False
    steps = some_of(transitions(kernel, trial.matches[-1]), 2)
    for seat in range(configuration.seats):
        is_hidden = varies = False
        for step in visiting(trial, steps):
            state, rng = step.after if step.state is None else step.state, match_rng(2)
            observation = kernel.observe(state, seat)
            samples = [kernel.sample(observation, seat, rng) for _ in range(SAMPLES)]
            expect(
                all(same(kernel.observe(sample, seat), observation) for sample in samples),
                f"`sample` changes something that seat {seat} knows.",
            )
            expect(
                configuration.view(samples[0], seat) == configuration.view(state, seat),
                f"The view of seat {seat} shows something that `observe` hides.",
            )
            check_position(trial, samples[0])
            is_hidden |= not same(observation, state)
            varies |= not all(same(sample, samples[0]) for sample in samples)
        expect(
            varies or not is_hidden, f"`observe` hides something from seat {seat}, but `sample` never varies."
        )
        has_secrets |= is_hidden
    if not has_secrets:
        raise NotApplicableError("the game has no secrets")


def check_secrets(trial: Trial) -> None:
    configuration = trial.configuration
    for played in trial.matches[::2]:
        steps = transitions(configuration.kernel, played)
        confiding = [step for step in steps if any(event.audience != EVERYONE for event in step.events)]
        for step in visiting(trial, some_of(steps, 3 * SAMPLED_STEPS) + confiding[:SAMPLED_STEPS]):
            check_new_secrets_hold(trial, step)
            for seat in range(configuration.seats):
                check_old_secrets_hold(configuration, step, seat)
    for step in visiting(trial, some_of(steps)):
        if step.state is not None:
            check_words_hold_no_secret(configuration, step.state)


def check_words_hold_no_secret(configuration: Configuration, state: Bytes) -> None:
    kernel, mover = configuration.kernel, configuration.kernel.mover(state)
    twin = kernel.sample(kernel.observe(state, mover), mover, match_rng(5))
    expect(
        check_words(configuration, twin) == check_words(configuration, state),
        "The prompt differs between two states that look the same to the mover.",
    )
    secret_pass, public = configuration.game.secret_pass, kernel.observe(state, SPECTATOR)
    expect(
        secret_pass(configuration, state) == secret_pass(configuration, public),
        "`secret_pass` depends on something that a spectator does not know.",
    )


def check_old_secrets_hold(configuration: Configuration, step: Transition, seat: int) -> None:
    """If an action leaves a secret untouched and unseen, the seat hears the same whatever the secret is."""
    if (state := step.state) is None:
        return
    kernel = configuration.kernel
    twin = kernel.sample(kernel.observe(state, seat), seat, match_rng(3))
    if step.action not in kernel.legal_actions(twin):
        return
    other, secret = take(kernel, twin, step.action, copy_of(step.rng)), twin != state
    untouched = same(state[secret], step.after[secret]) and same(twin[secret], other.after[secret])
    if untouched and same(kernel.observe(step.after, seat), kernel.observe(other.after, seat)):
        expect(
            seen_by(seat, step.events) == seen_by(seat, other.events),
            f"An event tells seat {seat} a secret that `observe` hides from it.",
        )


def check_new_secrets_hold(trial: Trial, step: Transition) -> None:
    """When one stream gives another draw, a viewer's events and observation agree on whether it shows."""
    kernel, moved = trial.configuration.kernel, copy_of(step.rng)
    again = take(kernel, step.state, step.action, moved)
    expect(
        all(seen_by(viewer, again.events) == seen_by(viewer, step.events) for viewer in trial.viewers),
        "The same action, with the same generator, reports other events.",
    )
    for stream in np.flatnonzero(np.array(moved.streams) != np.array(step.rng.streams)).tolist():
        rng = copy_of(step.rng)
        rng.streams[stream] ^= np.uint64(0x5555)
        other = take(kernel, step.state, step.action, rng)
        if same(other.after, step.after):
            continue
        for viewer in trial.viewers:
            looks_alike = same(kernel.observe(step.after, viewer), kernel.observe(other.after, viewer))
            sounds_alike, who = (
                seen_by(viewer, step.events) == seen_by(viewer, other.events),
                viewer_name(viewer),
            )
            expect(
                sounds_alike or not looks_alike,
                f"An event tells {who} a secret that `observe` hides from it.",
            )
            expect(
                looks_alike or not sounds_alike or isinstance(trial.configuration.game, GenericGame),
                f"The observation of {who} shows a draw that no event told. Report it, or hide it.",
            )


def check_no_future(trial: Trial) -> None:
    if not draws_chance(trial.configuration):
        raise NotApplicableError("the game has no chance")
    dice = Random(0)
    gains = edge_of_memory(trial.configuration, [dice.getrandbits(128) for _ in range(MEMORY_MATCHES)])
    expect(
        sum(gains) < max(LEAST_EDGE, MOST_ERRORS * math.sqrt(len(gains))),
        "A seat that remembers earlier matches foresees the draws of a new one better than `sample` does. "
        "Take all chance from `rng`, and have `sample` draw with the true odds.",
    )


def edge_of_memory(configuration: Configuration, seeds: Iterable[int]) -> list[int]:
    """Returns 1 for each early step that only memory foretells, and -1 for each that only sampling does."""
    kernel, policy_rng, gains = configuration.kernel, match_rng(4), []
    memory: dict[tuple[int, bytes], Bytes] = {}
    for seed in seeds:
        rng = match_rng(seed)
        state = kernel.setup(rng)[0]
        for number in range(MEMORY_DECISIONS):
            if (seat := kernel.mover(state)) == NOBODY:
                break
            observation = kernel.observe(state, seat)
            action, key = kernel.playout_action(observation, match_rng(0)), (number, observation.tobytes())
            state = take(kernel, state, action, rng).after
            imagined = take(kernel, kernel.sample(observation, seat, policy_rng), action, policy_rng).after
            if key in memory and (gain := same(memory[key], state) - same(imagined, state)):
                gains.append(gain)
            memory[key] = state
    return gains
