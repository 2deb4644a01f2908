"""The process of a built-in bot: `python -m delve_bots NAME`, with the environment that any bot has."""

import sys

from delve_games.garbage import collect_seldom

if __name__ == "__main__":
    collect_seldom()
    from delve_bots.builtin_player import play_built_in

    play_built_in(sys.argv[1])
