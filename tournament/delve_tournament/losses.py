"""Where a bot gives away its chance of winning, summed over a run."""

from __future__ import annotations

import itertools
import os
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from delve_bots.analysis import Analyst
from delve_bots.learned.policy import Choice
from delve_games.errors import InputError, suggest
from delve_games.playback import opening_length
from delve_games.playthrough import Playthrough
from delve_games.replay import Replay
from delve_runner.matches.fixtures import Key, as_replay
from delve_tournament.command_line import command_line
from delve_tournament.driver import Progress
from delve_tournament.plan import Plan
from delve_tournament.runs.blocks import keys_of
from delve_tournament.runs.store import Store

DEFAULT_DECISIONS = 2000
EXAMPLES = 3
SPREAD = 5
"""The decisions are drawn from matches that hold this many times as many, so that no match weighs much."""


@dataclass(frozen=True)
class Example:
    """One mistake of a run, with the commands that show it and that put it to the bot again."""

    match: int
    decision: int
    played: str
    better: str
    chance: float
    """The chance of winning after the action that was played, by what the bot knew."""
    better_chance: float
    open_command: str
    debug_command: str | None
    """None for a bot that played in a sandbox, since that command would run it outside one."""

    @property
    def loss(self) -> float:
        return self.better_chance - self.chance


@dataclass(frozen=True)
class LossGroup:
    """The mistakes in which a bot took one kind of action, when another or the same kind was better."""

    played: str
    better: str
    mistakes: int
    """How many there are among the decisions that were judged."""
    loss_per_match: float
    """The chance of winning that they cost in an average match."""
    share: float
    """Their part of all that the bot gave away."""
    examples: tuple[Example, ...]
    """The worst few."""


@dataclass(frozen=True)
class Losses:
    """The chance of winning that one bot gave away in a run, by kind of mistake."""

    bot: str
    matches: int
    """The matches in which it played. If it had several seats in one, each counts."""
    decisions: int
    """All that it made in them."""
    judged: int
    """How many of those were judged. They are drawn at random, and always the same for one run."""
    by_network: bool
    """False if no network knows the run's components, so that the game's rougher estimate is used."""
    groups: tuple[LossGroup, ...]
    """The costliest first."""

    @property
    def loss_per_match(self) -> float:
        return sum(group.loss_per_match for group in self.groups)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"loss_per_match": self.loss_per_match}


class _Seat(NamedTuple):
    """A seat that a bot held in a stored match."""

    key: Key
    seat: int
    moves: int


def analyse_run(
    folder: str | os.PathLike[str],
    bot: str,
    *,
    decisions: int | None = DEFAULT_DECISIONS,
    progress: Progress | None = None,
) -> Losses:
    """Judges this many of a bot's `decisions` in a run, or all with None, and sums its mistakes.

    Raises:
        InputError: if the folder holds no run, or the run has no bot of that name.
    """
    if decisions is not None and decisions < 1:
        raise InputError(f"At least one decision must be judged, not {decisions}.")
    with Store.read(Path(folder)) as store:
        plan = store.plan()
        if bot not in plan.names:
            raise InputError(f"{store.folder} has no bot called {bot!r}. {suggest(bot, plan.names)}")
        seats = _seats_of(store, plan.names.index(bot))
        drawn, judge = _draw(seats, decisions), _Judge(plan, store.folder, bot)
        judged, done, progress = sum(map(len, drawn.values())), itertools.count(1), progress or Progress()
        for seat, moves in drawn.items():
            (played,) = store.played([seat.key])
            replay = as_replay(played, plan.configuration, plan.names)
            for position in _positions(replay, seat.seat, moves):
                judge.judge(plan.schedule.number(seat.key), replay, position)
                progress.playing(next(done), judged, None)
    made = sum(seat.moves for seat in seats)
    groups = _groups(judge.mistakes, scale=made / judged / len(seats)) if judged else ()
    return Losses(bot, len(seats), made, judged, judge.analyst.by_network, groups)


