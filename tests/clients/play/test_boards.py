"""The boards and the lists of choices, in all the positions of many games."""

import functools
import io
import itertools

import pytest
from google.protobuf.any_pb2 import Any
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from delve_arena.v1 import arena_pb2, lobby_pb2
from delve_clients.drawing import board_for
from delve_clients.drawing.board import BETTER, PLAYED, Board, Mark
from delve_clients.play import keyboard
from delve_clients.play.decision import Decision
from delve_clients.play.frames import Frames, Prompt
from delve_clients.play.front_end import Item
from delve_clients.play.invitation import code_in
from delve_clients.play.picking import ChoicePicker, Picker, next_square
from delve_clients.play.table_draft import TableOptions, draft_table
from delve_clients.play.transcript import Transcript
from delve_games import InputError, Playthrough, load_game
from delve_games.compiled.kernel import match_rng
from delve_server import messages
from tests.support import released_set

NAMES = ["龍" * 64, "[bold]Bo", "C" * 64, "Di", "Ed", "Flo"]
CONFIGURATIONS = [
    ("fortune", 2, {"scrolls": True}),
    ("fortune", 3, {}),
    ("fortune", 6, {}),
    ("uncharted", 1, {"zones": 6, "hero_levels": 6}),
    ("uncharted", 3, {"choose_facing": True}),
]


def packed(message):
    (box := Any()).Pack(message)
    return box


def decisions(game, seats, options, seed=1, kind=None):
    """Yields each decision of a match, as its mover is told of it."""
    configuration = load_game(game).configure(seats, options)
    match, rng, names = Playthrough(configuration, seed), match_rng(seed), NAMES[:seats]
    transcripts = [Transcript((kind or board_for)(configuration, names, seat)) for seat in range(seats)]
    events = match.opening_events
    while not match.over:
        for event, (seat, transcript) in itertools.product(events, enumerate(transcripts)):
            if int(event.audience) >> seat & 1:
                line = configuration.game.tell(configuration, event, names)
                transcript.add_event(messages.happening(configuration, event, line))
        transcript, legal = transcripts[match.mover], match.legal_actions()
        transcript.end_moment(lobby_pb2.Moment(view=packed(match.view(match.mover))))
        turn = arena_pb2.Turn(
            legal_actions=legal,
            details=[packed(configuration.details(match.state, action)) for action in legal],
            prompt=messages.prompt(configuration.prompt(match.state, names)),
        )
        yield transcript, Decision(transcript, turn), legal
        events = match.apply(configuration.kernel.playout_action(match.state, rng))


def screen(transcript, decision, **scene):
    scene = transcript.scene._replace(**{"squares": decision.squares, "focus": decision.listed[0], **scene})
    items = [Item(choice.text, choice.note, warning=choice.risk) for choice in decision.listed]
    frames = Frames(Console(file=io.StringIO(), width=80, height=24))
    return frames.match(transcript, scene, Prompt(decision.question, items, keys=[("q", "quit")]))


def text_of(rows):
    return "\n".join("".join(segment.text for segment in row) for row in rows)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "seats", "options"), CONFIGURATIONS)
def test_every_action_is_offered_on_a_screen_of_80_by_24(game, seats, options):
    for number, (transcript, decision, legal) in enumerate(decisions(game, seats, options)):
        assert sorted({choice.action for choice in decision.listed + decision.squares}) == sorted(legal)
        assert " ".join(transcript.board.sentences(transcript.view, in_full=bool(number % 2))).endswith(".")
        if number % 9 == 0:
            rows = screen(transcript, decision)
            assert [sum(segment.cell_length for segment in row) for row in rows] == [80] * 24
            assert "► 1 " in "".join(segment.text for row in rows for segment in row).replace("►  1", "► 1")


def test_a_risky_square_is_marked_on_the_map_and_its_risk_is_read_before_it_is_taken():
    transcript, decision = next(
        (transcript, decision)
        for transcript, decision, _ in decisions("uncharted", 2, {})
        if any(choice.risk for choice in decision.squares[1:])
    )
    risky = next(choice for choice in decision.squares if choice.risk)
    assert "! risky" in text_of(screen(transcript, decision))
    decision.listed = [risky]
    shown = " ".join(text_of(screen(transcript, decision)).split())
    assert f"!► 1 {risky.text}" in shown
    assert risky.risk in shown


@pytest.mark.parametrize(("game", "pick"), [("uncharted", "squares"), ("fortune", "listed")])
def test_both_moves_of_a_mistake_are_marked_on_the_board(game, pick):
    transcript, decision, _ = next(each for each in decisions(game, 2, {}) if getattr(each[1], pick))
    marks = [
        Mark(sign, c.details[0]) for sign, c in zip((PLAYED, BETTER), getattr(decision, pick), strict=False)
    ]
    shown = text_of(screen(transcript, decision, squares=(), focus=None, marks=marks))
    board = shown.partition(f"{PLAYED} played")[0]
    assert (board.count(PLAYED), board.count(BETTER)) == (1, 1)


