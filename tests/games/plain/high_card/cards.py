from pathlib import Path

DECK = [int(card) for card in Path(__file__).with_name("deck.txt").read_text().split()]