def _seats_of(store: Store, bot: int) -> list[_Seat]:
    """Returns the seats in which a bot played, in schedule order."""
    records = store.records()
    seats = records["seats"]
    matches, places = ((seats["bot"] == bot) & ~seats["withdrawn"]).nonzero()
    keys = map(tuple, keys_of(records)[matches].tolist())
    return list(map(_Seat, keys, places.tolist(), seats["moves"][matches, places].tolist()))


class _Judge:
    """A collector of one bot's mistakes, by the kinds of the action that it played and the better one."""

    def __init__(self, plan: Plan, folder: Path, bot: str) -> None:
        self.analyst = Analyst(plan.configuration)
        self.mistakes: defaultdict[tuple[str, str], list[Example]] = defaultdict(list)
        self._folder, self._entry = folder, plan.entries[plan.names.index(bot)]

    def judge(self, number: int, replay: Replay, position: Playthrough) -> None:
        """Keeps the decision at a position of match `number`, if another action was clearly better."""
        if len(position.legal_actions()) == 1:
            return
        decision, choices = len(position.actions), rate_choices(self.analyst, replay, position)
        best, taken = choices[0], next(each for each in choices if each.action == replay.actions[decision])
        if best.win_chance - taken.win_chance < self.analyst.least_mistake:
            return
        prompt = replay.configuration.prompt(position.state, replay.players)
        where = "--match", number, "--decision", decision
        debug_command = command_line("bot", "debug", self._entry.source, "--run", self._folder, *where)
        example = Example(
            match=number,
            decision=decision,
            played=prompt.name_of(taken.action),
            better=prompt.name_of(best.action),
            chance=taken.win_chance,
            better_chance=best.win_chance,
            open_command=command_line("replay", self._folder, *where, "--analyse"),
            debug_command=None if self._entry.is_untrusted else debug_command,
        )
        self.mistakes[prompt.kind_of(taken.action), prompt.kind_of(best.action)].append(example)


def _draw(seats: Sequence[_Seat], decisions: int | None) -> dict[_Seat, set[int]]:
    """Returns the moves to judge, for each seat that has any. A seat's moves are counted from 0."""
    rng = random.Random(0)
    if decisions is None:
        return {seat: set(range(seat.moves)) for seat in seats if seat.moves}
    moves: list[tuple[_Seat, int]] = []
    for seat in rng.sample(seats, len(seats)):
        if len(moves) >= SPREAD * decisions:
            break
        moves += itertools.product([seat], range(seat.moves))
    drawn = defaultdict(set)
    for seat, move in sorted(rng.sample(moves, min(decisions, len(moves)))):
        drawn[seat].add(move)
    return drawn


def _positions(replay: Replay, seat: int, moves: set[int]) -> Iterator[Playthrough]:
    """Plays a match again, and yields it before each of these moves of a seat, past the opening."""
    match, move, last = Playthrough(replay.configuration, replay.seed), 0, max(moves)
    opening = opening_length(replay)
    for decision, action in enumerate(replay.actions):
        if match.mover == seat and decision >= opening:
            if move in moves:
                yield match
            if (move := move + 1) > last:
                return
        match.apply(action)


def rate_choices(analyst: Analyst, replay: Replay, position: Playthrough) -> list[Choice]:
    """Returns the mover's choices at a position of a replay, the likeliest to win first."""
    decision = len(position.actions)
    left = {each.seat for each in replay.departures if each.decision <= decision} - {position.mover}
    return analyst.rate(analyst.observe(position.state, position.mover), decision, left)


def _groups(found: dict[tuple[str, str], list[Example]], *, scale: float) -> tuple[LossGroup, ...]:
    """`scale` turns a sum over the judged decisions into one for an average match."""
    sums = {kinds: sum(example.loss for example in examples) for kinds, examples in found.items()}
    return tuple(
        LossGroup(
            *kinds,
            mistakes=len(found[kinds]),
            loss_per_match=scale * sums[kinds],
            share=sums[kinds] / sum(sums.values()),
            examples=tuple(sorted(found[kinds], key=lambda example: -example.loss)[:EXAMPLES]),
        )
        for kinds in sorted(sums, key=lambda kinds: -sums[kinds])
    )
