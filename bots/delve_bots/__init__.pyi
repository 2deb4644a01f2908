from .sdk.batches import TurnBatch as TurnBatch
from .sdk.batches import play_batches as play_batches
from .sdk.client import Client as Client
from .sdk.environment import options as options
from .sdk.states import State as State
from .sdk.turns import Ending as Ending
from .sdk.turns import Turn as Turn
from .sdk.turns import play as play
