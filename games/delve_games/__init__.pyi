from .errors import DelveError as DelveError
from .errors import InputError as InputError
from .game import Configuration as Configuration
from .game import Game as Game
from .playthrough import Playthrough as Playthrough
from .registry import game_names as game_names
from .registry import load_game as load_game
from .replay import Replay as Replay
