"""What a finished tuning found."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from delve_games.options import option_text
from delve_games.wording import count_of
from delve_runner.packaging.bot_options import OptionValue
from delve_runner.packaging.privacy import MANIFEST
from delve_server.clock import Clock
from delve_tournament.plan import Plan
from delve_tournament.ratings.elo import ELO_PER_LOGIT, Z_95, EloInterval, gap_for_score
from delve_tournament.ratings.sprt import Moments, elo_gap
from delve_tournament.schedule import NEW
from delve_tournament.tuning.generations import Generation, fit_surface
from delve_tournament.tuning.playing import opponents_of
from delve_tournament.tuning.search import line_through
from delve_tournament.tuning.space import Dimension, Points, Values, defaults_of, point_of, space_of
from delve_tournament.tuning.store import TuningStore
from delve_tournament.tuning.surface import Surface

PAGE = "tuning.html"
_LEAST_SCORE = 0.05
"""Nearer than this to 0 or 1, the Elo scale goes on as a straight line, since a fit may pass them."""
_LOPSIDED = 0.9
_JSON_STEPS = 20


@dataclass(frozen=True)
class Effect:
    """What one option's values are worth by the fitted surface, with the other options at their best."""

    option: Dimension
    best: OptionValue
    gaps: tuple[EloInterval, ...]
    """For each of the option's values, its lead over the best value."""

    def gap_at(self, value: OptionValue) -> EloInterval:
        return self.gaps[self.option.index(value)]

    @property
    def is_clear(self) -> bool:
        """Whether some value is worse than the best, beyond the error."""
        return any(gap.high is not None and gap.high < -1 for gap in self.gaps)

    def to_json(self) -> list[dict[str, Any]]:
        """Has every choice. Of a range it has the best, the default and some evenly spaced values."""
        option, shown = self.option, set(range(len(self.gaps)))
        if not option.is_choice:
            spaced = option.nearest(np.linspace(0, 1, _JSON_STEPS + 1)).tolist()
            shown = {*spaced, option.index(self.best), option.index(option.default)}
        return [{"value": option.values[at], **asdict(self.gaps[at])} for at in sorted(shown)]


class Candidate(NamedTuple):
    """One set of values that played in the search."""

    generation: int
    """From 1."""
    values: Values
    matches: int
    score: float
    faults: int


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """The result of tuning a bot's options."""

    folder: Path
    game: str
    game_reference: str
    """What `--game` takes for it."""
    title: str
    seats: int
    clock: Clock
    seed: int
    sandbox: bool
    name: str
    bot: str
    """The BOT that plays with the best values."""
    opponents: tuple[str, ...]
    """Empty if the candidates played the bot's own defaults."""
    is_adjusted: bool
    """Whether the luck was taken out."""
    best: Values
    defaults: Values
    gap: EloInterval
    """The lead of the best over the defaults, on seeds that the search never saw."""
    effects: tuple[Effect, ...]
    candidates: tuple[Candidate, ...]
    matches: int
    check_matches: int
    seconds: float
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "game": self.game,
            "seats": self.seats,
            "seed": self.seed,
            "folder": str(self.folder),
            "bot": self.bot,
            "opponents": list(self.opponents),
            "best": self.best,
            "defaults": self.defaults,
            "gap": asdict(self.gap),
            "matches": self.matches,
            "check_matches": self.check_matches,
            "candidates": len(self.candidates),
            "seconds": round(self.seconds, 3),
            "effects": {effect.option.name: effect.to_json() for effect in self.effects},
            "notes": list(self.notes),
        }


def options_text(values: Values) -> str:
    """Returns values as they are written after a BOT."""
    return ",".join(f"{name}={option_text(value)}" for name, value in values.items())


def summarise(plan: Plan, store: TuningStore, generations: Sequence[Generation]) -> Tuning:
    *searched, check = generations
    entry, best = plan.entries[NEW], check.candidates[0]
    space = space_of(entry)
    surface, point = fit_surface(space, searched), point_of(space, best)
    effects = tuple(_effect(surface, point, at) for at in range(len(space)))
    field = opponents_of(plan) if plan.schedule.against_field else []
    return Tuning(
        folder=store.folder,
        game=plan.configuration.game.name,
        game_reference=plan.configuration.game.reference,
        title=plan.configuration.game.title,
        seats=plan.configuration.seats,
        clock=plan.clock,
        seed=plan.seed,
        sandbox=plan.sandbox,
        name=entry.name,
        bot=f"{entry.text.strip().rstrip(':')}{',' if entry.options else ':'}{options_text(best)}",
        opponents=tuple(plan.names[bot] for bot in field),
        is_adjusted=plan.luck is not None,
        best=best,
        defaults=defaults_of(space),
        gap=_checked_gap(check, plan.configuration.seats),
        effects=effects,
        candidates=tuple(candidate for each in searched for candidate in _candidates(each)),
        matches=sum(each.matches for each in generations),
        check_matches=check.matches,
        seconds=store.seconds,
        notes=(*_range_notes(effects), *_strength_notes(check), *_fault_notes(plan, generations)),
    )


