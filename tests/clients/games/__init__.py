"""Games in folders, as users bring them."""

from pathlib import Path

NOUGHTS, ENVELOPES = (str(Path(__file__).parent / name) for name in ("noughts", "envelopes"))
