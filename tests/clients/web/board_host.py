"""A page that holds just a board, and matches to show on it as the Lobby would tell them."""

import functools
import json
import random
from pathlib import Path

from google.protobuf.json_format import MessageToDict

import delve_clients.web
from delve_arena.v1 import arena_pb2 as pb
from delve_games import Playthrough, load_game
from delve_games.compiled.kernel import match_rng
from delve_games.results import rank_seats
from delve_hub.lobby.moments import Narrator
from delve_server import messages
from tests.support import AWKWARD_NAMES, released_set

PAGE = Path(delve_clients.web.__file__).parent / "page"
NAMES = [*AWKWARD_NAMES, "W" * 64, "Ann"]
PHONE, DESKTOP = {"width": 390, "height": 720}, {"width": 1280, "height": 800}

_STYLESHEETS = [line for line in (PAGE / "index.html").read_text().splitlines() if "stylesheet" in line]
_HOST = f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>A board</title>{"".join(_STYLESHEETS)}
<meta name="viewport" content="width=device-width, initial-scale=1">
<main><h1 class="visually-hidden">A board</h1><div class="match"><div class="board"></div></div></main>"""
_MOUNT = """async (text) => {
  const { configuration, names, seat, moments, turns } = JSON.parse(text);
  const [{ boardFor }] = await Promise.all([import("/boards.js"), import("/keys.js")]);
  const chosen = [];
  const choose = (action, followUp) => {
    chosen.push(action);
    window.followUp = followUp;
  };
  const mount = () => {
    window.board = boardFor(configuration);
    document.querySelector(".board").replaceChildren(board.element);
    scrollTo(0, 0);
  };
  const show = (at, changes) => {
    const [moment, turn] = [moments[at], turns[at]];
    const history = moments.slice(0, at + 1).flatMap(({ events }) => events);
    const [{ view, events }, over] = [moment, moment.mover === undefined];
    const scene = { view, moment, history, events, names, seat, turn, hints: null, mistake: null, over };
    board.show({ ...scene, choose, ...changes });
  };
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  Object.assign(window, { moments, turns, chosen, mount, show, painted });
  mount();
  await painted();
}"""


def plain(message):
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def played_actions(configuration, seed):
    """A whole match's actions. Most are sensible, and a fifth random for variety."""
    match, rng, policy_rng = Playthrough(configuration, seed), random.Random(seed), match_rng(seed + 1)
    while not match.over:
        sensible = configuration.kernel.playout_action(match.state, policy_rng)
        match.apply(rng.choice(match.legal_actions()) if rng.random() < 0.2 else sensible)
    return list(match.actions)


def _turn(configuration, match):
    legal = match.legal_actions()
    turn = pb.Turn(
        decision=len(match.actions),
        legal_actions=legal,
        details=[messages.packed(configuration.details(match.state, action)) for action in legal],
        view=messages.packed(match.view(match.mover)),
        prompt=messages.prompt(configuration.prompt(match.state, NAMES[: configuration.seats])),
    )
    return plain(turn)


def turn_after(configuration, seed, actions):
    match = Playthrough(configuration, seed)
    for action in actions:
        match.apply(action)
    return _turn(configuration, match)


class ToldMatch:
    """A match's moments as one viewer is sent them, and that viewer's turn at each, as JSON."""

    def __init__(self, configuration, seed, actions, seat, departures=()):
        self.configuration, self.seat, self.names = configuration, seat, NAMES[: configuration.seats]
        self.actions = actions
        match, turns = Playthrough(configuration, seed), []
        for action in actions:
            turns.append(_turn(configuration, match) if match.mover == seat else None)
            match.apply(action)
        ended = self._result(match, departures)
        told = Narrator(configuration, seed, self.names, seat).follow(actions, departures, ended)
        self.moments = [plain(moment) for moment in told]
        self.turns = [[*turns, None][moment["decisions"]] for moment in self.moments]

    def _result(self, match, departures):
        payoffs, points = self.configuration.kernel.outcome(match.state)
        has_left = [any(left.seat == seat for left in departures) for seat in range(len(self.names))]
        ended = pb.Match(over=True, seats=[pb.Seat(name=name) for name in self.names])
        messages.put_results(ended, self.configuration, rank_seats(payoffs, has_left).tolist(), points)
        messages.put_verdict(ended, self.configuration, match.state, departures)
        return ended


@functools.cache
def seeded_match(game, seats, seat, seed, **options):
    rules = load_game(game)
    configuration = rules.configure(seats, options, rules.read_components(released_set(game)))
    return ToldMatch(configuration, seed, played_actions(configuration, seed), seat)


class MountedBoard:
    """A board on a page of its own, with a match to show on it."""

    def __init__(self, page, match):
        self.page, self.moments, self.turns = page, match.moments, match.turns
        configuration = plain(messages.configuration(match.configuration))
        self.components = configuration["components"]
        told = {key: getattr(match, key) for key in ("names", "seat", "moments", "turns")}
        page.evaluate(_MOUNT, json.dumps(told | {"configuration": configuration}))

    def show(self, at):
        """Steps up to a moment."""
        self.page.evaluate("(at) => { show(Math.max(at - 1, 0)); show(at); return painted() }", at)
        self.at = at

    def show_moment(self, condition):
        """Shows the first moment that meets a condition, and returns it."""
        self.show(next(at for at, moment in enumerate(self.moments) if condition(moment)))
        return self.moments[self.at]

    def show_turn(self, condition):
        """Shows the viewer's first turn that meets a condition, and returns it."""
        self.show(next(at for at, turn in enumerate(self.turns) if turn and condition(turn)))
        return self.turns[self.at]

    def deliberately(self):
        """Keeps the next press from counting as a repeat of the last."""
        self.page.keyboard.press("Shift")

    def chosen(self):
        return self.page.evaluate("chosen.splice(0)")


def _serve(route):
    name = route.request.url.removeprefix("http://localhost/")
    policy = {"content-security-policy": "default-src 'self'; require-trusted-types-for 'script'"}
    if name:
        route.fulfill(path=PAGE / name)
    else:
        route.fulfill(body=_HOST, content_type="text/html", headers=policy)


def open_host(browser):
    """Opens the page. Its requests are answered from the page's files, so it needs no server."""
    page = browser.new_page(has_touch=True)
    page.route("**/*", _serve)
    page.goto("http://localhost/")
    return page
