"""The bot's strategy. `play` connects to the arena, and calls `choose` for each turn."""

from delve_arena.v1.fortune_pb2 import FORTUNE_COMPANION_CHAMPION, FortuneAction, FortuneView
from delve_arena.v1.uncharted_pb2 import UnchartedAction, UnchartedView
from delve_bots import Turn, play

CARD_WORTH = 4.0  # In points, for one more card that is survived.
TOKEN_WORTH = 2.0
SHORTLIST = 3  # The actions that are worth simulating.


def choose(turn: Turn) -> int:
    """Returns one of the turn's legal actions. For dice of your own, use turn.seed."""
    match turn.game:
        case "fortune":
            return best_first(turn, [fortune_merit(turn.view, action) for action in turn.details])[0]
        case "uncharted":
            ranked = best_first(turn, [uncharted_merit(turn.view, action) for action in turn.details])
            return look_ahead(turn, ranked[:SHORTLIST])
        case _:  # Most other games are told in turn.view.text and turn.view.json, with turn.labels.
            return turn.legal_actions[turn.seed % len(turn.legal_actions)]


def fortune_merit(view: FortuneView, action: FortuneAction) -> float:
    """Rates an action of Dungeon of Fortune. Declining, as by stashing or staying, is 0."""
    match action.kind:
        case FortuneAction.KIND_SEEK:
            me = view.players[view.mover]
            stake = TOKEN_WORTH * me.pouch + me.fresh_experience
            return (1 - view.flee_chance) * CARD_WORTH - view.flee_chance * stake
        case FortuneAction.KIND_DESCEND:
            me = view.players[view.mover]
            return 1 if me.depth <= me.level else -1
        case FortuneAction.KIND_FIGHT | FortuneAction.KIND_OPEN | FortuneAction.KIND_PILFER:
            # A champion can do any job, so keep it if another will do as much.
            return action.count - (0.5 if FORTUNE_COMPANION_CHAMPION in action.companions else 0)
        case FortuneAction.KIND_SLAY:
            return -len(action.companions)
        case _:
            return 0


def uncharted_merit(view: UnchartedView, action: UnchartedAction) -> float:
    """Rates an action of Uncharted Dungeons, for the heroes or the Overlord."""
    is_injured = any(figure.id == action.figure and figure.wounds >= 3 for figure in view.figures)
    caution = 2 if is_injured else 1
    blows = 0.0
    for attack in action.attacks:
        blows += -caution * attack.chance if attack.target == action.figure else attack.chance
    match action.kind:
        case UnchartedAction.KIND_PASS:
            return -0.1
        case UnchartedAction.KIND_OPEN:
            return blows + 0.5
        case UnchartedAction.KIND_MOVE:
            steps = action.steps_to_enemy if action.HasField("steps_to_enemy") else action.steps_to_door
            return blows + 0.2 / (1 + steps)
        case _:
            return blows


def best_first(turn: Turn, merits: list[float]) -> list[int]:
    """Returns the legal actions in order of merit."""
    actions = turn.legal_actions
    return [actions[place] for place in sorted(range(len(actions)), key=merits.__getitem__, reverse=True)]


def look_ahead(turn: Turn, actions: list[int]) -> int:
    """Has the server play on from each action, and returns the one that turns out best."""
    if len(actions) == 1:
        return actions[0]
    prospects = turn.simulate([[action] for action in actions], samples=16, playout="sensible", turns=2)
    return max(prospects, key=lambda prospect: prospect.payoffs[turn.seat]).actions[0]


if __name__ == "__main__":
    play(choose)
