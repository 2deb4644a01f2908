"""Columns of text, in terminals of any width."""

import pytest
from rich.cells import cell_len

from delve_clients import phrases, results_display, terminal

HEADINGS = ["#", "Bot", "Elo", "95% interval", "Matches", "Score", "Faults"]
ROWS = [
    ["1", "mcts:sims=2000", "1712", "1661 to 1763", "12,400", "74.1%", "0"],
    ["2", "Zoë 龍 the second", "1500", "bound: at most 1533", "9,999", "25.9%", "3 crash, 12 timeout"],
]


@pytest.fixture
def printed(capsys):
    def print_at(width, rows=ROWS):
        terminal.console().width = width
        results_display.show_columns(HEADINGS, rows, name_column=1)
        return capsys.readouterr().out

    terminal.console.cache_clear()
    yield print_at
    terminal.console.cache_clear()


@pytest.mark.parametrize("width", [1, 10, 20, *range(35, 100, 5)])
def test_no_number_is_cut_and_no_name_is_dropped(printed, width):
    text = printed(width)
    for _, name, *cells in ROWS:
        assert all(word in text for word in name.split())
        beside_the_name = "".join(line for line in text.splitlines() if name.split()[0] in line)
        assert all(cell in beside_the_name for cell in cells)
    assert all(heading in text for heading in HEADINGS)
    assert max(map(cell_len, text.splitlines())) <= max(width, 35)


def test_columns_that_fit_are_printed_once_with_a_line_for_each_row(printed):
    assert len(printed(100).strip().splitlines()) == 2 + len(ROWS)
    assert len(printed(100, []).strip().splitlines()) == 2


def test_a_narrow_interval_is_not_rounded_to_nothing():
    assert phrases.span(1499.8, 1500.3) == "1499 to 1501"
    assert phrases.span(1500, 1500) == "1500 to 1500"
