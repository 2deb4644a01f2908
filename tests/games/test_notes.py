"""Bots' notes are bounded, and stay text."""

from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games.notes import MAX_NOTE, MAX_SEAT_NOTES, NO_MORE_NOTES, MatchNotes, clean_note


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters() | st.sampled_from("\x1b\r\n \u202e\ud800")), st.sampled_from([1, 400]))
def test_a_clean_note_is_short_can_be_stored_and_has_no_control_codes(text, times):
    note = clean_note(text * times)
    assert len(note) <= MAX_NOTE
    assert note.encode().decode() == note == clean_note(note)
    assert not set(note) & set("\x1b\r\0\x9b\u202e")


def test_a_seat_that_says_too_much_is_cut_off_and_its_rival_is_not():
    notes = MatchNotes()
    for decision in range(500):
        notes.add(0, decision, "x" * 5000)
    notes.add(1, 500, "a note")
    notes.add(1, 500, "  and a print\n")
    *kept, last, rivals = notes.by_decision.values()
    assert (sum(map(len, kept)), last, rivals) == (MAX_SEAT_NOTES, NO_MORE_NOTES, "a note\n  and a print")
