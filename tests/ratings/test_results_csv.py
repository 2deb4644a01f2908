"""Results files, as this library, spreadsheets and people write them."""

import csv
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games.errors import DelveError, InputError
from delve_tournament.ratings import MAX_PLAYERS, read_results_csv, spreadsheet, write_results_csv

LONG = "match,seat,player,rank\n1,0,Zoë,1\n1,1,Bob,2\n2,0,Bob,1\n2,1,Zoë,1\n3,0,Al Li,2\n3,1,Bob,1\n"
TWO_PLAYER = "player1,player2,result\nZoë,Bob,1\nBob,Zoë,0.5\nAl Li,Bob,0\n"
MATCHES = [[("Zoë", 1), ("Bob", 2)], [("Bob", 1), ("Zoë", 1)], [("Al Li", 2), ("Bob", 1)]]
NAMES = [
    "Zoë",
    "勇者",
    "a,b",
    "a;b",
    'say "hi"',
    "<b>[red]x",
    "=1+1",
    "+x",
    "-x",
    "@x",
    "'=x",
    "'tis",
    "#1",
    "*",
]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "results.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_results_csv(path)

    return read


def matches(results):
    rows = [
        (results.players[player], rank) for player, rank in zip(results.player, results.rank, strict=True)
    ]
    return [
        rows[start : start + size] for start, size in zip(results.starts[:-1], results.sizes, strict=True)
    ]


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAVED_AS = {
    "clean": lambda text: text,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: text.replace("0.5", '"0,5"').replace(",1\n", ',"1,0"\n'),
    "tabs": lambda text: text.replace(",", "\t"),
    "a BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "other letter case": lambda text: text.replace("player", "PLAYER ").replace("rank", "Rank"),
    "stray spaces": each_line(lambda line: " " + line.replace(",", "\u00a0, ") + " "),
    "spaces round quotes": each_line(lambda line: '"' + line.replace(",", '" , "') + '"'),
    "blank rows": each_line(lambda line: f"\n{line}\n,,\n  "),
    "a title": lambda text: f'sep=,\nSpring "cup; rank, result\n\n{text}',
    "comments": each_line(lambda line: f"# note\n{line}"),
    "extra columns": each_line(lambda line: f",x,{line},note,"),
    "trailing commas": lambda text: text.replace("1\n", "1,,\n"),
    "no last line end": lambda text: text.rstrip(),
    "the header again": lambda text: text + text.splitlines()[0] + "\n",
    "columns reversed": each_line(lambda line: ",".join(line.split(",")[::-1])),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("text", [LONG, TWO_PLAYER], ids=["long", "two-player"])
def test_a_spreadsheets_file_reads_as_the_clean_one(read, text, saved_as):
    results = read(SAVED_AS[saved_as](text))
    assert (matches(results), results.skipped, results.seated) == (MATCHES, 0, True)


@pytest.mark.parametrize("draw", ["1/2-1/2", "½–½", "0.5 - 0.5", ".5"])
def test_results_may_be_spelt_as_in_chess(read, draw):
    assert matches(read(f"player1,player2,result\nZoë,Bob,1-0\nBob,Zoë,{draw}\nAl Li,Bob,0-1")) == MATCHES


def test_rows_may_come_in_any_order(read):
    header, *rows = LONG.splitlines()
    assert sorted(matches(read("\n".join([header, *sorted(rows, key=lambda row: row[4:])])))) == sorted(
        MATCHES
    )


def test_without_a_seat_column_only_rows_out_of_finishing_order_show_seats(read):
    assert not read("match,player,rank\n1,a,1\n1,b,2\n2,b,1\n2,a,2\n").seated
    assert read("match,player,rank\n1,a,1\n1,b,2\n2,a,2\n2,b,1\n").seated


def test_averaged_ranks_keep_their_order(read):
    assert read("match;player;rank\n1;a;1,5\n1;b;1,5\n1;c;1\n1;d;4\n").rank.tolist() == [2, 2, 1, 3]


@pytest.mark.parametrize(
    "text",
    [
        TWO_PLAYER + "Zoë,Cy,*\n",
        TWO_PLAYER + "Zoë,Cy,\n",
        TWO_PLAYER.replace("Bob,Zoë", "Zoë,Cy\nBob,Zoë"),
        LONG + "4,0,Zoë,1\n4,1,Cy,*\n",
        LONG + "4,0,Zoë,\n4,1,Cy,\n",
    ],
)
def test_an_unfinished_game_is_skipped_and_never_a_draw(read, text):
    results = read(text)
    assert (matches(results), results.skipped) == (MATCHES, 1)
    assert "Cy" not in results.players


@pytest.mark.parametrize(
    ("whole", "last"),
    [
        ("player1,player2,result\na,b,1-0\nb,a,0-1\n", '"c, d",a,1/2-1/2'),
        (
            "match,seat,player,rank,points,fault\n11,0,a,1,9,\n11,1,b,2,5,\n11,2,c,3,1,\n",
            '12,0,b,1,9,\n12,1,a,2,5,\n12,2,"c, d",3,10,',
        ),
    ],
    ids=["two-player", "long"],
)
def test_a_last_row_cut_anywhere_skips_its_match_alone(read, whole, last):
    for length in range(1, len(last)):
        if last[:length].rstrip().endswith(("2,5,", ",1/2")):
            continue  # these cuts leave a smaller match or a draw, which nothing can tell from a whole one
        results = read(whole + last[:length])
        assert (matches(results), results.skipped) == (matches(read(whole)), 1), last[:length]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + TWO_PLAYER + "\na,b,2\n", "line 8: '2' is not a result"),
        (TWO_PLAYER + "a,b,won", "line 5: 'won' is not a result"),
        (TWO_PLAYER + "a,b,0,5\n", "line 5: 4 values under a header of 3"),
        (TWO_PLAYER + "a,,1\n", "line 5: a player's name is empty"),
        (TWO_PLAYER + "a,\x1b[2Jb,1\n", "line 5: .* control character"),
        (TWO_PLAYER.replace("Bob,Zoë", '"Bob,Zoë'), "line 3: a quote opens here"),
        ('player1,player2,result,note\na,b,1,"two\nlines"\na,b,x,\n', "line 4: 'x' is not a result"),
        ('player1,player2,result,note\na,b,1,"open\nb,a,1,\n', "line 2: a quote opens here"),
        (LONG.replace("2,0,Bob,1", "2,0,Bob,nan"), "line 4: 'nan' is not a rank"),
        (LONG.replace("2,0,Bob,1", "2,0,Bob,1e999"), "line 4: '1e999' is not a rank"),
        (LONG.replace("2,0,Bob", "2,left,Bob"), "line 4: 'left' is not a seat"),
        (LONG.replace("2,1,Zoë", ",1,Zoë"), "line 5: the match is empty"),
        (LONG.replace("2,1,Zoë", "22,1,Zoë"), "line 4: match '2' needs from 2 to"),
        (LONG + "1,0,Cy,1\n", "line 8: match '1' already has seat 0"),
        ("match,player,rank\n1,a,1\n1,b,2\n1,a,1\n", "line 4: match '1' already has 'a'"),
        ("match,player,rank,Rank\n", "line 1: two columns are called 'rank'"),
        ("match,plyer,rank\n1,a,1\n", "Is 'plyer' meant to be 'player'"),
        ("", "needs a header"),
        (b"PK\x03\x04\x00\x00\xff", "not a text file"),
    ],
)
def test_a_bad_row_is_named_by_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_limits_are_stated(read, tmp_path):
    with pytest.raises(InputError, match=f"line {MAX_PLAYERS + 1}: .* limit of 2,000"):
        read("player1,player2,result\n" + "".join(f"host,{guest},1\n" for guest in range(MAX_PLAYERS)))
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(spreadsheet.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 256 MB"):
        read_results_csv(tmp_path / "large.csv")


def test_a_file_of_several_blocks_loses_no_row(read):
    assert read("player1,player2,result\n" + f"{'a' * 60},{'b' * 60},1\n" * 20_000).matches == 20_000


def test_the_written_file_is_the_documented_one(tmp_path):
    path = tmp_path / "results.csv"
    write_results_csv(path, iter([(0, 0, "a", 1, 12, None), (0, 1, "b", 2, 0, "timeout")]))
    assert path.read_bytes() == b"match,seat,player,rank,points,fault\n0,0,a,1,12,\n0,1,b,2,0,timeout\n"
    assert read_results_csv(path).faults.tolist() == [False, True]


def test_names_stay_text_and_come_back_unchanged_in_an_ascii_locale(tmp_path):
    path = tmp_path / "results.csv"
    code = f"""if True:
        import sys
        from delve_tournament.ratings import read_results_csv, write_results_csv
        write_results_csv(sys.argv[1], ((0, seat, name, 1, 0, "") for seat, name in enumerate({NAMES!a})))
        print(ascii(list(read_results_csv(sys.argv[1]).players)))"""
    locale = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output([sys.executable, "-c", code, path], env=os.environ | locale, text=True)
    assert printed.strip() == ascii(NAMES)
    with path.open(encoding="utf-8", newline="") as file:
        assert not any(row["player"].startswith(("=", "+", "-", "@")) for row in csv.DictReader(file))


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.text(st.sampled_from("'=+-@\",;#\t\n\ufeff a") | st.characters(), max_size=6))
def test_any_name_comes_back_unchanged_or_is_refused(tmp_path_factory, name):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    try:
        write_results_csv(path, [(0, 0, name, 1, 0, ""), (0, 1, "the other", 2, 0, "")])
    except InputError:
        assert not name or not name.isprintable() or name != name.strip()
    else:
        assert read_results_csv(path).players == (name, "the other")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("old")

    def rows():
        yield 0, 0, "a", 1, 0, ""
        raise OSError(28, "No space left on device")

    with pytest.raises(DelveError, match="No space left"):
        write_results_csv(path, rows())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
