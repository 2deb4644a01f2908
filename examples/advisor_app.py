"""An app with a table of its own, which asks the Advisor for its opponent's moves. Start `delve serve` first.

python examples/advisor_app.py [HOST:PORT]

To stay short, it borrows Delve Arena's rules for its table. Yours would fill in the view from its own state.
"""

import random
import sys

import grpc

from delve_arena.v1.advisor_pb2 import LEVEL_NORMAL, AdviseRequest
from delve_arena.v1.advisor_pb2_grpc import AdvisorStub
from delve_games import Playthrough, load_game

NAMES = ("Player", "Advisor")

server = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
advisor = AdvisorStub(grpc.insecure_channel(server, [("grpc.enable_http_proxy", 0)]))
configuration = load_game("fortune").configure(seats=2)
table = Playthrough(configuration, seed=random.getrandbits(64))


def ask_advisor():
    request = AdviseRequest(level=LEVEL_NORMAL)
    request.position.Pack(table.view(table.mover))
    chosen = advisor.Advise(request, timeout=120).chosen
    print(f"(It gives itself {chosen.win_chance:.0%}.)")
    return chosen.action


def ask_player():
    choices = {str(number): action for number, action in enumerate(table.legal_actions(), 1)}
    menu = "  ".join(f"[{key}] {configuration.labels[action]}" for key, action in choices.items())
    while (key := input(f"{menu} > ").strip()) not in choices:
        pass
    return choices[key]


while not table.over:
    for event in table.apply(ask_advisor() if table.mover else ask_player()):
        print(configuration.game.tell(configuration, event, NAMES).text)
print("Final score:", *(player.points for player in table.view().players))
