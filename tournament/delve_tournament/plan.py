"""Makes a run's plan from its spec."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from delve_bots.builtin import playable, usual_opponent
from delve_bots.learned.weights import Weights, fitting, shipped
from delve_games.errors import InputError, suggest
from delve_games.game import Configuration, Game
from delve_games.seeds import secret_seed, short_seed
from delve_games.wording import count_of
from delve_runner.packaging.entries import Entry, read_entries
from delve_server.clock import Clock
from delve_tournament.luck_choice import LuckChoice, before_play, thinking_bots
from delve_tournament.ratings.sprt import Sprt
from delve_tournament.schedule import Schedule
from delve_tournament.spec import MAX_BOTS, CompareSpec, RunSpec, TournamentSpec

DEFAULT_CAP = 10_000
"""The rounds after which a comparison is left undecided."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Everything that decides a run's results: the game, the bots, the clock, the seeds and the schedule."""

    configuration: Configuration
    entries: tuple[Entry, ...]
    clock: Clock
    start_seconds: float
    seed: int
    secret: int | None
    """With fresh seeds, the secret that takes the place of `seed`. See `Schedule` for the next four."""
    rounds: int
    initial_bots: int
    max_groups: int = 1
    gauntlet: int | None = None
    test: Sprt | None = None
    """The sequential test of a comparison, whose first two entries are NEW and OLD."""
    luck: bytes | None = field(default=None, repr=False)
    """The weights by which luck is measured, if it is. They are stored, so no upgrade changes them."""
    luck_choice: LuckChoice | None = None
    """Set if it was left to the run whether to measure luck."""
    successors: Mapping[int, int] = field(default_factory=dict)
    """For each entry that an upgrade has outdated, the entry that plays in its place. See `revisions`."""
    sandbox: bool = False
    """Whether folder bots, those that a resume adds too, are built and run in a sandbox."""

    def __post_init__(self) -> None:
        seats = self.configuration.seats
        self.configuration.check_rated()
        if len(self.entries) < (seats + 1 if self.test and self.test.against_field else seats):
            raise InputError(
                f"{seats} seats need more than {count_of(len(self.entries), 'bot')}. "
                "Add some with --bot. A bot may enter twice, as in --bot twin=greedy."
            )
        if len(self.scheduled) > MAX_BOTS:
            raise InputError(f"A run may have at most {MAX_BOTS} bots.")

    def check_bots(self) -> list[str]:
        """Raises InputError if a bot cannot play this game. Returns any warnings about them."""
        warnings = (self.entries[bot].check_configuration(self.configuration) for bot in self.playing)
        return list(filter(None, warnings))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.entries)

    @property
    def is_pilot_due(self) -> bool:
        """Whether luck is measured only until the run has seen if that saves time."""
        return self.luck_choice is not None and self.luck_choice.pilot == "due"

    @functools.cached_property
    def luck_bots(self) -> frozenset[int]:
        """Luck is measured in each match that has at least two of these entries."""
        if self.luck is None:
            return frozenset()
        return frozenset(thinking_bots(self.entries) if self.luck_choice else range(len(self.entries)))

    @functools.cached_property
    def scheduled(self) -> tuple[int, ...]:
        """The entries from whose names the schedule is made: all but the successors."""
        return tuple(bot for bot in range(len(self.entries)) if bot not in self.successors.values())

    @functools.cached_property
    def playing(self) -> tuple[int, ...]:
        """For each of `scheduled`, the entry that plays its matches now: itself, or its last successor."""

        def last(bot: int) -> int:
            return last(self.successors[bot]) if bot in self.successors else bot

        return tuple(map(last, self.scheduled))

    @functools.cached_property
    def schedule(self) -> Schedule:
        return Schedule(
            names=tuple(self.entries[bot].name for bot in self.scheduled),
            playing=self.playing if self.successors else None,
            seats=self.configuration.seats,
            rounds=self.rounds,
            seed=self.seed,
            secret=self.secret,
            initial_bots=self.initial_bots,
            max_groups=self.max_groups,
            gauntlet=self.gauntlet,
            against_field=bool(self.test and self.test.against_field),
        )


