"""How often the bot blunders, given its options. That is all that they change, so the best are known."""

import math

STYLES = ("plain", "bold", "shy")
_STYLE_RATES = (0.0, 0.03, 0.08)


def blunder_rate(options):
    """Two of the options interact, one is steeper below its best than above, and one is a choice."""
    nerve = float(options["nerve"]) - float(options["best_nerve"])
    greed = (float(options["greed"]) - float(options["best_greed"])) / 10
    depth = math.log(int(options["depth"]) / int(options["best_depth"]))
    style = (STYLES.index(options["style"]) - STYLES.index(options["best_style"])) % len(STYLES)
    return min(0.5 * (nerve**2 + nerve * greed + greed**2) + 0.05 * depth**2 + _STYLE_RATES[style], 1.0)
