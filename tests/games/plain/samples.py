"""Games in plain Python for tests, and copies of them with a change."""

import shutil
from pathlib import Path

NIM, HIGH_CARD = (str(Path(__file__).with_name(name)) for name in ("nim", "high_card"))


def changed(folder, *methods, game=NIM):
    """Copies a game to `folder`, adds these lines to the end of its class, and returns the path as text."""
    shutil.copytree(game, folder, dirs_exist_ok=True)
    with (folder / "game.py").open("a") as file:
        file.writelines(f"    {line}\n" for method in methods for line in method.splitlines())
    return str(folder)


def line_of(folder, words):
    """Returns how a mistake on the last line with these words is located."""
    lines = Path(folder, "game.py").read_text().splitlines()
    return f"game.py, line {max(number for number, line in enumerate(lines, 1) if words in line)}"
