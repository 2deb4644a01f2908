"""A tuning's result as text, shared by the terminal and its page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from delve_clients.phrases import clock, elo_interval
from delve_games.durations import format_duration
from delve_games.options import option_text
from delve_games.wording import count_of, join_words

if TYPE_CHECKING:
    from delve_tournament.tuning.results import Effect, Tuning

ABOUT_EFFECTS = (
    "Each option's effect is the estimated Elo against its best value, with the others at their best."
)
LEAST_SPAN = 20
"""A chart spans at least this many Elo, so that noise does not look like an effect."""
_MOST_LISTED = 6


def setting(tuning: Tuning) -> str:
    opponents = join_words(tuning.opponents) or "its defaults"
    game = f"{tuning.title}, {tuning.seats} seats, {clock(tuning.clock)}, seed {tuning.seed}"
    return f"{tuning.name} against {opponents}: {game}"


def extent(tuning: Tuning) -> str:
    played = f"{count_of(len(tuning.candidates), 'candidate')} and {count_of(tuning.matches, 'match')}"
    luck = "taken out" if tuning.is_adjusted else "left in"
    return f"{played} in {format_duration(tuning.seconds)}, with the luck {luck}"


def is_listed(effect: Effect) -> bool:
    """Whether an option's values are shown one by one, and not as a curve."""
    return effect.option.is_choice or len(effect.gaps) <= _MOST_LISTED


def choice(effect: Effect) -> str:
    """Returns an option's best value, and what it gains."""
    option = effect.option
    best = f"{option.name} = {option_text(effect.best)}"
    unclear = "" if effect.is_clear else "; no clear effect"
    if option.index(effect.best) == option.index(option.default):
        return f"{best} (the default{unclear})"
    gap = round(effect.gap_at(option.default).elo)
    return f"{best} (the default, {option_text(option.default)}, is {gap:+} Elo{unclear})"


def verdict(tuning: Tuning) -> list[str]:
    """Returns the answer, and then the figures behind it."""
    gap = tuning.gap
    if tuning.best == tuning.defaults:
        return ["No values were found that look better than the defaults."]
    if gap.low is not None and gap.low > 0:
        answer = "The best values are stronger than the defaults."
    elif gap.high is not None and gap.high < 0:
        answer = "The values found are weaker than the defaults. Keep those, or resume with more --matches."
    else:
        answer = "The check cannot tell the best values from the defaults. Resume with more --matches."
    seeds = f"{count_of(tuning.check_matches, 'match')} on seeds that the search never saw"
    return [answer, f"Elo gap {elo_interval(gap)}, at 95%, from {seeds}."]
