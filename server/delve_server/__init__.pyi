from .clock import Clock as Clock
from .hosting import Host as Host
