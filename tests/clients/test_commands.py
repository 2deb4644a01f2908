"""The commands, as a user types them."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from benchmarks.selfplay import make_policy, play
from delve_clients.progress import TerminalProgress
from delve_clients.results_display import show_summary
from delve_games import Replay, load_game
from tests.support import AWKWARD_NAMES, DELVE, delve, make_bot, read_rows

ASCII_LOCALE = {"LANG": "C", "LC_ALL": "C"}
COMMANDS = [
    "",
    "tournament",
    "compare",
    "match",
    "replay",
    "rate",
    "report",
    "analyse",
    "train",
    "serve",
    "games",
    "bot run",
    "bot debug",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_loads_nothing_heavy(command):
    done = delve(*command.split(), "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert re.search(r"Examples?:\n\s+delve", done.stdout)
    loaded = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "ray", "grpc", "scipy"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("tournament --bot gredy", "Did you mean 'greedy'?"),
        ("tournament --players 7", "2 to 6"),
        ("tournament --option scroll=true", "Did you mean 'scrolls'?"),
        ("tournament --move-time soon", "like 200ms"),
        ("tournament --rounds many", "--rounds"),
        ("tournament missing.toml", "missing.toml"),
        ("tournament --resume", "--out DIR"),
        ("compare greedy", "two bots"),
        ("compare greedy random --elo0 5 --elo1 5", "elo1"),
        ("match --game fortun", "Did you mean 'fortune'?"),
        ("match --match 3", "--run DIR"),
        ("replay missing.json", "missing.json"),
        ("rate missing.csv", "missing.csv"),
        ("report .", "holds no run"),
    ],
)
def test_bad_input_is_explained_and_leaves_nothing_behind(tmp_path, command, words):
    done = delve(*command.split(), status=2, cwd=tmp_path)
    assert words in done.stderr
    assert (done.stdout, list(tmp_path.iterdir())) == ("", [])


@pytest.mark.slow
def test_games_are_listed_and_their_printed_components_load(tmp_path):
    games = {game["name"]: game for game in json.loads(delve("games", "--json").stdout)["games"]}
    assert games["fortune"]["seats"] == [2, 3, 4, 5, 6]
    assert "--option scrolls=false" in delve("games").stdout
    printed = delve("games", "components", "fortune").stdout
    (mine := tmp_path / "mine.toml").write_text(printed.replace('"Knight"', '"Dame"'), encoding="utf-8")
    words = ["--bot=random", "--bot=random", "--option=characters=Dame,Rogue", "--seed=1", "--move-time=1m"]
    assert "Dame" in delve("match", *words, "--components", mine).stdout


def test_a_saved_match_is_told_again_in_the_same_words_and_a_forged_one_is_caught(tmp_path):
    bot, file = make_bot(tmp_path / "mine", "first"), tmp_path / "match.json"
    story = delve(
        "match", "--bot", bot, "--bot=random", "--seed=7", "--move-time=1m", "--replay", file
    ).stdout
    saved = json.loads(file.read_text())
    assert story == delve("replay", file).stdout
    assert f"{saved['ranks'][1]}. random, {saved['points'][1]} point" in story
    assert json.loads(delve("replay", file, "--verify", "--json").stdout) == {"verified": True, "matches": 1}
    saved["points"][0] += 1
    file.write_text(json.dumps(saved))
    assert "match.json" in delve("replay", file, "--verify", status=1).stderr


@pytest.mark.slow
def test_a_comparison_with_an_earlier_commit_prints_one_json_object(tmp_path):
    bot = make_bot(tmp_path / "mine")
    git = ["git", "-C", bot, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Play by the seed"]):
        subprocess.run([*git, *words], capture_output=True, check=True)
    make_bot(tmp_path / "mine", run="python -m delve_bots greedy")
    words = ["./mine", "./mine@HEAD", "--elo1=100", "--seed=1", "--workers=1", "--move-time=1m", "--json"]
    done = delve("compare", *words, cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (result["verdict"], result["game"], result["matches"]) == ("H1", "fortune", 2 * result["rounds"])
    assert result["llr"] > result["bounds"][1]
    assert [line["bot"] for line in result["standings"]] == ["mine", "mine@HEAD"]
    assert set(result["standings"][0]) >= {"elo", "low", "high", "matches", "score", "faults"}
    assert len(read_rows(tmp_path / result["folder"])) == 2 * result["matches"]
    assert "LLR" in done.stderr


@pytest.mark.slow
def test_names_come_back_unchanged_in_an_ascii_locale(awkward_run):
    by_folder, by_csv = (
        json.loads(delve("rate", path, "--json", "--no-luck", env=ASCII_LOCALE).stdout)["standings"]
        for path in (awkward_run.folder, awkward_run.folder / "results.csv")
    )
    assert {line["bot"]: line["elo"] for line in by_csv} == pytest.approx(
        {line["bot"]: line["elo"] for line in by_folder}
    )
    assert {line["bot"] for line in by_csv} == set(AWKWARD_NAMES)
    output = delve("rate", awkward_run.folder, f"--anchor={AWKWARD_NAMES[0]}=2000", env=ASCII_LOCALE).stdout
    assert re.search(f"{AWKWARD_NAMES[0]} +2000 ", output)
    output = delve("rate", awkward_run.folder, env=ASCII_LOCALE | {"PYTHONUTF8": "0"}).stdout
    assert all(name in output for name in AWKWARD_NAMES)
    assert not any(row["player"].startswith("=") for row in read_rows(awkward_run.folder))


@pytest.mark.slow
def test_the_summary_counts_faults_and_gives_a_command_that_plays_one_again(awkward_run, capsys):
    show_summary(awkward_run)
    output, fault = capsys.readouterr().out, awkward_run.faults[0]
    assert f"{awkward_run.ratings[fault.bot].faults} illegal" in output
    assert f"Log: {fault.log}" in output
    words = shlex.split(re.search("Play it again: (.*)", output)[1])[1:]
    seats = json.loads(delve(*words, "--json").stdout)["seats"]
    assert [(seat["player"], seat["problem"]) for seat in seats if seat["fault"]] == [
        (fault.bot, fault.problem)
    ]


@pytest.mark.slow
def test_a_run_is_verified_and_exported_with_every_decision(awkward_run):
    assert f"Verified {awkward_run.matches} matches" in delve("replay", awkward_run.folder, "--verify").stdout
    lines = list(map(json.loads, delve("replay", awkward_run.folder, "--jsonl").stdout.splitlines()))
    decisions = [line for line in lines if line["type"] == "decision"]
    assert len(decisions) == awkward_run.decisions
    assert all(line["action"] in line["legal_actions"] and line["view"]["players"] for line in decisions)
    ranks = [rank for line in lines if line["type"] == "end" for rank in line["ranks"]]
    assert ranks == [int(row["rank"]) for row in read_rows(awkward_run.folder)]


@pytest.mark.slow
def test_a_reader_that_stops_early_gets_no_traceback(awkward_run):
    script = f"{shlex.join([*DELVE, 'replay', str(awkward_run.folder), '--jsonl'])} | head -n 1"
    done = subprocess.run(script, shell=True, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["type"] == "start"
    assert all(re.search(r"\d+/\d+ matches", line) for line in done.stderr.splitlines())


@pytest.mark.slow
def test_progress_is_a_live_bar_on_a_terminal_and_plain_lines_elsewhere(capsys):
    with TerminalProgress() as progress:
        progress.playing(50, 200, None)
    assert capsys.readouterr().err == f"{'█' * 6}{'░' * 18} 50/200 matches\n"
    code = """from delve_clients.progress import TerminalProgress
