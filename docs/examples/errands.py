"""A text environment that knows nothing of lit-rl."""

import random
from typing import Any

ROOMS = ("cellar", "hall", "study", "attic")
COLOURS = ("red", "green", "blue", "black", "white", "brass", "silver", "wooden")
THINGS = ("key", "cup", "lamp", "book", "ring", "bell", "mask", "coin", "comb", "vase")


class Errands:
    """Bring one thing, out of several, to a named room. Each half of that pays 1."""

    def __init__(self, things: int = 4) -> None:
        self.count = things

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[dict[str, str], dict[str, Any]]:
        rng = random.Random(seed)
        names = [f"{rng.choice(COLOURS)} {thing}" for thing in rng.sample(THINGS, self.count)]
        self.places = {name: rng.choice(ROOMS) for name in names}
        self.wanted, self.room, self.target = names[0], rng.choice(ROOMS), rng.choice(ROOMS)
        self.carrying = False
        return self.observation(), self.info()

    def step(self, command: str) -> tuple[dict[str, str], float, bool, bool, dict[str, Any]]:
        reward, over = 0.0, False
        verb, _, noun = command.partition(" ")
        if command not in self.info()["admissible_commands"]:
            pass
        elif verb == "visit":
            self.room = noun
        elif verb == "take":  # Taking the wrong thing ends the game.
            self.carrying = noun == self.wanted
            reward, over = float(self.carrying), not self.carrying
            del self.places[noun]
        else:
            reward, over = float(self.room == self.target), True
        return self.observation(), reward, over, False, self.info()

    def observation(self) -> dict[str, str]:
        here = " and ".join(f"a {name}" for name in self.here()) or "nothing"
        held = f" You carry the {self.wanted}." * self.carrying
        return {
            "text": f"You are in the {self.room}. You see {here}.{held}",
            "goal": f"Bring the {self.wanted} to the {self.target}.",
        }

    def info(self) -> dict[str, Any]:
        commands = [f"visit {room}" for room in ROOMS if room != self.room]
        commands += ["deliver"] if self.carrying else [f"take {name}" for name in self.here()]
        return {"admissible_commands": commands}

    def here(self) -> list[str]:
        return sorted(name for name, room in self.places.items() if room == self.room)