def plan_tournament(spec: TournamentSpec) -> Plan:
    configuration = spec.configuration()
    bots = spec.bots or default_bots(configuration)
    entries = read_entries(bots, base=spec.bots_base, sandbox=spec.sandbox)
    if spec.gauntlet is not None and find_entry(spec.gauntlet, entries) is None:
        entries += _read_gauntlet_bot(spec.gauntlet, entries, spec)
    plan = _plan(spec, configuration, entries, configuration.game.usual_rounds, None)
    gauntlet = None if spec.gauntlet is None else find_entry(spec.gauntlet, entries)
    return replace(plan, max_groups=spec.groups, gauntlet=gauntlet)


def plan_comparison(spec: CompareSpec, new: str, old: str) -> Plan:
    return plan_rivals(spec, read_entries([new, old], sandbox=spec.sandbox))


def plan_rivals(spec: CompareSpec, rivals: list[Entry]) -> Plan:
    """Returns the plan of a comparison whose NEW and OLD have been read."""
    configuration = spec.configuration()
    bots = spec.bots or [usual_opponent(configuration)] * (
        configuration.seats - 1 if configuration.seats > 2 else 0
    )
    filled = list(itertools.islice(itertools.cycle(bots), max(len(bots), configuration.seats - 1)))
    others = read_entries(
        filled, base=spec.bots_base, taken=[entry.name for entry in rivals], sandbox=spec.sandbox
    )
    test = Sprt(spec.elo0, spec.elo1, spec.alpha, spec.beta, against_field=bool(others))
    return _plan(spec, configuration, rivals + others, DEFAULT_CAP, test)


def default_bots(configuration: Configuration) -> list[str]:
    """Returns the built-in bots that can play, with copies of the stronger ones if there are too few."""
    bots: list[str] = [bot for bot in ("random", "greedy", "mcts") if bot in playable(configuration)]
    if fitting(configuration):
        bots.append("learned")
    return [
        *bots,
        *itertools.islice(itertools.cycle(bots[1:] or bots), max(configuration.seats - len(bots), 0)),
    ]


def find_entry(bot: str, entries: Sequence[Entry]) -> int | None:
    """Finds a bot by its name, or by the BOT that entered it."""
    by_name = (index for index, entry in enumerate(entries) if entry.name == bot)
    by_text = (index for index, entry in enumerate(entries) if entry.text == bot)
    return next(itertools.chain(by_name, by_text), None)


def _read_gauntlet_bot(bot: str, entries: Sequence[Entry], spec: RunSpec) -> list[Entry]:
    names = [entry.name for entry in entries]
    try:
        return read_entries([bot], base=spec.bots_base, taken=names, sandbox=spec.sandbox)
    except InputError:
        if bot.isidentifier() and not (spec.bots_base / bot).exists():
            raise InputError(f"The gauntlet's bot {bot!r} is not in the run. {suggest(bot, names)}") from None
        raise


def _plan(
    spec: RunSpec, configuration: Configuration, entries: Sequence[Entry], rounds: int, test: Sprt | None
) -> Plan:
    choice = before_play(configuration, entries) if spec.luck is None and not spec.luck_weights else None
    is_measured = choice.pilot == "due" if choice else spec.luck is not False
    return Plan(
        configuration=configuration,
        entries=tuple(entries),
        clock=spec.clock(),
        start_seconds=spec.start_time,
        seed=short_seed() if spec.seed is None else spec.seed,
        secret=secret_seed() if spec.fresh_seeds else None,
        rounds=spec.rounds or rounds,
        initial_bots=len(entries),
        test=test,
        sandbox=spec.sandbox,
        luck=_luck_weights(spec, configuration.game).dumps() if is_measured else None,
        luck_choice=choice,
    )


def _luck_weights(spec: RunSpec, game: Game) -> Weights:
    weights = Weights.read(spec.luck_weights) if spec.luck_weights else shipped(game.name)
    if weights is None:
        raise InputError(
            f"--luck needs a network for {game.name}. Make one with `delve train`, for --luck-weights."
        )
    weights.check_fit(game)
    return weights
