"""Play one typed turn at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.answers import Answers, Choice
from delve_bots.sdk.client import Client, message_class, unpack
from delve_bots.sdk.sampling import prepare, sampler_of
from delve_bots.sdk.states import Sampler, State
from delve_bots.sdk.typed_batches import TypedBatch
from delve_games.errors import DelveError, GameError

_PLAYOUTS = {None: pb.PLAYOUT_UNSPECIFIED, "random": pb.PLAYOUT_RANDOM, "sensible": pb.PLAYOUT_SENSIBLE}


@dataclass(frozen=True)
class Position:
    """The position at which one sample of a line stopped."""

    sample: int
    view: Any
    mover: int | None
    """None if the game is over."""
    legal_actions: list[int]
    payoffs: list[float]


@dataclass(frozen=True)
class LineResult:
    """The result of simulating one line of actions."""

    actions: list[int]
    samples: int
    """The number of samples in which all its actions were legal."""
    payoffs: list[float]
    """The mean for each seat, from 0 to 1. Empty if no sample counted."""
    positions: list[Position]


class TurnSource(Protocol):
    """What a turn asks of the Arena that it came from. A `Client` is one."""

    def configuration(self, configuration_id: str) -> pb.Configuration: ...

    def simulate(self, request: pb.SimulateRequest) -> pb.SimulateResponse: ...


class Turn:
    """One decision, with all that is needed to make it."""

    _details: list[Any] | None = None
    _sampler: Sampler | None = None

    def __init__(
        self, client: TurnSource, batch: TypedBatch, index: int, view: Any, legal_actions: Sequence[int]
    ) -> None:
        self._client = client
        self._batch = batch
        self._index = index
        self._legal_actions = legal_actions
        self._view = view

    @staticmethod
    def from_message(message: pb.Turn, client: TurnSource) -> Turn:
        batch = TypedBatch(pb.PlayResponse(turns=pb.Turns(turns=[message])).SerializeToString())
        return Turn(client, batch, 0, *next(batch.views_and_actions()))

    @property
    def message(self) -> pb.Turn:
        return self._batch.messages[self._index]

    @property
    def game(self) -> str:
        return self.message.game

    @property
    def match_id(self) -> str:
        return self.message.match_id

    @property
    def seat(self) -> int:
        return self.message.seat

    @property
    def decision(self) -> int:
        """The number of this decision in the match, from 0."""
        return self.message.decision

    @property
    def seed(self) -> int:
        """A seed for the bot's own randomness. A bot that uses no other plays the same match again."""
        return self.message.seed

    @property
    def legal_actions(self) -> list[int]:
        return [*self._legal_actions]

    @property
    def labels(self) -> list[str]:
        """Each legal action in words."""
        return self.message.labels[:]

    @property
    def details(self) -> list[Any]:
        """What each legal action does, as the game's action message."""
        if self._details is None:
            packed = self.message.details[:]
            action_type: Any = packed and message_class(packed[0].type_url, self.game)
            self._details = [action_type.FromString(detail.value) for detail in packed]
        return self._details

    @property
    def view(self) -> Any:
        """All that the seat knows, as the game's view message."""
        if self._view is None:
            self._view = unpack(self.message.view, self.game)
        return self._view

    @property
    def time_left(self) -> float:
        """Seconds for this move. With no clock, it is infinity."""
        return self.message.time_left if self.message.HasField("time_left") else math.inf

    @property
    def configuration(self) -> pb.Configuration:
        return self._client.configuration(self.message.configuration_id)

    @property
    def components(self) -> Any:
        """The cards and other components in play, as the game's components message."""
        return unpack(self.configuration.components, self.game)

    def sample(self, seed: int | None = None) -> State:
        """Returns a whole state that fits what the seat knows, to search on in this process.

        What the seat does not know is drawn at random. Each call draws anew, unless it repeats a `seed`.
        """
        if self._sampler is None:
            self._sampler = sampler_of(self.message, self.configuration)
        return self._sampler.sample(seed)

    def simulate(
        self,
        lines: Iterable[Sequence[int]] | None = None,
        *,
        samples: int = 1,
        playout: Literal["random", "sensible"] | None = None,
        turns: int = 0,
        seed: int | None = None,
        positions: bool = False,
    ) -> list[LineResult]:
        """Has the server try lines of actions, on this turn's clock. By default, each legal action is a line.

        A playout goes on from each line for a number of `turns`, or with 0 to the end of the game.
        """
        lines = [[action] for action in self.legal_actions] if lines is None else lines
        request = pb.SimulateRequest(
            match_id=self.match_id,
            lines=[pb.Line(actions=line) for line in lines],
            samples=samples,
            seed=self.seed if seed is None else seed,
            playout=_PLAYOUTS[playout],
            turns=turns,
            with_positions=positions,
        )
        results = self._client.simulate(request).results
        return [
            LineResult(line.actions[:], result.samples, result.payoffs[:], self._positions(result))
            for line, result in zip(request.lines, results, strict=True)
        ]

    def _positions(self, result: pb.LineResult) -> list[Position]:
        return [
            Position(
                at.sample,
                unpack(at.view, self.game),
                at.mover if at.HasField("mover") else None,
                at.legal_actions[:],
                at.payoffs[:],
            )
            for at in result.positions
        ]

    def __repr__(self) -> str:
        choices = dict(zip(self.legal_actions, self.labels, strict=True))
        return f"<Turn {self.decision} of {self.game} match {self.match_id}, seat {self.seat}: {choices}>"


@dataclass(frozen=True)
class Ending:
    """How a match ended, for one seat that the bot held."""

    match: pb.Match
    seat: int
    view: Any

    @property
    def match_id(self) -> str:
        return self.match.id

    @property
    def rank(self) -> int:
        return self.match.seats[self.seat].rank


def play(
    choose: Callable[[Turn], Choice],
    *,
    on_end: Callable[[Ending], object] | None = None,
    server: str | None = None,
    token: str | None = None,
) -> None:
    """Answers every turn with `choose`, until the server is done with the bot.

    `choose` returns an action, or an action and a note to show beside the move, as in `return 3, "safe"`.
    Turns of many matches come mixed, so keep anything that you remember by `turn.match_id`.

    Raises:
        SystemExit: with the reason, if the server cannot be reached or refuses.
    """

    def choices(batch: TypedBatch, answers: Answers) -> Iterator[Choice]:
        for index, (view, actions) in enumerate(batch.views_and_actions()):
            try:
                yield choose(Turn(client, batch, index, view, actions))
            except GameError as error:  # A server that does not abandon the match still needs an action.
                answers.blame_game(error, gives_up=False)
                yield actions[batch.messages[index].seed % len(actions)]

    def on_response(response: bytes, answers: Answers) -> None:
        if batch := TypedBatch(response):
            answers.give(batch.first.id, len(batch), choices(batch, answers))
        elif on_end:
            for ending in pb.PlayResponse.FromString(response).endings.endings:
                on_end(Ending(ending.match, ending.seat, unpack(ending.view, ending.match.game)))

    try:
        with Client(server, token) as client:
            join = pb.Join(view=pb.VIEW_TYPED, hear_endings=on_end is not None, with_packed=True)
            client.run(join, on_response, prepare)
    except DelveError as error:
        raise SystemExit(str(error)) from None
