import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games import InputError
from delve_games.text_files import decode_text, read_text


@pytest.fixture
def read(tmp_path):
    def read(data, **limits):
        (tmp_path / "file").write_bytes(data)
        return read_text(tmp_path / "file", **limits)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_usual_encoding_and_line_end_gives_the_same_text(read, encoding, line_end):
    assert read(f"Zoë{line_end}5 €{line_end}".encode(encoding)) == "Zoë\n5 €\n"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_byte_order_mark_is_refused(read, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read("name\nZoë\n".encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_utf_16_or_32_that_is_cut_in_the_middle_of_a_character_is_refused(read, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read("Zoë and 李".encode(encoding)[:-1])


@pytest.mark.slow
@settings(max_examples=500, derandomize=True, database=None, deadline=None)
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_unicode_text_comes_back_however_unlike_a_language_it_is(text, encoding):
    assert decode_text(text.encode(encoding), source="file") == text


def test_a_windows_file_that_ends_in_its_only_accent_keeps_it(read):
    assert read("café".encode("cp1252")) == "café"


def test_an_empty_file_is_empty_text(read):
    assert read(b"") == ""


def test_a_binary_file_is_refused(read):
    with pytest.raises(InputError, match="is not a text file"):
        read(b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(1, 200)))


def test_a_file_over_the_limit_is_refused(read):
    assert read(b"1234", max_bytes=4) == "1234"
    with pytest.raises(InputError, match="over the limit"):
        read(b"12345", max_bytes=4)


@pytest.mark.parametrize("name", ["missing", "."])
def test_a_path_that_cannot_be_read_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"Cannot read {tmp_path}"):
        read_text(tmp_path / name)
