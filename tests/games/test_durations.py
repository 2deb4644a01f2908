import pytest

from delve_games import InputError
from delve_games.durations import format_duration, parse_duration


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("200ms", 0.2),
        (" 2 S ", 2),
        ("1.5m", 90),
        ("1,5 min", 90),
        ("0,250s", 0.25),
        (".5h", 1800),
        (3, 3),
        (1e-5, 1e-5),
    ],
)
def test_a_time_is_read_as_people_write_it(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *(
            (text, "not a length of time")
            for text in ("", "fast", "-1s", "2 weeks", "nan", "inf", True, "1.2.3")
        ),
        ("25h", "over the limit"),
        ("1,500ms", "could mean two things"),
    ],
)
def test_anything_else_is_refused(text, reason):
    with pytest.raises(InputError, match=reason):
        parse_duration(text)


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0, "0 µs"), (2.5e-5, "25 µs"), (0.99999, "1 s"), (0.1234, "123 ms"), (90, "1.5 min"), (7200, "2 h")],
)
def test_a_time_is_shown_in_the_unit_that_suits_it(seconds, text):
    assert format_duration(seconds) == text
