"""A text-game engine in pure Python: rooms, containers, verbs, parser and narration."""
