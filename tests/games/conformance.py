"""What must hold in every game. test_conformance.py puts each registered game through it."""

import contextlib
import enum
import random
import typing
from typing import NamedTuple

import numpy as np
import pytest

from delve_games import InputError
from delve_games.buffers import (
    EVERYONE,
    FEATURES_OF_AN_ACTION,
    MAX_EVENTS,
    MAX_LEGAL,
    MAX_MESSAGE_BYTES,
    NOBODY,
    SPECTATOR,
    ActionFeatures,
    Features,
    Log,
    Position,
    Rng,
)
from delve_games.compiled.kernel import match_rng
from delve_games.options import OptionKind
from delve_games.playthrough import may_see

MAX_DECISIONS = 100_000
NAMES = [f"Player {seat}" for seat in range(SPECTATOR)]


def option_values(field):
    """Yields the values worth trying for an option: every choice, or both limits."""
    for kind in (field.annotation, *typing.get_args(field.annotation)):
        if kind is bool:
            yield from (False, True)
        elif typing.get_origin(kind) is typing.Literal:
            yield from typing.get_args(kind)
        elif isinstance(kind, enum.EnumType):
            yield from kind
    yield from (
        getattr(note, limit) for note in field.metadata for limit in ("ge", "le") if hasattr(note, limit)
    )


def form_values(option, seats):
    """Returns an option's default, and the extremes of its control, as a form would send them."""
    limits = [str(option.minimum), str(option.maximum)]
    extremes = {
        OptionKind.TEXT: [],
        OptionKind.SWITCH: ["true", "false"],
        OptionKind.RANGE: limits,
        OptionKind.CHOICE: option.values,
        OptionKind.RANGES: [",".join([limit] * len(option.parts)) for limit in limits],
        OptionKind.SELECTION: [",".join(option.values[:count]) for count in (option.minimum, option.maximum)],
        OptionKind.PER_SEAT: [",".join(option.values[-seats:])],
    }
    return [*filter(None, [option.default]), *extremes[option.kind]]


def setups(game):
    """Returns seats and options, with every seat count and every option's values in at least one."""
    changes = [
        {name: value}
        for name, field in game.options_type.model_fields.items()
        for value in option_values(field)
        if value != field.default
    ]

    def first_that_fits(candidates):
        for seats, options in candidates:
            with contextlib.suppress(InputError):
                game.configure(seats, options)
                return [(seats, options)]
        return []

    found, counts = [], list(game.seat_counts)
    for seats in counts:
        found += first_that_fits((seats, options) for options in [{}, *changes])
    for number, options in enumerate(changes):
        start = (number + 1) % len(counts)
        found += first_that_fits((seats, options) for seats in counts[start:] + counts[:start])
    return [setup for number, setup in enumerate(found) if setup not in found[:number]]


class Transition(NamedTuple):
    """One decision and its result. The setting up is one with no state and no action."""

    state: np.ndarray | None
    rng: Rng
    action: int | None
    after: np.ndarray
    events: list


def copy_of(rng):
    twin = Rng.new()
    twin.streams[:] = rng.streams
    return twin


def take(kernel, state, action, rng):
    """Returns the step, and moves `rng` on."""
    before = copy_of(rng)
    if state is None:
        return Transition(None, before, None, *kernel.setup(rng))
    after = state.copy()
    return Transition(state, before, action, after, kernel.apply(after, action, rng))


def play(kernel, seed, random_share):
    """Returns the steps of a match in which that share of the moves is random, and the rest by the policy."""
    rng, policy_rng, dice = match_rng(seed), match_rng(0), random.Random(seed)
    steps = [take(kernel, None, None, rng)]
    while kernel.mover(state := steps[-1].after) != NOBODY:
        assert len(steps) < MAX_DECISIONS, "the game does not end"
        legal = kernel.legal_actions(state)
        action = (
            dice.choice(legal) if dice.random() < random_share else kernel.playout_action(state, policy_rng)
        )
        assert action in legal
        steps.append(take(kernel, state, action, rng))
    return steps


def viewers(configuration):
    return [*range(configuration.seats), SPECTATOR]


def seen_by(viewer, events):
    return [(event.kind, event.seat, event.values.tolist()) for event in events if may_see(event, viewer)]


def same(first, second):
    return first.tobytes() == second.tobytes()