with TerminalProgress() as progress:
    progress.playing(50, 200, None)"""
    screen, terminal = os.openpty()
    subprocess.run(
        [sys.executable, "-c", code], stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True
    )
    shown = os.read(screen, 10_000).decode()
    os.close(screen), os.close(terminal)
    assert re.search("50/200 matches.*\x1b\\[2K", shown, re.DOTALL)  # It is wiped at the end.


@pytest.mark.slow
def test_an_analysis_finds_the_mistakes_of_the_random_bot(tmp_path):
    configuration, file = load_game("fortune").configure(), tmp_path / "match.json"
    match = play(configuration, [make_policy("expert", configuration), None], 3)[0]
    points = configuration.kernel.outcome(match.state)[1]
    file.write_text(Replay(configuration, 3, ("expert", "random"), match.actions, (), (1, 2), points).dumps())
    analysis = json.loads(delve("replay", file, "--analyse", "--json").stdout)
    assert (len(analysis["chances"]), analysis["chances"][-1]) == (len(match.actions) + 1, [1, 0])
    assert {mistake["seat"] for mistake in analysis["mistakes"]} == {1}
    worst = analysis["mistakes"][0]
    assert f"Decision {worst['decision']}: {worst['played']}" in delve("replay", file, "--analyse").stdout
