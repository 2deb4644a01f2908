"""A tournament on two Ray nodes."""

import json
import shlex

import pytest

from delve_tournament import run_tournament
from tests.support import DELVE, ROOT, Background, make_bot, read_rows, wait_for
from tests.tournament.machines import HEAD, ray_start, two_machines

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@pytest.fixture
def machines(tmp_path):
    with two_machines(tmp_path) as both:
        yield both


def test_a_run_spreads_over_two_nodes_and_survives_the_loss_of_one(machines, tmp_path, shared_ray):
    head, second = machines
    (work := tmp_path / "work").mkdir()
    second.run(f"mount -t tmpfs tmpfs '{work}'; {ray_start(2)} --address {HEAD} --num-cpus 2")
    run = 'echo "On $NODE, after $(wc -l < builds) build"; exec python bot.py'
    bot, out = make_bot(work / "bot", run=run, build="echo >> builds"), work / "run"
    words = [f"--bot=mine={bot}:fault=spend,seconds=0.001", "--bot=random", "--rounds=300", "--seed=4"]
    words += ["--move-time=1m", f"--out={out}", f"--ray-address={HEAD}", "--json"]
    log = out / "logs" / "mine.log"
    with Background("tournament", *words, env=head.environment, prefix=head.inside) as driver:
        wait_for(
            lambda: (
                driver.process.poll() is not None
                or (log.exists() and log.read_text().count("On second") == 4)
            )
        )
        second.close()
        output, messages = driver.process.communicate()
    assert driver.process.returncode == 0, messages
    assert "A worker was lost" in messages
    assert sorted(log.read_text().splitlines()) == [  # Each worker has a process for each rotation.
        *["On head, after 1 build"] * 2,
        *["On second, after 1 build"] * 4,
    ]
    assert json.loads(output)["faults"] == []
    alone = run_tournament(
        [f"mine={bot}", "random"], rounds=300, seed=4, move_time=60, out=tmp_path / "alone"
    )
    spread, together = ([row | {"program": ""} for row in read_rows(each)] for each in (out, alone.folder))
    assert spread == together  # The bot's options differ, and so its program does.


def test_a_node_with_other_sources_is_refused(machines, tmp_path):
    head, second = machines
    source, edited = ROOT / "server" / "delve_server" / "clock.py", tmp_path / "clock.py"
    edited.write_text(f"{source.read_text()}# Edited.\n")
    second.run(f"mount --bind '{edited}' '{source}'; {ray_start(2)} --address {HEAD} --num-cpus 1")
    command = shlex.join([*DELVE, "tournament", f"--ray-address={HEAD}", f"--out={tmp_path / 'run'}"])
    head.run(f"{command} 2> '{tmp_path}/said' || test $? = 1")
    assert "(10.9.0.2) runs Delve Arena" in (tmp_path / "said").read_text()
    assert not (tmp_path / "run").exists()
