"""The sentences that explain a set of ratings."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from delve_games.wording import count_of
from delve_tournament.ratings.repeats import Repeats
from delve_tournament.ratings.results import Results
from delve_tournament.ratings.standings import Ratings, Standing

_MAX_LISTED = 8


def write_notes(
    ratings: Ratings, results: Results, *, anchors: Sequence[str], edge_wanted: bool
) -> Iterator[str]:
    """Yields what a reader should know before trusting the ratings."""
    yield from _withdrawals(ratings)
    if not ratings.standings:
        return
    if len(ratings.groups) > 1:
        groups = _listed([f"({_listed(group)})" for group in ratings.groups])
        yield f"These groups never met, so ratings compare only within a group: {groups}."
    repeating = ratings.repeats.bots if ratings.repeats else ()
    if ratings.repeats:
        yield f"No interval is given for {_listed(repeating)}: {repeats_reason(ratings.repeats)}"
    yield from _bounds([s for s in ratings.standings if s.bot not in repeating], anchors)
    yield from _lowered(ratings.standings)
    if close := [
        f"{one.bot} from {other.bot}"
        for one, other in pairwise(ratings.standings)
        if one.distinguishable is False and one.bot not in repeating and other.bot not in repeating
    ]:
        yield f"These results cannot tell {_listed(close, 'or')}."
    if results.sequential:
        yield "The intervals are widened, to allow for a test that chose when to stop."
    if ratings.variance_saved:
        yield f"The luck is taken out, which is worth {ratings.variance_saved:.1f} times as many matches."
    elif ratings.standings[0].adjusted_score is not None:
        yield "The luck is left in: taking it out needs 30 seeds for each bot, and bots of like strength."
    yield from out_of_range(standing.adjusted_score for standing in ratings.standings)
    if edge_wanted:
        yield from _edge(ratings)
    yield from results.notes
    if results.skipped:
        yield f"Skipped {skipped_matches(results)}."
    yield from _lookalikes([standing.bot for standing in ratings.standings])


def skipped_matches(results: Results) -> str:
    unfinished = results.skipped - results.self_play
    kinds = {
        count_of(unfinished, "unfinished match"): unfinished,
        f"{count_of(results.self_play, 'match')} of self-play (a player against itself)": results.self_play,
    }
    return " and ".join(words for words, count in kinds.items() if count)


def out_of_range(adjusted_scores: Iterable[float | None]) -> list[str]:
    """Returns the note that must go with these scores, if one of them is below 0 or above 1."""
    if all(score is None or 0 <= score <= 1 for score in adjusted_scores):
        return []
    return [
        "A score with the luck taken out can be below 0% or above 100%, as here. Luck is estimated, and errs "
        "as much one way as the other, so cutting the score off would bias it. The true score is in range."
    ]


def repeats_reason(repeats: Repeats) -> str:
    return (
        f"{count_of(repeats.matches, 'match')} only repeat {count_of(repeats.games, 'distinct game')}, and a "
        "repeat is no new evidence. Let the bots vary their play, using each turn's seed, or start each seed "
        "with more random moves, by --opening N."
    )


def _withdrawals(ratings: Ratings) -> Iterator[str]:
    rated = {standing.bot for standing in ratings.standings}
    if unrated := [bot for bot in ratings.withdrawn if bot not in rated]:
        yield f"Withdrawn and unrated: {_listed(unrated)}. A withdrawn bot's matches count for nobody."
    if partly := [bot for bot in ratings.withdrawn if bot in rated]:
        yield f"Withdrawn from a run, and rated on other matches alone: {_listed(partly)}."
    if not rated:
        yield "No other match is left to rate."


def _lowered(standings: Sequence[Standing]) -> Iterator[str]:
    lowest: dict[int, float] = {}
    lowered = []
    for standing in standings:
        if standing.elo > lowest.setdefault(standing.group, standing.elo) + 0.5:
            lowered.append(standing.bot)
        lowest[standing.group] = min(lowest[standing.group], standing.elo)
    if lowered:
        yield f"Too little is known of {_listed(lowered)} to go by Elo, so the lower end decides the place."


def _bounds(standings: Sequence[Standing], anchors: Sequence[str]) -> Iterator[str]:
    anchored = next((standing.group for standing in standings if standing.bot in anchors), None)
    held = f"the {'anchor' if len(anchors) == 1 else 'anchors'} ({_listed(anchors)})" if anchors else ""
    bots = defaultdict(list)
    for standing in standings:
        if standing.error is None:
            yield (
                f"No interval is given for {standing.bot}: the ratings around it are only bounds, "
                "so it is the point from which they are measured."
            )
        elif standing.is_bound:
            reference = held if standing.group == anchored else "the rest"
            bots[standing.low is not None, standing.high is not None, reference].append(standing.bot)
    for (has_low, has_high, reference), names in bots.items():
        if has_low:
            yield f"Only a lower bound is given for {_listed(names)}: too few losses to {reference}."
        elif has_high:
            yield f"Only an upper bound is given for {_listed(names)}: too few wins over {reference}."
        else:
            yield f"No interval is given for {_listed(names)}: no chain of wins leads to or from {reference}."


def _edge(ratings: Ratings) -> Iterator[str]:
    if ratings.advantage is None:
        yield "The first seat's edge is left out: it cannot be told from the strength of those who sat there."
    elif (ratings.advantage.low is None) != (ratings.advantage.high is None):
        yield "The first seat's edge is only a bound: no result limits it, so the ratings lean on the prior."


def _lookalikes(bots: Sequence[str]) -> Iterator[str]:
    spellings = defaultdict(list)
    for bot in bots:
        spellings[" ".join(unicodedata.normalize("NFKC", bot).casefold().split())].append(repr(bot))
    if alike := [" / ".join(names) for names in spellings.values() if len(names) > 1]:
        yield f"These names look alike, and are rated as different bots: {_listed(alike)}."


def _listed(items: Sequence[str], last_word: str = "and") -> str:
    if len(items) > _MAX_LISTED:
        items = [*items[: _MAX_LISTED - 1], f"{len(items) - _MAX_LISTED + 1} more"]
    return f"{', '.join(items[:-1])} {last_word} {items[-1]}" if len(items) > 1 else items[0]
