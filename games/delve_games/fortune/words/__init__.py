"""All that a person reads of Dungeon of Fortune: its components, its choices and its story."""
