"""Results that others have rated, and tests that others have run."""

import csv

import pytest

from delve_tournament.ratings import Sprt, fit_ratings, read_results_csv


def records(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("results", "expected", "advantage"),
    [
        ("baseball1987", "baseball1987", False),
        ("baseball1987.wide", "baseball1987", False),
        ("baseball1987", "baseball1987.home", True),
        ("baseball1987.wide", "baseball1987.home", True),
        ("nascar2002_83", "nascar2002_83", False),
        ("nascar2002", "nascar2002_83", False),
    ],
)
def test_maximum_likelihood_gives_the_known_ratings_and_errors(public_data, results, expected, advantage):
    ratings = fit_ratings(read_results_csv(public_data / f"{results}.csv"), prior=0, advantage=advantage)
    known = records(public_data / f"{expected}.expected.csv")
    assert {line.bot for line in ratings.standings if not line.is_bound} == {row["player"] for row in known}
    for row in known:
        assert ratings[row["player"]].elo - 1500 == pytest.approx(float(row["elo"]), abs=0.001)
        assert ratings[row["player"]].error == pytest.approx(float(row["se"]), rel=0.001)


def test_the_home_edge_is_the_published_one(public_data):
    edge = fit_ratings(
        read_results_csv(public_data / "baseball1987.wide.csv"), prior=0, advantage=True
    ).advantage
    assert edge.elo == pytest.approx(52.5, abs=0.05)
    assert (edge.high - edge.elo) / 1.96 == pytest.approx(22.7, abs=0.05)


def test_drivers_who_always_came_last_get_upper_bounds(public_data):
    standings = fit_ratings(read_results_csv(public_data / "nascar2002.csv")).standings
    bounds = [line for line in standings if line.is_bound]
    assert len(bounds) == 4
    assert all(line.low is None and line.high > line.elo and line.score == 0 for line in bounds)


def test_log_likelihood_ratios_match_to_the_published_digits(public_data):
    rows = records(public_data / "sprt.csv")
    assert len(rows) >= 16
    for row in rows:
        columns = (
            ("losses", "draws", "wins") if row["counts"] == "trinomial" else ("p0", "p1", "p2", "p3", "p4")
        )
        test = Sprt(float(row["elo0"]), float(row["elo1"]), 0.05, 0.05)
        llr = test.llr([int(row[column]) for column in columns])
        assert llr == pytest.approx(float(row["llr_published"]), abs=0.01), row["source"]
