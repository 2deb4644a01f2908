"""Measures the time to a verdict with and without luck, and shows that taking it out keeps verdicts right.

python -m benchmarks.luck --game fortune --rounds 2000 greedy:samples=8 greedy:samples=32
python -m benchmarks.luck --game uncharted --rounds 100 --time-only expert mcts ./mybot greedy

For each pair of bots it plays one set of real rounds on one worker, and measures their luck by the shipped
network and by a scrambled one. Runs drawn from that set have a known true gap: that of the whole set.
"""

from __future__ import annotations

import argparse
import math
import tempfile
import time
from collections.abc import Sequence

import numpy as np

from delve_bots.learned.luck import Luck
from delve_bots.learned.shape import Layers
from delve_bots.learned.weights import weights_for
from delve_games import Configuration
from delve_games.replay import Replay
from delve_games.results import score_of
from delve_runner.packaging.entries import read_entries
from delve_tournament import Summary, luck_choice, read_replays, run_tournament
from delve_tournament.luck_choice import PILOT_SEEDS, after_pilot, least_seconds
from delve_tournament.ratings import Moments, Results, Sprt, fit_ratings
from delve_tournament.ratings.elo import expected_score, gap_for_score

TRIALS = 1000
USUAL_TEST = Sprt(0, 10, 0.05, 0.05)


def play_rounds(game: str, bots: Sequence[str], rounds: int, seed: int) -> tuple[Summary, list[Replay]]:
    """Plays a run with no luck measured. Its bots are called new and old."""
    with tempfile.TemporaryDirectory() as folder:
        named = [f"new={bots[0]}", f"old={bots[1]}"]
        summary = run_tournament(
            named, game=game, rounds=rounds, seed=seed, workers=1, move_time=0, luck=False, out=folder
        )
        if summary.faults:
            raise SystemExit(summary.faults[0].describe())
        return summary, [replay for _, replay in read_replays(folder)]


def measure_luck(replays: Sequence[Replay], layers: Layers) -> tuple[np.ndarray, float]:
    """Returns the new bot's luck in both matches of each round, and the seconds that one match took."""
    estimator = Luck(replays[0].configuration, layers)
    estimator.of(replays[0].seed, ())  # This compiles it.
    began, values = time.perf_counter(), []
    for replay in replays:
        luck, seat = estimator.of(replay.seed, replay.actions), replay.players.index("new")
        values.append((luck[seat] - luck[1 - seat]) / 2)
    return np.reshape(values, (-1, 2)), (time.perf_counter() - began) / len(replays)


def variance_saved(raw: np.ndarray, adjusted: np.ndarray) -> float:
    return float(raw.var() / adjusted.var()) if adjusted.var() > 1e-12 else 0.0


def matches_to_verdict(scores: np.ndarray) -> float:
    """Returns Wald's mean length of the usual test, for rounds that vary as these do."""
    distance = expected_score(USUAL_TEST.elo1) - expected_score(USUAL_TEST.elo0)
    evidence = (1 - USUAL_TEST.beta) * USUAL_TEST.upper + USUAL_TEST.beta * USUAL_TEST.lower
    return float(2 * evidence * 2 * scores.var() / distance**2)


def show_times(
    configuration: Configuration,
    bots: Sequence[str],
    summary: Summary,
    raw: np.ndarray,
    adjusted: np.ndarray,
    luck_seconds: float,
) -> None:
    """Prints the time to a verdict both ways, and what a comparison would choose from its pilot."""
    seconds = summary.seconds / summary.matches
    moves = {("new", "old").index(conduct.bot): conduct.moves for conduct in summary.conduct}
    assumed = luck_choice.luck_seconds(configuration)
    least = least_seconds(configuration, read_entries(bots), moves) / summary.matches
    print(f"  a match takes {1000 * seconds:.1f} ms, where the default assumes at least {1000 * least:.1f}")
    print(f"  its luck takes {1000 * luck_seconds:.1f} ms, where it assumes {1000 * assumed:.1f}")
    left_in, taken_out = matches_to_verdict(raw), matches_to_verdict(adjusted)
    without, with_luck = left_in * seconds, taken_out * (seconds + luck_seconds)
    print(f"  0 against 10 Elo, with --no-luck: {left_in:,.0f} matches in {without:,.1f} s")
    print(f"  0 against 10 Elo, with --luck: {taken_out:,.0f} matches in {with_luck:,.1f} s")
    if with_luck:
        print(f"  variance saved {variance_saved(raw, adjusted):.2f}×, time saved {without / with_luck:.2f}×")
    pilots = [slice(at, at + PILOT_SEEDS) for at in range(0, len(raw) - PILOT_SEEDS + 1, PILOT_SEEDS)]
    kept = sum(after_pilot(variance_saved(raw[part], adjusted[part]), least, assumed)[0] for part in pilots)
    print(f"  the default keeps luck after {kept} of {len(pilots)} pilots")


