"""Fills in the fields that a described position leaves out."""

from __future__ import annotations

from delve_arena.v1 import fortune_pb2 as pb
from delve_games.fortune.config import PARTY_FIELDS
from delve_games.fortune.records import LEVELS
from delve_games.game import Configuration

_DELVING = pb.FortunePlayer.STATUS_DELVING


def complete_view(configuration: Configuration, view: pb.FortuneView) -> None:
    config = configuration.kernel.config
    view.phase = view.phase or _usual_phase(view)
    names_no_character = not any(player.character for player in view.players)
    for seat, player in enumerate(view.players[: config.seats]):
        if names_no_character:
            player.character = seat if config.deal_characters else int(config.cast[seat])
        player.status = player.status or _DELVING
        player.level, player.depth = player.level or 1, player.depth or 1
        is_in_range = player.character < int(config.character_count) and player.level <= LEVELS
        if is_in_range and not player.HasField("ready"):
            party = config.characters[player.character].parties[player.level - 1].tolist()
            player.ready.CopyFrom(pb.FortuneParty(**dict(zip(PARTY_FIELDS, party, strict=True))))
    if view.phase != pb.FortuneView.PHASE_OVER:
        held = sum(player.pouch + player.satchel for player in view.players)
        view.supply = view.supply or max(int(config.supply) - held, 0)
        is_descending = view.phase == pb.FortuneView.PHASE_DESCEND
        if (
            not view.HasField("bravest")
            and sum(p.status == _DELVING for p in view.players) + is_descending == 1
        ):
            view.bravest = view.mover


def _usual_phase(view: pb.FortuneView) -> pb.FortuneView.Phase.ValueType:
    """Returns the decision that the card at hand brings. With no card, the mover must seek glory or stash."""
    card, row = view.card, view.remaining
    if len(card.rows) == 1 and not view.HasField("remaining"):
        row = card.rows[0]
    if row.goblins or row.oozes or row.skeletons:
        return pb.FortuneView.PHASE_FIGHT
    if row.chests:
        return pb.FortuneView.PHASE_CHESTS
    if card.weakness or card.kind == pb.FortuneCard.KIND_DRAGON:
        return pb.FortuneView.PHASE_DRAGON
    return (
        pb.FortuneView.PHASE_PILFER if card.kind == pb.FortuneCard.KIND_PILFER else pb.FortuneView.PHASE_TURN
    )
