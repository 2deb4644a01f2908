"""What can be played here, and against whom."""

from __future__ import annotations

from collections.abc import Iterable

from delve_arena.v1 import lobby_pb2 as pb
from delve_bots.builtin import BUILT_IN, LEVELS, playable
from delve_games.game import Game
from delve_games.guide import guide_to
from delve_server import messages


def offers(games: Iterable[Game]) -> pb.GetLobbyResponse:
    return pb.GetLobbyResponse(
        guides=map(_guide, games),
        opponents=[
            pb.Opponent(name=name, summary=bot.summary, is_level=name in LEVELS)
            for name, bot in (LEVELS | BUILT_IN).items()
        ],
    )


def _guide(game: Game) -> pb.Guide:
    guide = guide_to(game)
    return pb.Guide(
        game=messages.game(game),
        setups=[
            pb.Setup(
                name=setup.name,
                title=setup.title,
                min_seats=setup.min_seats,
                max_seats=setup.max_seats,
                seats=setup.usual_seats,
                characters=game.characters(game.configure(setup.usual_seats, setup.options)),
            )
            for setup in guide.setups
        ],
        opponents=playable(game.configure()),
        sections=[pb.GuideSection(title=part.title, paragraphs=part.paragraphs) for part in guide.sections],
    )
