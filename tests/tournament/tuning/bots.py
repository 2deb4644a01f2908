"""The bot that the tests of tuning tune."""

from tests.support import make_bot


def make_tunable(folder, *moods):
    """With no `moods`, its only option to tune is `care`. Otherwise the first is its default mood."""
    path = make_bot(folder, "tunable")
    mood = f'{{ default = "{moods[0]}", choices = {list(moods)} }}' if moods else '"calm"'
    with (folder / "bot.toml").open("a", encoding="utf-8") as file:
        file.write(f"[options]\ncare = {{ default = 0.1, min = 0.0, max = 1.0 }}\nmood = {mood}\n")
    return path
