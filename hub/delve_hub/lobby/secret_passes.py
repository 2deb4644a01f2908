"""Passes for a person who has no other choice, without showing the other seats that they had none.

Some questions are asked whatever a seat holds, such as whether it plays a card that it may lack. The others
can time the answer, so the two kinds of pass are made alike:

- A pass that the person chose is held back until a random time after the question.
- An automatic one waits for such a time too, and for as long as the person took over an earlier chosen pass.

So a pass that is chosen quickly looks exactly like an automatic one, and a slow one proves nothing.
"""

from __future__ import annotations

import asyncio
import math
import random
from collections import defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass

from delve_games.game import Configuration
from delve_games.records import Bytes
from delve_server.matches import Match
from delve_server.open_play import OpenPlay

HOLD_SPREAD, GUESS_SPREAD, COPY_SPREAD = 0.35, 0.8, 0.15
"""The standard deviations of the logarithms of a hold, of a guessed time, and of a copied one."""
GUESSES = 2
"""The guesses that are drawn from beside a person's own times, of which there are none at first."""
TIMES_KEPT = 20
MAX_SECONDS = 25.0


def is_automatic(configuration: Configuration, state: Bytes) -> bool:
    """Whether a secret leaves the mover of an unfinished game nothing to do but pass."""
    action = configuration.game.secret_pass(configuration, state)
    return action is not None and configuration.kernel.legal_actions(state) == [action]


class PassDelays:
    """A source of the seconds from a question to one person's pass."""

    def __init__(self, usual_seconds: float, generator: random.Random | None = None) -> None:
        self._usual, self._random = usual_seconds, generator or random.SystemRandom()
        self._chosen: deque[float] = deque(maxlen=TIMES_KEPT)

    def note_chosen(self, seconds: float) -> None:
        """Notes how long the person took to choose a pass."""
        self._chosen.append(seconds)

    def hold(self) -> float:
        """Returns the least time for a pass that the person chooses."""
        return self._around(self._usual, HOLD_SPREAD)

    def automatic(self) -> float:
        times = [self._around(seconds, COPY_SPREAD) for seconds in self._chosen]
        times += [self._around(self._usual, GUESS_SPREAD) for _ in range(GUESSES)]
        return max(self.hold(), self._random.choice(times))

    def _around(self, seconds: float, spread: float) -> float:
        return seconds * math.exp(self._random.gauss(0.0, spread))


@dataclass
class _Question:
    """A secret question that a person has been asked. Its times are by the event loop's clock."""

    take_backs: int
    decision: int
    seat: int
    action: int
    is_automatic: bool
    asked_at: float
    pass_at: float
    is_noted: bool = False


class SecretPasses:
    """The timer of the secret passes at one table."""

    def __init__(self, play: OpenPlay, people: Collection[int], usual_seconds: float) -> None:
        """`people` are the seats that the server does not play. With no `usual_seconds`, nothing waits."""
        self._play, self._people, self._usual_seconds = play, people, usual_seconds
        self._delays: defaultdict[int, PassDelays] = defaultdict(lambda: PassDelays(usual_seconds))
        self._loop = asyncio.get_running_loop()
        self._question: _Question | None = None
        self._timer: asyncio.TimerHandle | None = None

    def note_position(self, match: Match) -> None:
        """Call it whenever the match has been published."""
        self.stop()
        asked = self._question
        if match.over or not asked or (asked.take_backs, asked.decision) != _turn_of(match):
            asked = self._question = self._ask(match)
        if asked and asked.is_automatic:
            self._timer = self._loop.call_at(asked.pass_at, self._answer, match, asked)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    async def hold(self) -> None:
        """Waits until the pass that the mover has just sent may be taken."""
        if asked := self._question:
            if not (asked.is_automatic or asked.is_noted):
                asked.is_noted = True
                self._delays[asked.seat].note_chosen(self._loop.time() - asked.asked_at)
            await asyncio.sleep(asked.pass_at - self._loop.time())

    def _ask(self, match: Match) -> _Question | None:
        seat = match.mover
        if seat is None or seat not in self._people or (action := match.secret_pass) is None:
            return None
        now, automatic, seconds = self._loop.time(), is_automatic(match.configuration, match.state), 0.0
        if self._usual_seconds:
            seconds = self._delays[seat].automatic() if automatic else self._delays[seat].hold()
        seconds = min(seconds, MAX_SECONDS, self._play.time_left(match, seat) / 2)
        return _Question(*_turn_of(match), seat, action, automatic, now, now + seconds)

    def _answer(self, match: Match, asked: _Question) -> None:
        if not match.staged:  # Otherwise publishing sets the timer again.
            self._play.act(match, match.players[asked.seat], asked.decision, asked.action, asked.take_backs)


def _turn_of(match: Match) -> tuple[int, int]:
    return len(match.take_backs), match.decisions
