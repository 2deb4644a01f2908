from .batched import BatchEnv as BatchEnv
from .batched import Step as Step
from .gym import gymnasium_env as gymnasium_env
from .gym import gymnasium_vector_env as gymnasium_vector_env
from .zoo import pettingzoo_env as pettingzoo_env
