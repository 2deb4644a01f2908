"""Bots' notes in the viewer."""

import pytest
from playwright.sync_api import expect

from delve_tournament import read_replays
from tests.clients.accessibility import violations


@pytest.mark.slow
def test_the_log_numbers_decisions_and_shows_notes_as_text_but_not_to_another_seat(
    visit, site, talkative_run, tmp_path
):
    ((_, replay),) = read_replays(talkative_run.folder, 1)
    (file := tmp_path / "match.json").write_text(replay.dumps())
    page = visit(f"{site}#/replays").page
    page.get_by_label("Open a file").set_input_files(file)
    page.get_by_role("slider").fill("12")
    expected = {str(decision): note for decision, note in replay.notes.items() if decision < 12}
    expect(page.locator(".log-note")).to_have_text(list(expected.values()))
    noted = page.locator(".log li:has(.log-note)").all()
    assert [item.get_attribute("data-number") for item in noted] == list(expected)
    assert violations(page) == []
    page.get_by_label("Seen by").select_option("random")
    expect(page.locator(".log-note")).to_have_count(0)
