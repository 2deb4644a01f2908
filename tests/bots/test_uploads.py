"""Archives from strangers."""

import io
import stat
import warnings
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_bots.launch import Snapshot, uploads
from delve_bots.launch.requirements import System, install_command
from delve_bots.launch.uploads import read_upload
from delve_games import InputError


def archive(*extras, manifest='run = "sh go"', method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as made, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, content, mode in [*[("bot.toml", manifest, 0o644)] * bool(manifest), *extras]:
            (info := zipfile.ZipInfo(name)).external_attr = mode << 16
            made.writestr(info, content, method)
    return buffer.getvalue()


def test_a_sound_archive_unpacks_with_no_special_modes(tmp_path):
    snapshot, manifest = read_upload(
        archive(("sub/é go", "x", stat.S_IFREG | 0o6777), ("empty/", "", stat.S_IFDIR))
    )
    snapshot.unpack(tmp_path)
    assert (manifest.run, stat.S_IMODE((tmp_path / "sub" / "é go").stat().st_mode)) == ("sh go", 0o755)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (archive(("../out", "", 0)), "not a plain path"),
        (archive(("a/../../out", "", 0)), "not a plain path"),
        (archive(("/out", "", 0)), "not a plain path"),
        (archive(("..\\out", "", 0)), "not a plain path"),
        (archive(("link", "target", stat.S_IFLNK)), "is a link"),
        (archive(("disk", "", stat.S_IFBLK)), "is a device"),
        (archive(("pipe", "", stat.S_IFIFO)), "is a device"),
        (archive(("bot.toml", "", 0)), "twice"),
        (archive(("a", "", 0), ("a/b", "", 0)), "both a file and a folder"),
        (archive(("a/" * 40 + "b", "", 0)), "folders deep"),
        (archive(("n" * 300, "", 0)), "too long a name"),
        (archive(method=zipfile.ZIP_LZMA), "another method"),
        (archive(("go", "", 0), manifest=""), "needs a bot.toml"),
        (archive(manifest='rum = "x"'), "Did you mean 'run'"),
        (archive()[:-30], "not a whole zip"),
        (b"", "not a whole zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unsafe_archive_is_refused(data, words):
    with pytest.raises(InputError, match=words):
        read_upload(data)


def test_a_small_archive_that_unpacks_huge_is_refused_even_if_it_lies(monkeypatch):
    monkeypatch.setattr(uploads, "MAX_BYTES", 1 << 20)
    bomb = archive(("zeros", bytes(size := 2 << 20), 0))
    with pytest.raises(InputError, match="over the limit"):
        read_upload(bomb)
    with pytest.raises(InputError, match="checksum"):
        read_upload(bomb.replace(size.to_bytes(4, "little"), (10).to_bytes(4, "little")))


def test_too_many_files_are_refused():
    with pytest.raises(InputError, match="20,000 files"):
        read_upload(archive(*((str(number), "", 0) for number in range(uploads.MAX_FILES))))


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_archive_is_refused_or_unpacks_within_its_folder(tmp_path_factory, changes):
    data = bytearray(archive(("sub/go", "echo hello", 0o755)))
    for at, value in changes:
        data[at % len(data)] = value
    try:
        snapshot, _ = read_upload(bytes(data))
    except InputError:
        return
    snapshot.unpack((folder := tmp_path_factory.mktemp("damaged")) / "bot")
    assert [path.name for path in folder.iterdir()] == ["bot"]


def test_a_copy_leaves_out_what_a_build_makes_again(tmp_path):
    for file in ("node_modules/x.js", "target/CACHEDIR.TAG", "main.rs"):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text("x")

    def names(**commands):
        return zipfile.ZipFile(io.BytesIO(Snapshot.take(tmp_path, **commands).archive)).namelist()

    assert names(build="make") == ["main.rs"]
    assert len(names()) == 3


def test_requirements_are_fetched_for_the_leagues_system_and_not_where_the_arena_has_them(tmp_path):
    (tmp_path / "requirements.txt").write_text("numpy>=1\n")
    assert install_command(tmp_path, "python bot.py") is None
    assert install_command(tmp_path, "./bot", System.here()) is None
    elsewhere = install_command(tmp_path, "python bot.py", System("riscv64", "3.14"))
    assert {"--platform=manylinux_2_28_riscv64", "--python-version=3.14"} < set(elsewhere.split())
