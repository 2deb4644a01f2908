"""A league on two Ray nodes. One has no sandbox at first, and the other is lost."""

import json
import shlex

import pytest

from delve_hub.league import League, authors, logs, versions
from delve_hub.league.status import status_of
from tests.hub.league.builders import archive, author, ratings_by_author, with_rules
from tests.support import DELVE, make_bot, needs_sandbox, serving, wait_for
from tests.tournament.machines import HEAD, NOT_ROOT, ray_start, two_machines

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


def nodes_of(league):
    """Returns the head and the second node, as `delve league status` has them. One that is gone is None."""
    nodes = status_of(league).nodes
    return [next((node for node in nodes if f"(10.9.0.{n})" in node.host), None) for n in (1, 2)]


def hosts_of(league, name):
    """Returns the nodes on which an author's bot has been started."""
    return set(logs.log_of(league, versions.of_bot(league, name, "bot")[0].id).split())


def test_only_nodes_with_a_sandbox_play_and_the_loss_of_one_blames_no_bot(tmp_path):
    needs_sandbox()
    # Each node has a `local` folder of its own. A sandbox cannot start there until that holds the tool.
    (local := tmp_path / "local").mkdir()
    add_tool = f"mkdir '{local}/tool'; echo $NODE > '{local}/tool/node'"
    league = with_rules(
        League.create(tmp_path / "league", games=["fortune"]), move_time="60s", start_time="120s"
    )
    rules, log, run = league.folder / "league.toml", tmp_path / "log", f"cat {local}/tool/node; python bot.py"
    rules.write_text(rules.read_text().partition("[sandbox]")[0] + f'[sandbox]\ntools = ["{local}/tool"]\n')
    with two_machines(tmp_path) as (head, second), log.open("w") as output:
        second.run(f"mount -t tmpfs tmpfs '{league.folder}'; mount -t tmpfs tmpfs '{local}'; {add_tool}")
        flags = f"--league={league.folder}", f"--ray-address={HEAD}", "--no-web", "--thinkers=1"
        on_head = {"env": head.environment, "prefix": [*head.inside, *NOT_ROOT]}
        with serving(*flags, stdout=output, **on_head) as (target, _):
            wait_for(lambda: "It has no sandbox" in str(nodes_of(league)[0]))
            assert "No worker is ready, so trials and matches are waiting." in status_of(league).warnings
            bot, token = make_bot(tmp_path / "bot", run=run), authors.issue_token(league, "ada").token
            submit = ["bot", "submit", bot, "--no-wait", f"--server={target}", f"--token={token}"]
            head.run(shlex.join([*DELVE, *submit]))

            second.run(f"{ray_start(2)} --address {HEAD} --num-cpus 1")
            wait_for(lambda: status_of(league).HasField("last_match"))
            assert [node.workers for node in nodes_of(league)] == [0, 1]
            assert hosts_of(league, "ada") == {"second"}
            assert "_failed" not in log.read_text()

            second.close()  # Its worker always has a job, since the ladder is played without pause.
            wait_for(lambda: "matches_failed" in log.read_text(), 300)
            versions.submit(league, author(league, "bob"), "bot", archive(run=run))
            head.run(add_tool)
            wait_for(lambda: nodes_of(league)[1] is None, 300)
            wait_for(lambda: not (status := status_of(league)).awaiting_trial and not status.awaiting_rating)
            assert (nodes_of(league)[0].workers, hosts_of(league, "bob")) == (1, {"head"})

            # The server's worker holds the cluster's only CPU, and has to make way for the marks.
            marks = ["league", "marks", str(league.folder), "--matches=2", f"--ray-address={HEAD}"]
            head.run(shlex.join([*NOT_ROOT, *DELVE, *marks]))
            assert league.db.value("SELECT count(*) FROM mark_matches") == 4
    assert ratings_by_author(league)["bob"].matches
    assert league.db.value("SELECT sum(faults) FROM records") == 0
    events = [json.loads(line) for line in log.read_text().splitlines()]
    assert any("(10.9.0.2) has left the cluster" in event.get("text", "") for event in events)
    assert "league_paused" not in {event["event"] for event in events}
