"""The report, in a real browser."""

import itertools

import pytest

from delve_clients.report import write_report
from delve_clients.report.charts import Axis, Range, range_chart
from delve_tournament import analyse_run, run_tournament
from tests.clients.accessibility import violations
from tests.clients.web.visitor import chromium
from tests.support import AWKWARD_NAMES, delve


@pytest.fixture(scope="module")
def page(awkward_run):
    report = awkward_run.folder.parent / "report.html"
    assert str(report) in delve("report", awkward_run.folder, "--out", report, "--decisions=20").stdout
    with chromium() as browser:
        page = browser.new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(report.as_uri())
        assert (requests, complaints) == ([report.as_uri()], [])
        yield page


def after(page, heading, selector):
    return page.locator(f"h2:text-is('{heading}') ~ {selector}").first


def boxes(elements):
    return [element.bounding_box() for element in elements]


def middle(box, start="x", size="width"):
    return box[start] + box[size] / 2


def test_names_stay_text(page, awkward_run):
    names = after(page, "Ratings", ".scroll").locator("tbody th").all_inner_texts()
    assert names == [standing.bot for standing in awkward_run.standings]
    assert sorted(page.locator(".legend li").all_inner_texts()) == sorted(AWKWARD_NAMES)
    assert page.locator("img, script").count() == 0


def test_the_chart_draws_each_rating_and_interval_to_scale(page, awkward_run):
    chart, standings = after(page, "Ratings", ".ranges"), awkward_run.standings
    dots, bars = ([mark.bounding_box() for mark in chart.locator(kind).all()] for kind in (".dot", ".bar"))
    scale = bars[0]["width"] / (standings[0].high - standings[0].low)
    for standing, dot, bar in zip(standings, dots, bars, strict=True):
        assert dot["x"] - dots[0]["x"] == pytest.approx(scale * (standing.elo - standings[0].elo), abs=1)
        assert bar["x"] - bars[0]["x"] == pytest.approx(scale * (standing.low - standings[0].low), abs=1)


def test_the_heat_map_gives_each_score_in_figures_too(page, awkward_run):
    best, second = (standing.bot for standing in awkward_run.standings[:2])
    cells = page.locator(".heat tbody tr").first.locator("td").all_inner_texts()
    assert cells[:2] == ["–", f"{awkward_run.head_to_head.between(best, second):.1%}"]


def test_seats_times_and_faults_are_shown(page, awkward_run):
    assert after(page, "The edge of each seat", ".ranges").locator(".dot").count() == 2
    assert after(page, "Think times", ".ranges").locator(".dot").count() == len(AWKWARD_NAMES)
    page.get_by_text("What went wrong").click()
    assert awkward_run.faults[0].command in page.locator("details[open] pre").first.inner_text()


def test_each_bots_losses_are_shown_with_commands_for_an_example(page, awkward_run):
    assert sorted(page.locator("h3").all_inner_texts()) == sorted(AWKWARD_NAMES)
    bot = page.locator("h3").first.inner_text()
    worst = analyse_run(awkward_run.folder, bot, decisions=20).groups[0]
    assert page.locator(".losses tbody th").first.inner_text() == worst.played
    assert worst.examples[0].debug_command in page.locator(".examples pre").first.text_content()


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.slow
def test_on_a_phone_each_figure_is_beside_its_bar_and_each_tick_under_its_gridline(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for chart in page.locator(".ranges").all():
        tracks, figures = (chart.locator(f"> {kind}").all() for kind in (".track", "span:not(:empty)"))
        for track, figure in zip(*(boxes(kind) for kind in (tracks, figures)), strict=True):
            assert figure["x"] >= track["x"] + track["width"]
            assert middle(figure, "y", "height") == pytest.approx(middle(track, "y", "height"), abs=1)
        gridlines, ticks = boxes(tracks[0].locator(".grid").all()), boxes(chart.locator(".ticks span").all())
        assert [middle(tick) for tick in ticks] == pytest.approx([line["x"] for line in gridlines], abs=1)
        assert all(left["x"] + left["width"] < right["x"] for left, right in itertools.pairwise(ticks))


@pytest.mark.slow
def test_it_is_accessible(page):
    assert violations(page) == []


@pytest.mark.slow
@pytest.mark.parametrize(("rounds", "kind"), [(4, "Raw"), (120, "Adjusted")])
def test_it_says_which_figures_are_raw_and_which_are_adjusted(page, shared_ray, tmp_path, rounds, kind):
    bots = ["a=greedy:samples=1", "b=greedy:samples=2"]
    run = run_tournament(
        bots, rounds=rounds, seed=1, move_time=60, workers=1, luck=True, out=tmp_path / "run"
    )
    other = page.context.browser.new_page()
    other.goto(write_report(run.folder, decisions=0).as_uri())
    table, best = after(other, "Ratings", ".scroll"), run.standings[0]
    headings, cells = (table.locator("tr").nth(row).locator("> *").all_inner_texts() for row in (0, 1))
    shown = dict(zip(headings, cells, strict=True))
    assert (best.raw is not None) == (kind == "Adjusted")
    assert (shown[f"{kind} Elo"], shown["Raw score"]) == (f"{best.elo:.0f}", f"{best.score:.1%}")
    for heading in ("Head to head", "As the run went on", "The edge of each seat"):
        assert "raw" in after(other, heading, ".note").inner_text().lower()
    other.close()


def test_a_far_bound_is_an_arrow_and_not_a_bar_of_no_width():
    chart = str(
        range_chart([Range("random", None, None, 600, "at most 600")], Axis.around([1450, 1550], str))
    )
    assert "◀" in chart
    assert 'class="bar' not in chart
