"""The checks of a game in plain Python."""

from __future__ import annotations

import itertools
from random import Random

from delve_games.buffers import SPECTATOR
from delve_games.conformance.any_game import check_payoffs, check_picture
from delve_games.conformance.trial import NotApplicableError, Trial, expect
from delve_games.plain.adapter import plain_logic
from delve_games.plain.logic import PlainLogic, PlainState

SAMPLES = 3
"""For each seat, at each position that is studied."""
OPENINGS, OPENING_DECISIONS, MOST_SAMPLES = 60, 8, 300
"""The matches and the decisions that are searched for a secret, and the samples in which it must change."""


def check_views(trial: Trial) -> None:
    logic = plain_logic(trial.configuration)
    for match in trial.some_positions():
        first = _looks(trial, match.state)
        expect(
            _looks(trial, match.state) == first,
            "The views or the labels differ when they are asked for again. "
            "Only `apply` may change the state, and nothing else may use chance.",
        )
        for viewer in trial.viewers:
            view = logic.view(match.state, viewer, with_picture=True)
            if viewer == match.mover:
                expect(view.text.strip(), "`view` has no text for the mover, so no person could play.")
            if view.picture:
                check_picture(view.picture)


def check_copies(trial: Trial) -> None:
    logic, rng = _searchable(trial), Random(0)
    for match in trial.some_positions():
        before = _looks(trial, match.state)
        expect(
            _looks(trial, logic.unpack(logic.pack(match.state))) == before,
            "A state looks different once it has been pickled and read back, as it is on its way to a bot.",
        )
        expect(_looks(trial, copy := match.state.copy()) == before, "`copy` returns a different position.")
        if not match.over:
            logic.step(copy, logic.playout_action(copy, rng), rng)
            expect(
                _looks(trial, match.state) == before,
                "An action in a copy changes the original. `copy` must share nothing that `apply` changes.",
            )


def check_samples(trial: Trial) -> None:
    logic, rng, varies = _searchable(trial), Random(0), False
    if not logic.game.has_secrets:
        raise NotApplicableError("the game has no secrets")
    for match in trial.some_positions():
        if match.over:
            continue
        for seat in range(logic.seats):
            known, packed = _known(logic, match.state, seat), logic.pack(match.state.copy())
            for _ in range(SAMPLES):
                sample = logic.sample(match.state, seat, rng)
                varies |= logic.pack(sample) != packed
                for what, fact in _known(logic, sample, seat).items():
                    expect(
                        fact == known[what],
                        f"A sample for seat {seat} changes {what}. Either that shows a secret, "
                        "or `sample` draws again something that the seat knows.",
                    )
    trial.place = None
    expect(varies, "`sample` never changes anything. If the game has no secrets, set `has_secrets = False`.")
    _check_secrets_are_drawn_again(trial, logic)


def _check_secrets_are_drawn_again(trial: Trial, logic: PlainLogic) -> None:
    """Where two matches look alike to one seat and not to another, the first has a secret to sample."""
    seen: dict[tuple[int, int, int, bytes], bytes] = {}
    rng = Random(0)
    for seed in range(OPENINGS):
        for match in itertools.islice(trial.play(seed), OPENING_DECISIONS):
            if match.over:
                continue
            views = [_view_bytes(logic, match.state, seat) for seat in range(logic.seats)]
            for seat, other in itertools.permutations(range(len(views)), 2):
                if (
                    seen.setdefault((len(match.actions), seat, other, views[seat]), views[other])
                    != views[other]
                ):
                    samples = (logic.sample(match.state, seat, rng) for _ in range(MOST_SAMPLES))
                    expect(
                        any(_view_bytes(logic, sample, other) != views[other] for sample in samples),
                        f"Seat {other} knows something that the view of seat {seat} does not show, but every "
                        f"sample for seat {seat} keeps it. Bots are sent samples, so draw it again.",
                    )


def check_estimates_and_features(trial: Trial) -> None:
    logic = plain_logic(trial.configuration)
    if not (logic.offers("estimate") or logic.offers("features")):
        raise NotApplicableError("the game has neither")
    for match in trial.some_positions():
        if logic.offers("estimate") and not match.over:
            logic.estimate(match.state)  # It reports a wrong type, but brings each number within its range.
            guesses = [float(guess) for guess in logic.game.estimate(match.state.value)]
            check_payoffs(trial.configuration, guesses, "The results of `estimate`")
        if logic.offers("features"):
            for seat in range(logic.seats):
                logic.features(match.state, seat)  # It reports a wrong type or a wrong count.


def _searchable(trial: Trial) -> PlainLogic:
    if not (logic := plain_logic(trial.configuration)).offers("sample"):
        raise NotApplicableError("the game cannot be searched")
    return logic


def _looks(trial: Trial, state: PlainState) -> list[object]:
    """Returns all that can be seen of a state."""
    logic = plain_logic(trial.configuration)
    return [
        _choices(logic, state),
        *(logic.view(state, viewer, with_picture=True) for viewer in trial.viewers),
    ]


def _known(logic: PlainLogic, state: PlainState, seat: int) -> dict[str, object]:
    """Returns what a seat is shown, by its name in a sentence."""
    known: dict[str, object] = {
        "that seat's view": logic.view(state, seat),
        "that seat's picture": logic.view(state, seat, with_picture=True).picture,
        "a spectator's view": logic.view(state, SPECTATOR, with_picture=True),
    }
    if state.mover == seat:
        known["that seat's actions or their labels"] = _choices(logic, state)
    if logic.offers("features"):
        known["that seat's features"] = logic.features(state, seat).tolist()
    return known


def _choices(logic: PlainLogic, state: PlainState) -> dict[int, str]:
    return {action: logic.label(state, action) for action in logic.legal_actions(state)}


def _view_bytes(logic: PlainLogic, state: PlainState, seat: int) -> bytes:
    return logic.view(state, seat).SerializeToString()