def parsed(message_type, data):
    assert len(data) < MAX_MESSAGE_BYTES
    message = message_type.FromString(data)
    size = message.ByteSize()
    message.DiscardUnknownFields()
    assert message.ByteSize() == size, "a field is not in the contract, or is of another type there"
    return message


def check_payoffs(configuration, payoffs):
    assert all(-1e-9 <= payoff <= 1 + 1e-9 for payoff in payoffs)
    by_side = dict(zip(configuration.sides, payoffs, strict=True))
    assert payoffs == pytest.approx([by_side[side] for side in configuration.sides])


def check_decision(configuration, step):
    kernel, state = configuration.kernel, step.state
    mover, legal = kernel.mover(state), kernel.legal_actions(state)
    assert 0 <= mover < configuration.seats
    assert 0 < len(legal) < MAX_LEGAL
    assert 0 <= min(legal) <= max(legal) < configuration.game.action_count
    assert len({configuration.labels[action] for action in legal}) == len(legal), "two actions read the same"
    assert kernel.legal_actions(kernel.observe(state, mover)) == legal
    assert Position.over(step.after).turn >= Position.over(state).turn
    assert len(step.events) < MAX_EVENTS


def check_words(configuration, state):
    """The prompt has a question, and offers each legal action once, under a title of its own."""
    prompt, legal = configuration.prompt(state, NAMES), configuration.kernel.legal_actions(state)
    titles = [each.title for each in (*prompt.choices, *prompt.combinations)]
    assert sorted(choice.action for choice in prompt.choices) == sorted(legal)
    assert all(combination.first_action in legal for combination in prompt.combinations)
    assert all(text.strip() for text in (prompt.question, *titles)), "a question or a title is empty"
    assert len(set(titles)) == len(titles), "two choices have one title"
    return prompt


def check_words_hold_no_secret(configuration, state):
    """Another state that looks the same to the mover gives the same prompt."""
    kernel, mover = configuration.kernel, configuration.kernel.mover(state)
    twin = kernel.sample(kernel.observe(state, mover), mover, match_rng(5))
    assert check_words(configuration, twin) == check_words(configuration, state), "the words vary"


def check_repeatable(configuration, step):
    """The same step gives the same result, whether or not anyone listens."""
    kernel = configuration.kernel
    again = take(kernel, step.state, step.action, copy_of(step.rng))
    assert same(again.after, step.after)
    assert all(seen_by(v, again.events) == seen_by(v, step.events) for v in viewers(configuration))
    if step.state is not None:
        unheard = step.state.copy()
        kernel._call("apply", unheard, step.action, copy_of(step.rng), Log.new())
        assert same(unheard, step.after)


def check_event(configuration, event):
    game = configuration.game
    assert 0 < event.audience <= EVERYONE
    assert game.event_message(configuration, event).SerializeToString()
    assert game.tell(configuration, event, NAMES[: configuration.seats]).text.strip()


def check_bounds(configuration, features):
    """Checks one observation's features, or a row for each of several."""
    names, low, high = zip(*configuration.features, strict=True)
    rows = np.atleast_2d(features)
    assert len(set(names)) == len(names) == rows.shape[1]
    is_outside = (rows < np.float32(low)) | (rows > np.float32(high))
    assert [names[index] for index in is_outside.any(axis=0).nonzero()[0]] == [], "features pass their bounds"


def check_position(configuration, state):
    game, kernel = configuration.game, configuration.kernel
    for viewer in viewers(configuration):
        observation = kernel.observe(state, viewer)
        assert same(kernel.observe(observation, viewer), observation)
        view = parsed(game.view_type, kernel.view_bytes(observation, viewer))
        if viewer != SPECTATOR:
            assert same(game.read_view(configuration, view, viewer), observation), "read_view differs"
            features = kernel.features(observation, viewer)
            assert len(features) == game.feature_count
            assert np.isfinite(features).all()
            check_bounds(configuration, features)
    if (mover := kernel.mover(state)) == NOBODY:
        check_payoffs(configuration, kernel.outcome(state)[0])
        return
    check_payoffs(configuration, kernel.estimate(state))
    observation, legal = kernel.observe(state, mover), kernel.legal_actions(state)
    details = [parsed(game.action_type, kernel.action_bytes(observation, action)) for action in legal]
    assert len({message.SerializeToString() for message in details}) == len(legal), (
        "two actions' details agree"
    )
    assert kernel.playout_action(observation, match_rng(1)) == kernel.playout_action(state, match_rng(1))
    check_network_inputs(configuration, state)


