from .network import NetworkSettings as NetworkSettings
from .serving import serve as serve