def coverage(scores: np.ndarray, luck: np.ndarray, rounds: int, rng: np.random.Generator) -> float:
    luck = luck - luck.mean()  # So that the raw and the adjusted scores have the same truth.
    truth, covered = 1500 + gap_for_score(scores.mean()) / 2, 0
    for _ in range(TRIALS):
        drawn = rng.integers(len(scores), size=rounds)
        own, lucky = scores[drawn].ravel(), luck[drawn].ravel()
        results = Results(
            players=("new", "old"),
            starts=np.arange(0, 4 * rounds + 1, 2),
            player=np.tile([0, 1], 2 * rounds),
            rank=np.column_stack([own < 0.5, own > 0.5]).astype(np.int64).ravel(),
            cluster=np.repeat(np.arange(rounds), 2),
            luck=np.column_stack([lucky, -lucky]).ravel(),
        )
        line = fit_ratings(results)["new"]
        covered += (line.low or -math.inf) <= truth <= (line.high or math.inf)
    return covered / TRIALS


def errors(adjusted: np.ndarray, width: float, rng: np.random.Generator) -> tuple[float, float, float]:
    """Returns the rates of a false H1 and a false H0, and the mean rounds, with hypotheses so far apart."""
    gap, rates, lengths = gap_for_score(adjusted.mean()), [], []
    for test, wrong in (
        (Sprt(gap, gap + width, 0.05, 0.05), "H1"),
        (Sprt(gap - width, gap, 0.05, 0.05), "H0"),
    ):
        verdicts = []
        for _ in range(TRIALS):
            seen = Moments()
            while (verdict := test.verdict(seen)) == "undecided":
                seen = seen.plus(adjusted[rng.integers(len(adjusted))])
            verdicts.append(verdict == wrong), lengths.append(seen.rounds)
        rates.append(float(np.mean(verdicts)))
    return rates[0], rates[1], float(np.mean(lengths))


def show_soundness(name: str, scores: np.ndarray, luck: np.ndarray, width: float) -> None:
    raw, by_round, rng = scores.mean(axis=1), luck.mean(axis=1), np.random.default_rng(1)
    print(f"By the {name} network:")
    print(f"  mean luck {by_round.mean():+.2%} ± {1.96 * by_round.std() / math.sqrt(len(by_round)):.2%}")
    print(f"  variance saved {variance_saved(raw, raw - by_round):.2f}×")
    shares = (coverage(scores, luck, rounds, rng) for rounds in (30, 100, 300))
    print("  95% intervals cover {:.1%} at 30 rounds, {:.1%} at 100 and {:.1%} at 300".format(*shares))
    for apart in (width, 3 * width):
        rates = errors(raw - by_round, apart, rng)
        print("  {} Elo apart: false H1 {:.1%}, false H0 {:.1%}, in {:.0f} rounds".format(apart, *rates))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bots", nargs="+", help="two for each pair")
    parser.add_argument("--game", default="fortune")
    parser.add_argument("--rounds", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--time-only", action="store_true", help="leave out the checks of coverage and errors"
    )
    flags = parser.parse_args()
    if len(flags.bots) % 2:
        parser.error("give the bots in pairs")
    for pair in zip(flags.bots[::2], flags.bots[1::2], strict=True):
        summary, replays = play_rounds(flags.game, pair, flags.rounds, flags.seed)
        scores = np.reshape([score_of(each.ranks, each.players.index("new")) for each in replays], (-1, 2))
        layers = weights_for(replays[0].configuration.game, None).layers
        luck, luck_seconds = measure_luck(replays, layers)
        print(f"{pair[0]} scores {scores.mean():.1%} against {pair[1]} in {flags.rounds:,} rounds")
        show_times(
            replays[0].configuration,
            pair,
            summary,
            scores.mean(axis=1),
            (scores - luck).mean(axis=1),
            luck_seconds,
        )
        if not flags.time_only:
            rng = np.random.default_rng(0)
            scrambled = {key: rng.normal(0, 0.25, x.shape).astype(np.float32) for key, x in layers.items()}
            show_soundness("shipped", scores, luck, 20)
            show_soundness("scrambled", scores, measure_luck(replays, scrambled)[0], 80)


if __name__ == "__main__":
    main()
