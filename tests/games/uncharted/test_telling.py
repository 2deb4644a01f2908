"""The story, the typed events and the drawings."""

import io
import itertools
import random
from xml.etree import ElementTree

import pytest
from rich.console import Console

from delve_arena.v1 import uncharted_pb2 as pb
from delve_clients.drawing.uncharted import draw, dungeon_svg, dungeon_text
from delve_games import Playthrough
from delve_games.compiled.kernel import match_rng
from delve_games.uncharted import records
from delve_games.uncharted.records import Happened
from tests.games.uncharted.scene import (
    NAMES,
    NOT_ON_THE_MAP,
    OWN,
    RELEASED,
    UNCHARTED,
    Scene,
    configure,
    zone,
)

TWINS = {
    records.Phase: pb.UnchartedPhase,
    records.Goal: pb.UnchartedGoal,
    records.Ending: pb.UnchartedEnding,
    records.Effect: pb.UnchartedEffect,
    records.Command: pb.UnchartedCommandCard.Kind,
    records.LockKind: pb.UnchartedLockKind,
    records.Terrain: pb.UnchartedTerrain,
    records.Blow: pb.UnchartedEvent.Blow,
    records.Question: pb.UnchartedEvent.Question,
    records.Happened: pb.UnchartedEvent.Kind,
}
LONG = "\n".join(["#GG#", *["#M.#"] * 2, *["#..#"] * 8, "#RR#"])
SIDEWAYS = [zone("####\n#M.G\n#M.G\n#RR#", "a", east=[1, 2, 3, 4, 5, 6]) | {"name": "Turn"}] + [
    zone(LONG, group) for group in "abcdefgh"
]


def rendered(view, configuration, names=NAMES):
    console = Console(file=io.StringIO(), width=200, color_system=None)
    console.print(draw(view, configuration, names))
    return console.file.getvalue()


@pytest.mark.parametrize("ours", TWINS)
def test_the_enums_have_the_numbers_of_the_contract(ours):
    assert len(TWINS[ours].keys()) == max(ours) + 1
    assert all(TWINS[ours].Name(member).endswith(member.name) for member in ours if member)


def test_a_turn_is_told_with_its_path_and_its_dice():
    after = Scene("B> . . s< / . . . .", active="B")
    after = after.lucky((2, 0), "fight minion a", hits=2)
    (attack,), (move,) = after.events_of(Happened.ATTACK), after.events_of(Happened.MOVE)
    thrown, parried = (" ".join(map(str, roll)) for roll in (attack.attack_roll, attack.defence_roll))
    assert after.story()[:3] == [
        "Moves 2 squares.",
        f"Fights skeleton warrior a: {thrown} against {parried}, armour 2: 2 hits.",
        "Skeleton warrior a falls to bones.",
    ]
    assert [after.point(square) for square in move.path] == [(1, 0), (2, 0)]


@pytest.mark.slow
def test_every_kind_of_event_happens_and_has_words():
    kinds = set()
    for seats, options in ((1, {}), (2, {"choose_facing": True, "zones": 6})):
        configuration = configure(seats, options)
        for seed in range(25):
            match, policy_rng = Playthrough(configuration, seed), match_rng(seed)
            events = list(match.opening_events)
            while not match.over:
                events += match.apply(configuration.kernel.playout_action(match.state, policy_rng))
            for event in {int(event.kind): event for event in events}.values():
                assert not NOT_ON_THE_MAP.search(UNCHARTED.tell(configuration, event, NAMES).text)
                kinds.add(event.kind)
    assert kinds == set(Happened)


def test_no_figure_moves_between_a_heading_and_the_next_decision_so_a_map_there_is_true():
    for seats, seed in itertools.product((1, 2), range(5)):
        configuration = configure(seats)
        match, policy_rng = Playthrough(configuration, seed), match_rng(seed)
        while not match.over:
            events = match.apply(configuration.kernel.playout_action(match.state, policy_rng))
            headings = [UNCHARTED.tell(configuration, event, NAMES).heading for event in events]
            later = events[headings.index(True) :] if any(headings) else []
            assert Happened.MOVE not in [event.kind for event in later]


def test_the_map_shows_figures_with_their_facing_and_wounds():
    scene = Scene("B>3 ? % $ / . . Kv1 z< / . . . =", seats=2, goal="kill_boss")
    lines = rendered(scene.view(), scene.configuration).splitlines()
    assert [line.rstrip() for line in lines[1:5]] == [
        " -5 ███++++++█████████",
        " -4 ███B→3 ?  %  $ ███",
        " -3 ███ ·  · X↓1 b←███",
        " -2 ███ ·  ·  · ▒▒▒███",
    ]
    legend = {"B Barbarian: 3 wounds, injured", "X Barrow Knight: 1 wound   b zombie", "Goal: kill a boss"}
    assert legend <= set(lines)
    assert "Goal" not in rendered(scene.view(1), scene.configuration)


def test_names_stay_text():
    scene = Scene("B> D> / . .", seats=3)
    assert "Dwarf ([red]Bo[/])" in rendered(scene.view(), scene.configuration, ["Ada", "[red]Bo[/]", "Cy"])


def test_a_map_too_wide_for_80_columns_keeps_the_party_in_view():
    configuration = configure(2, {"zones": 8, "cards_per_zone": 4}, zones=SIDEWAYS, events=_reach())
    widest = 0
    for seed in range(16):
        match, policy_rng = Playthrough(configuration, seed), match_rng(seed)
        while not match.over:
            is_idle = match.mover == 1 and 0 in match.legal_actions()
            match.apply(0 if is_idle else configuration.kernel.playout_action(match.state, policy_rng))
        view = match.view()
        if (width := max(laid.corner.x + laid.width for laid in view.zones)) > max(widest, 40):
            widest, picture = width, rendered(view, configuration).split("+ door")[0]
            assert max(map(len, picture.splitlines())) <= 80
            assert "B" in picture
    assert widest > 50


def _reach():
    return [card | {"goal": "reach"} for card in RELEASED["events"]]


@pytest.mark.slow
@pytest.mark.parametrize("zones", [1, 4, 8])
def test_a_dungeon_to_print_is_the_same_for_a_seed_and_fits_80_columns(zones):
    configuration = configure(2, {"zones": zones}, **OWN)
    for seed in random.Random(0).sample(range(10**6), 8):
        text = dungeon_text(configuration, seed)
        assert text == dungeon_text(configuration, seed) != dungeon_text(configuration, seed + 1)
        assert max(map(len, text.splitlines())) <= 80
        assert (text.count("\nZone "), "a boss" in text.split("Bestiary")[1]) == (zones, True)


def test_the_svg_is_well_formed_and_says_what_the_text_does():
    minions = [minion | {"name": f"<{minion['name']}> & co"} for minion in RELEASED["minions"]]
    configuration = configure(minions=minions)
    words = " ".join(ElementTree.fromstring(dungeon_svg(configuration, 7)).itertext()).split()
    key = dungeon_text(configuration, 7).split("\nZone 1")[1].split()
    assert "&" in key
    assert words[-len(key) + 1 :] == key[1:]
