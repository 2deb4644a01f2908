"""Lists the checks, runs them, and puts each result into words."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from delve_games import mistakes
from delve_games.conformance import any_game, plain_game
from delve_games.conformance.setups import Setup, setups
from delve_games.conformance.trial import RANDOM_SHARES, CheckFailedError, NotApplicableError, Trial
from delve_games.errors import DelveError, GameError, InputError
from delve_games.game import Game

USUAL_MATCHES, MAX_MATCHES = 100, 1_000_000


class Check(NamedTuple):
    """One part of the interface that a game must keep."""

    claim: str
    run: Callable[[Trial], None]
    is_for_each_setup: bool = True
    is_needed: bool = False
    """Whether the later checks mean nothing if it fails."""


@dataclass(frozen=True)
class CheckResult:
    """The result of one check, over all of a game's set-ups."""

    claim: str
    status: Literal["passed", "failed", "skipped"]
    message: str = ""
    """For a failure, what is wrong and where it showed. For a skipped check, why."""


def checks_for(game: Game) -> list[Check]:
    first = [
        Check(
            "It takes each seat count and option", any_game.check_seats_and_options, is_for_each_setup=False
        ),
        Check("Its configuration can be stored and sent", any_game.check_configuration, is_needed=True),
        Check("Matches end, with a result for each seat", any_game.check_matches_end, is_needed=True),
        Check("A seed and the actions replay a match", any_game.check_matches_repeat, is_needed=True),
    ]
    words = Check("Each decision and event has words", any_game.check_all_words)
    if not game.is_compiled:
        elsewhere = Check("So they do in another process", any_game.check_matches_repeat_elsewhere, False)
        return [
            *first,
            *([elsewhere] if game.code else []),
            words,
            Check("Views and pictures are whole, and change nothing", plain_game.check_views),
            Check("A copy of a state is the same, and is separate", plain_game.check_copies),
            Check("A sample keeps what the seat knows, and no secret", plain_game.check_samples),
            Check("Estimates and features are in range", plain_game.check_estimates_and_features),
        ]
    from delve_games.conformance import compiled_game, compiled_secrets  # They load Numba.

    return [
        Check("It is within the limits", compiled_game.check_limits, is_for_each_setup=False, is_needed=True),
        *first,
        Check(
            "Legal actions follow from what the mover knows", compiled_game.check_decisions, is_needed=True
        ),
        words,
        Check("Messages, estimates and features are well formed", compiled_game.check_positions),
        Check("A sample keeps what the seat knows, and varies", compiled_secrets.check_samples),
        Check("No event or prompt tells a secret", compiled_secrets.check_secrets),
        Check("Earlier matches foretell nothing", compiled_secrets.check_no_future, is_for_each_setup=False),
    ]


def check_game(
    game: Game, *, matches: int = USUAL_MATCHES, chosen: Sequence[Setup] | None = None
) -> Iterator[CheckResult]:
    """Runs the suite, and yields each check's result. It stops at a failure on which later checks depend.

    Every seat count and a spread of options get three matches, unless some set-ups are `chosen`. The first
    gets more, up to `matches` in all.

    Raises:
        DelveError: if the game cannot be set up at all.
    """
    if not len(RANDOM_SHARES) <= matches <= MAX_MATCHES:
        raise InputError(f"A check plays {len(RANDOM_SHARES)} to {MAX_MATCHES:,} matches, not {matches}.")
    chosen = chosen or sorted(setups(game), key=lambda setup: setup != (game.usual_seats, {}))
    trials = [(setup, Trial(game.configure(*setup))) for setup in chosen or [Setup(game.usual_seats, {})]]
    trials[0][1].quick_matches = max(0, matches - len(RANDOM_SHARES))
    for check in checks_for(game):
        yield (result := _result(check, trials if check.is_for_each_setup else trials[:1]))
        if check.is_needed and result.status == "failed":
            return


def _result(check: Check, trials: Sequence[tuple[Setup, Trial]]) -> CheckResult:
    reasons = []
    for setup, trial in trials:
        trial.place = None
        try:
            with _raising_from_compiled_code(trial):
                check.run(trial)
        except NotApplicableError as reason:
            reasons.append(str(reason))
        except Exception as error:
            where = f"That was with {setup}."
            if trial.place:
                seed, decision = trial.place
                where = f"That was at decision {decision} of the match with seed {seed}, with {setup}."
            return CheckResult(
                check.claim, "failed", f"{_in_words(trial.configuration.game, error)}\n{where}"
            )
    if len(reasons) == len(trials):
        return CheckResult(check.claim, "skipped", reasons[0])
    return CheckResult(check.claim, "passed")


def _in_words(game: Game, error: Exception) -> str:
    if isinstance(error, GameError):
        return error.description
    if isinstance(error, CheckFailedError | DelveError):
        return str(error)
    return mistakes.raised_by(game.name, error, type(game).label)  # That method is in the game's own file.


@contextlib.contextmanager
def _raising_from_compiled_code(trial: Trial) -> Iterator[None]:
    """A compiled function only reports an exception, such as that of a bounds check, and returns."""
    problems: list[tuple[str, tuple[int, int] | None]] = []
    usual = sys.unraisablehook

    def note(report: sys.UnraisableHookArgs) -> None:
        if "numba" not in repr(report.object):
            usual(report)
            return
        function = sys._getframe(1).f_locals.get("name", "one of the functions")  # As `Kernel._call` has it.
        problem = f"`{function}` raises {report.exc_type.__name__}: {report.exc_value}."
        problems.append((problem, trial.place))

    sys.unraisablehook = note
    try:
        yield
    finally:
        sys.unraisablehook = usual
        if problems:  # The first is the cause of any other failure.
            problem, trial.place = problems[0]
            raise CheckFailedError(problem)