def gaps_from(surface: Surface, base: Points, points: Points) -> list[EloInterval]:
    """Returns each point's lead over `base` by the surface, with its 95% interval."""
    together = np.vstack([base, points])
    scores, covariance = surface.mean(together), surface.covariance(together)
    margins = Z_95 * np.sqrt(np.maximum(covariance.diagonal() + covariance[0, 0] - 2 * covariance[0], 0))
    return [
        EloInterval(*(_elo(end) - _elo(scores[0]) for end in (score, score - margin, score + margin)))
        for score, margin in zip(scores[1:], margins[1:], strict=True)
    ]


def _elo(score: float) -> float:
    within = min(max(score, _LEAST_SCORE), 1 - _LEAST_SCORE)
    return float(gap_for_score(within) + (score - within) * ELO_PER_LOGIT / (within * (1 - within)))


def _effect(surface: Surface, best: Points, at: int) -> Effect:
    option = surface.space[at]
    gaps = gaps_from(surface, best, line_through(surface.space, best, at))
    gaps[best[at]] = EloInterval(0.0, 0.0, 0.0)  # Without the error of rounding.
    return Effect(option, option.values[best[at]], tuple(gaps))


def _checked_gap(check: Generation, seats: int) -> EloInterval:
    """Scores each round as a comparison does. See `ratings.sprt`."""
    rounds = check.scores().reshape(len(check.candidates), -1, seats).mean(axis=2)
    if len(check.candidates) == 1:
        return elo_gap(functools.reduce(Moments.plus, rounds[0].tolist(), Moments()))
    leads = 0.5 + (rounds[0] - rounds[1]) / 2
    # One more round, drawn, keeps the share off 0 and 1.
    field_score = (check.scores(with_luck=True).sum() + seats) / (check.matches + 2 * seats)
    return elo_gap(functools.reduce(Moments.plus, leads.tolist(), Moments()), True, float(field_score))


def _candidates(generation: Generation) -> Iterator[Candidate]:
    faults = Counter(at for (at, _), outcome in generation.outcomes.items() if outcome.faulty == NEW)
    for at, (values, scores) in enumerate(zip(generation.candidates, generation.scores(), strict=True)):
        yield Candidate(generation.number + 1, values, generation.length, float(scores.mean()), faults[at])


def _range_notes(effects: Sequence[Effect]) -> Iterator[str]:
    for effect in effects:
        option = effect.option
        is_at_end = len(option.values) > 2 and effect.best in (option.values[0], option.values[-1])
        if is_at_end and effect.is_clear and not option.is_choice:
            yield f"The best {option.name} is at an end of its range. If you can, widen that in {MANIFEST}."


def _strength_notes(check: Generation) -> Iterator[str]:
    score = check.scores(with_luck=True)[0].mean()
    if score > _LOPSIDED:
        yield "The best wins nearly every match, which hides small gains. Tune again with a stronger --bot."
    elif score < 1 - _LOPSIDED:
        yield "The best loses nearly every match, which hides small gains. Tune again with a weaker --bot."


def _fault_notes(plan: Plan, generations: Sequence[Generation]) -> Iterator[str]:
    counts, examples = Counter[int](), dict[int, str]()
    for generation in generations:
        for (candidate, _), outcome in sorted(generation.outcomes.items()):
            if outcome.faulty is not None:
                counts[outcome.faulty] += 1
                values = generation.candidates[candidate]
                which = f", with {options_text(values)}" if outcome.faulty == NEW else ""
                examples.setdefault(outcome.faulty, f"{which}: {outcome.problem}")
    for bot, count in sorted(counts.items()):
        yield f"{plan.names[bot]} lost {count_of(count, 'match')} by a fault. The first{examples[bot]}"
