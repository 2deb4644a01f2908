"""All that a person reads of Uncharted Dungeons: its components, its choices and its story."""