def test_the_events_of_the_invisible_overlords_turn_lead_step_by_step_to_its_last_position():
    def figures(view):
        return {(each.id, each.square.x, each.square.y, each.wounds) for each in view.figures}

    game, kinds = load_game("uncharted"), set()
    configuration = game.configure(1, {}, game.read_components(released_set("uncharted")))
    for seed in range(4):
        match, rng, board = (
            Playthrough(configuration, seed),
            match_rng(seed),
            board_for(configuration, ["A"], 0),
        )
        while not match.over:
            view = match.view(0)
            events = match.apply(configuration.kernel.playout_action(match.state, rng))
            events = [configuration.game.event_message(configuration, event) for event in events]
            if not any(event.kind == event.KIND_PLACE for event in events):
                kinds |= {event.Kind.Name(event.kind) for event in events}
                assert figures(functools.reduce(board.advance, events, view)) == figures(match.view(0))
    assert kinds >= {"KIND_MOVE", "KIND_WOUND", "KIND_BONES", "KIND_RAISE", "KIND_DESTROY"}


def test_the_arrow_keys_reach_every_square_and_the_list_stays_short():
    most = 0
    for _, decision, _ in itertools.islice(decisions("uncharted", 2, {}), 60):
        most, found = max(most, len(decision.squares)), decision.squares[:1]
        for square in found:
            steps = (
                next_square(decision.squares, square, direction)
                for direction in ((0, 1), (1, 0), (0, -1), (-1, 0))
            )
            found += {step.action: step for step in steps if step not in found}.values()
        assert len(found) == len(decision.squares)
        assert sum(bool(choice.square) for choice in decision.listed) < 10
    assert most > 24


def test_a_game_with_no_drawing_is_played_by_its_prompts():
    transcript, decision, _ = next(decisions("fortune", 2, {}, kind=Board))
    shown = "".join(segment.text for row in screen(transcript, decision) for segment in row)
    assert "Delve 1: 40 tokens left" in shown
    assert "2 Stash treasure" in shown


@pytest.fixture(scope="module")
def a_move():
    return next(decision for _, decision, _ in decisions("uncharted", 2, {}) if decision.squares)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from(["\x1b[A", "\x1bOB", "\x1b[C", "\x1b[1;5D", "\r", "\t", "1"]) | st.characters())
)
def test_only_enter_takes_a_choice_whatever_is_typed(a_move, typed):
    picker = ChoicePicker(a_move)
    for key in keyboard.keys_in("".join(typed)):
        assert "\x1b" not in key
        assert picker.press(key) in (
            [None, *a_move.listed, *a_move.squares] if key == keyboard.ENTER else [None]
        )


@pytest.mark.parametrize(
    ("count", "typed", "taken"),
    [(2, "\r", 0), (2, "2\r", 1), (2, "3\r", None), (2, "x\r\r", 0), (12, "12\r", 11), (12, "21\r", 0)],
)
def test_a_number_marks_a_row_and_a_wrong_key_spoils_the_next_enter(count, typed, taken):
    picker = Picker(count)
    picked = [picker.at for key in keyboard.keys_in(typed) if picker.press(key)]
    assert picked == ([] if taken is None else [taken])


@pytest.mark.parametrize("sequence", ["\x1b[99~", "\x1b[13;1:2u", "\x1b[?2026;2$y"])
def test_an_unknown_escape_sequence_is_one_key_and_types_no_digit(sequence):
    assert keyboard.keys_in(f"{sequence}\r\n") == [keyboard.UNKNOWN, keyboard.ENTER]


def test_a_name_can_be_typed_with_an_ideographic_space_and_a_joined_emoji():
    name = "山田\u3000花子 👩\u200d🚀"
    assert "".join(keyboard.keys_in(name)) == name


def test_a_code_is_read_from_a_link_and_nothing_else_is():
    assert code_in(" https://example.org:8080/#/join/abcd-2345 ") == "abcd-2345"
    with pytest.raises(InputError, match="neither a code nor a link"):
        code_in("https://example.org/")


def test_flags_pick_the_first_way_to_play_that_has_room():
    setups = [{"name": "heroes", "min_seats": 2, "max_seats": 5, "seats": 2}]
    setups.append({"name": "together", "min_seats": 1, "max_seats": 4, "seats": 1})
    lobby = lobby_pb2.GetLobbyResponse(
        guides=[
            {
                "game": {"name": "uncharted", "title": "U", "can_search": True},
                "setups": setups,
                "opponents": ["easy", "hard", "mcts"],
            }
        ],
        opponents=[{"name": "easy", "is_level": True}, {"name": "hard", "is_level": True}, {"name": "mcts"}],
    )

    def table(**options):
        draft = draft_table(TableOptions(**options), lobby, "Ada")
        return draft.setup.name, [(other.name, other.guest.WhichOneof("kind")) for other in draft.others]

    assert table() == ("heroes", [("easy", "bot")])
    assert table(players=1) == ("together", [])
    assert table(players=4, level="Hard", bots=["mcts:sims=9", "mcts"]) == (
        "heroes",
        [("mcts:sims=9", "friend"), ("mcts", "bot"), ("hard", "bot")],
    )
    for options, complaint in (
        ({"level": "harf"}, "Did you mean 'hard'"),
        ({"side": "together", "players": 5}, "seats 1 to 4 players, not 5"),
        ({"players": 2, "friends": 2}, "need more seats"),
    ):
        with pytest.raises(InputError, match=complaint):
            table(**options)
