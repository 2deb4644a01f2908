"""Each target damages a good input, reads it as the product does, and then uses whatever it is given."""

import functools
import io
import json
import zipfile

from delve_bots.learned.weights import Weights, shipped
from delve_games import Playthrough, Replay, load_game
from delve_games.compiled.kernel import match_rng
from delve_games.described import read_positions
from delve_games.playback import Playback, verify
from delve_hub.league.roster import read_roster
from delve_runner.packaging.uploads import read_upload
from delve_tournament import rate
from tests.fuzz.mutations import in_bytes, in_message, in_numbers, in_tree
from tests.support import ROOT

REPLAYS = sorted(ROOT.glob("tests/games/*/replays/*.json"))
SHEETS = (
    "match,seat,player,rank,points,fault\n1,0,a,1,9,\n1,1,b,2,3,\n2,0,b,1,5,\n2,1,c,2,4,crash\n3,0,c,1,2,\n3,1,a,1,2,\n",
    'Spring cup\r\n\r\nplayer1;player2;result\r\na;"b;c";1\r\na;Zoë;0,5\r\nZoë;"b;c";0-1\r\n',
)
MANIFEST = b'name = "bot"\nrun = "python bot.py"\ngames = ["fortune"]\nformat = 1\n'
NAMES = [f"Seat {seat}" for seat in range(8)]


def damaged(data, dice, ways=(in_bytes, in_numbers)):
    for _ in range(dice.randint(1, 3)):
        data = dice.choice(ways)(data, dice)
    return data


def saved(folder, name, data):
    (folder / name).write_bytes(data)
    return folder / name


def results(dice, folder):
    sheet = dice.choice(SHEETS).encode(dice.choice(["utf-8", "utf-16", "cp1252"]))
    json.dumps(rate(saved(folder, "results.csv", damaged(sheet, dice))).to_json(), allow_nan=False)


def rosters(dice, folder):
    read_roster(saved(folder, "roster.csv", damaged("Name;Email\nZoë;z@x.org\nAl 2;\n".encode(), dice)))


def replays(dice, folder):
    data = dice.choice(REPLAYS).read_bytes()
    if dice.random() < 0.7:
        data = json.dumps(in_tree(json.loads(data), dice)).encode()
    else:
        data = damaged(data, dice)
    replay = Replay.read(saved(folder, "replay.json", data))
    playback = Playback(replay.configuration, replay.seed, replay.players)
    for happening in playback.follow(replay.actions[:100], replay.departures):
        playback.tell(happening)
    verify(replay)


def components(dice, folder):
    table = _played(dice.choice(REPLAYS))[0]
    game = table.game
    if dice.random() < 0.6:
        parts = damaged(table.to_json()["components"], dice, [in_tree])
    else:
        parts = game.read_components(
            saved(folder, "set.toml", damaged(game.components_file.read_bytes(), dice))
        )
    configuration = game.configure(table.seats, table.to_json()["options"], parts)
    game.components_message(configuration).SerializeToString()
    _play_on(configuration, Playthrough(configuration, dice.getrandbits(32)).state, dice, 300)


def uploads(dice, folder):
    files = {b"bot.toml": MANIFEST, b"bot.py": b"print(1)\n" * 20, b"data/1/weights": bytes(5000)}
    is_whole = dice.random() < 0.5
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            name, data = (damaged(x, dice) if is_whole and dice.random() < 0.3 else x for x in (name, data))
            info = zipfile.ZipInfo("x")
            info.filename, info.compress_type = name[:2000].decode("latin-1"), zipfile.ZIP_DEFLATED
            archive.writestr(info, data)
    snapshot, _ = read_upload(buffer.getvalue() if is_whole else damaged(buffer.getvalue(), dice, [in_bytes]))
    snapshot.unpack(folder / "bot")
    assert [path.name for path in folder.iterdir()] == ["bot"]


def weights(dice, folder):
    data = shipped("fortune").dumps()
    size = 8 + int.from_bytes(data[:8], "little")
    Weights.loads(damaged(data[:size], dice) + data[size:], source="It").check_fit(load_game("fortune"))


def observations(dice, folder):
    configuration, states = _played(dice.choice(REPLAYS))
    game, seat = configuration.game, dice.randrange(configuration.seats)
    view = configuration.view(dice.choice(states), seat)
    for _ in range(dice.randint(1, 3)):
        in_message(view, dice)
    if dice.random() < 0.5:
        (observation,) = read_positions(configuration, view)
        seat = configuration.kernel.mover(observation)
    else:
        observation = game.read_view(configuration, view, seat)
    _play_on(configuration, configuration.kernel.sample(observation, seat, match_rng(1)), dice, 30)


@functools.cache
def _played(path):
    replay = Replay.read(path)
    match, states = Playthrough(replay.configuration, replay.seed), []
    for action in replay.actions:
        states.append(match.state.copy())
        match.apply(action)
    return replay.configuration, states


def _play_on(configuration, state, dice, steps):
    """Calls every compiled function of the game."""
    kernel, rng = configuration.kernel, match_rng(dice.getrandbits(32))
    for step in range(steps):
        if (mover := kernel.mover(state)) < 0:
            kernel.outcome(state)
            return
        legal = kernel.legal_actions(state)
        action = dice.choice(legal) if dice.random() < 0.5 else kernel.playout_action(state, rng)
        if step % 10 == 0:
            assert all(-1e-9 <= payoff <= 1 + 1e-9 for payoff in kernel.estimate(state))
            kernel.features(kernel.observe(state, mover), mover)
            configuration.view(state, mover)
            configuration.details(state, action)
        for event in kernel.apply(state, action, rng)[: 3 * (step % 10 == 0)]:
            configuration.game.tell(configuration, event, NAMES)


TARGETS = {
    target.__name__: target
    for target in (results, rosters, replays, components, uploads, weights, observations)
}