def check_network_inputs(configuration, state):
    """The optional functions for the built-in network fill their buffers, and leave the state as it was."""
    game, kernel, settled = configuration.game, configuration.kernel, state.copy()
    if kernel.rules.settle:
        kernel._call("settle", settled)
    if kernel.rules.extra_features:
        before, numbers = settled.copy(), Features.new()
        kernel._call("extra_features", settled, kernel.mover(state), numbers)
        assert same(settled, before)
        assert numbers.count == game.extra_feature_count
        assert (np.abs(numbers.values[: numbers.count]) <= 2).all()
    if kernel.rules.action_features:
        observation, described = kernel.observe(state, kernel.mover(state)), ActionFeatures.new()
        legal = kernel._legal(observation)
        kernel._call("action_features", observation, legal, described)
        assert same(observation, kernel.observe(state, kernel.mover(state)))
        shared, *rows = np.split(described.indices[: described.count], described.ends[: described.rows - 1])
        assert len(rows) == legal.count
        assert max(map(len, rows)) <= FEATURES_OF_AN_ACTION
        assert all(len(set(row)) == len(row) for row in (shared, *rows)), "a row sets a feature twice"
        assert set(described.indices[: described.count]) <= set(range(game.action_feature_count))
        assert np.isfinite(described.values[: described.count]).all()


def check_samples(configuration, state, seat, count):
    """Returns how many different samples there were."""
    kernel, rng = configuration.kernel, match_rng(2)
    observation = kernel.observe(state, seat)
    samples = [kernel.sample(observation, seat, rng) for _ in range(count)]
    assert all(same(kernel.observe(sample, seat), observation) for sample in samples)
    assert configuration.view(samples[0], seat) == configuration.view(state, seat)
    check_position(configuration, samples[0])
    return len({sample.tobytes() for sample in samples})


def check_old_secrets_hold(configuration, step, seat):
    """If an action leaves a secret untouched and unseen, the seat hears the same whatever the secret is."""
    kernel = configuration.kernel
    twin = kernel.sample(kernel.observe(step.state, seat), seat, match_rng(3))
    if step.action not in kernel.legal_actions(twin):
        return
    other, secret = take(kernel, twin, step.action, copy_of(step.rng)), twin != step.state
    untouched = all(same(each.state[secret], each.after[secret]) for each in (step, other))
    if untouched and same(kernel.observe(step.after, seat), kernel.observe(other.after, seat)):
        assert seen_by(seat, step.events) == seen_by(seat, other.events), "an event tells a secret"


def check_new_secrets_hold(configuration, step):
    """When one stream gives another draw, a viewer's events and observation agree on whether it shows."""
    kernel, moved = configuration.kernel, copy_of(step.rng)
    take(kernel, step.state, step.action, moved)
    for stream in np.flatnonzero(moved.streams != step.rng.streams):
        rng = copy_of(step.rng)
        rng.streams[stream] ^= np.uint64(0x5555)
        other = take(kernel, step.state, step.action, rng)
        if same(other.after, step.after):
            continue
        for viewer in viewers(configuration):
            looks_alike = same(kernel.observe(step.after, viewer), kernel.observe(other.after, viewer))
            sounds_alike = seen_by(viewer, step.events) == seen_by(viewer, other.events)
            assert sounds_alike or not looks_alike, "an event tells a secret"
            assert looks_alike or not sounds_alike, "an observation shows what no event told"


def edge_of_memory(configuration, seeds, steps=8):
    """Returns how many more of the openings' steps a seat foresees from earlier matches than by sampling."""
    kernel, policy_rng, memory, edge = configuration.kernel, match_rng(4), {}, 0
    for seed in seeds:
        rng = match_rng(seed)
        state = kernel.setup(rng)[0]
        for number in range(steps):
            if (seat := kernel.mover(state)) == NOBODY:
                break
            observation = kernel.observe(state, seat)
            action, key = kernel.playout_action(observation, match_rng(0)), (number, observation.tobytes())
            state = take(kernel, state, action, rng).after
            imagined = take(kernel, kernel.sample(observation, seat, policy_rng), action, policy_rng).after
            if key in memory:
                edge += same(memory[key], state) - same(imagined, state)
            memory[key] = state
    return edge
