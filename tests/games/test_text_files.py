import pytest

from delve_games import InputError
from delve_games.text_files import read_text


@pytest.fixture
def read(tmp_path):
    def read(data, **limits):
        (tmp_path / "file").write_bytes(data)
        return read_text(tmp_path / "file", **limits)

    return read


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_usual_encoding_and_line_end_gives_the_same_text(read, encoding, line_end):
    assert read(f"Zoë{line_end}5 €{line_end}".encode(encoding)) == "Zoë\n5 €\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_file_cut_in_the_middle_of_a_character_loses_that_character_alone(read, encoding):
    assert read("Zoë and 李".encode(encoding)[:-1]) == "Zoë and "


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
