from .batched import BatchEnv as BatchEnv
from .batched import Step as Step
from .zoo import pettingzoo_env as pettingzoo_env
