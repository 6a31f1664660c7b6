"""Small text worlds that each need one skill. They know nothing of lit-rl."""

import random
from collections import deque
from typing import Any

Triple = tuple[str, str, str]


class World:
    """A subclass sets `goal` in `begin`, and returns a reward from `respond` to end the episode."""

    goal: str

    def begin(self) -> str:
        raise NotImplementedError

    def respond(self, command: str) -> str | float:
        raise NotImplementedError

    def commands(self) -> list[str]:
        raise NotImplementedError

    def expert(self) -> str:
        raise NotImplementedError

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self.rng, self.facts = random.Random(seed), set[Triple]()
        text = self.begin()
        return {"text": text, "goal": self.goal}, self.info()

    def step(self, command: str) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        reply = self.respond(command) if command in self.commands() else "Nothing happens."
        if isinstance(reply, str):
            return {"text": reply, "goal": self.goal}, 0.0, False, False, self.info()
        return {"text": "The game is over.", "goal": self.goal}, reply, True, False, self.info()

    def info(self) -> dict[str, Any]:
        listed = {"admissible_commands": sorted(self.commands()), "expert_command": self.expert()}
        return listed | {"seen_graph": frozenset(self.facts)}


class Password(World):
    """Memory: the word is said once, before a walk full of other words."""

    WORDS = "amber birch cedar delta ember fjord grove heron ivory jasper kelp lotus".split()
    SIGHTS = "A crow calls {}.", "Someone has scratched {} into a stone.", "A child sings of {}."

    def begin(self) -> str:
        self.goal, self.left = "Get past the guard.", self.rng.randint(4, 8)
        self.words = self.rng.sample(self.WORDS, 6)
        self.facts.add((self.words[0], "password", "is"))
        return f"A friend whispers that the password is {self.words[0]}. The road leads on."

    def commands(self) -> list[str]:
        return ["walk on", "rest"] if self.left else [f"say {word}" for word in self.words]

    def respond(self, command: str) -> str | float:
        if not self.left:
            return float(command == self.expert())
        self.left -= command == "walk on"
        sight = self.rng.choice(self.SIGHTS).format(self.rng.choice(self.words))
        return sight if self.left else "The guard bars the gate."

    def expert(self) -> str:
        return "walk on" if self.left else f"say {self.words[0]}"


class Ritual(World):
    """A goal's word order: three of five bells, and "after" turns a pair round."""

    BELLS = "brass silver iron glass copper tin golden wooden".split()

    def begin(self) -> str:
        self.bells = self.rng.sample(self.BELLS, 5)
        self.order, self.rung = self.bells[:3], 0
        self.goal = self.rng.choice(
            [
                "Ring the {0} bell, then the {1} bell, then the {2} bell.",
                "Ring the {1} bell after the {0} bell, and end with the {2} bell.",
                "Before the {2} bell, ring the {0} bell and then the {1} bell.",
            ]
        ).format(*self.order)
        self.facts = {(f"{bell} bell", "tower", "in") for bell in self.bells}
        return "Five bells hang in the tower."

    def commands(self) -> list[str]:
        return [f"ring {bell} bell" for bell in self.bells]

    def respond(self, command: str) -> str | float:
        if command != self.expert():
            return 0.0
        self.rung += 1
        self.facts.add((command.removeprefix("ring "), "rung", "is"))
        return "It rings out over the roofs." if self.rung < 3 else 1.0

    def expert(self) -> str:
        return f"ring {self.order[min(self.rung, 2)]} bell"


class Heirloom(World):
    """Two hops: who has the thing, and where that person lives. No command names a person."""

    PEOPLE = "Ada Boris Chen Dara Emil Farah".split()
    THINGS = "locket fiddle atlas quilt sabre teapot medal loom".split()
    TOWNS = "Oakham Brill Corfe Dent Eype Frome Goole Hythe".split()

    def begin(self) -> str:
        people, things, self.towns = (
            self.rng.sample(names, 4) for names in (self.PEOPLE, self.THINGS, self.TOWNS)
        )
        self.goal = f"Fetch the {things[0]}."
        lines = [f"{p} inherited the {thing}." for p, thing in zip(people, things, strict=True)]
        lines += [f"{p} has moved to {town}." for p, town in zip(people, self.towns, strict=True)]
        self.facts = {(t, p, "with") for t, p in zip(things, people, strict=True)}
        self.facts |= {(p, town, "in") for p, town in zip(people, self.towns, strict=True)}
        self.letters = self.rng.sample(lines, len(lines))
        return "A bundle of letters lies before you."

    def commands(self) -> list[str]:
        return [f"ride to {town}" for town in self.towns] + ["read on"] * bool(self.letters)

    def respond(self, command: str) -> str | float:
        if command != "read on":
            return float(command == f"ride to {self.towns[0]}")
        page, self.letters = self.letters[:3], self.letters[3:]
        return " ".join(page)

    def expert(self) -> str:
        return "read on" if self.letters else f"ride to {self.towns[0]}"


class Caves(World):
    """A map with no compass: find the pearl in a tree of seven caves, and bring it back in time."""

    CAVES = "grotto chasm vault hollow gallery abyss dome pit alcove cistern".split()
    WAYS = "ladder tunnel bridge chute stair crack ramp arch ledge shaft".split()

    def begin(self) -> str:
        self.caves, ways = self.rng.sample(self.CAVES, 7), self.rng.sample(self.WAYS, 6)
        self.exits: list[dict[str, int]] = [{} for _ in self.caves]
        for cave, way in enumerate(ways, start=1):
            parent = self.rng.randrange(max(cave - 3, 0), cave)
            self.exits[cave][way], self.exits[parent][way] = parent, cave
        self.at, self.pearl, self.seen, self.air = 0, self.rng.randrange(3, 7), {0}, 22
        self.goal = f"Find the pearl, and leave it in the {self.caves[0]}."
        return self._look()

    def commands(self) -> list[str]:
        moves = [f"follow {way}" for way in self.exits[self.at]]
        return moves + ["grab pearl"] * (self.at == self.pearl) + ["leave pearl"] * (self.pearl < 0)

    def respond(self, command: str) -> str | float:
        self.air -= 1
        if command == "leave pearl" or not self.air:
            return float(command == "leave pearl" and self.at == 0)
        if command == "grab pearl":
            self.pearl = -1
            self.facts = {f for f in self.facts if f[0] != "pearl"} | {("pearl", "player", "in")}
            return "It is cold in your hand."
        self.at = self.exits[self.at][command.split()[1]]
        self.seen.add(self.at)
        return self._look()

    def expert(self) -> str:
        if self.at == self.pearl or (self.pearl < 0 and self.at == 0):
            return "grab pearl" if self.at else "leave pearl"
        queue, met = deque([(self.at, "")]), {self.at}
        while True:
            cave, first = queue.popleft()
            if cave == 0 if self.pearl < 0 else cave not in self.seen or cave == self.pearl:
                return f"follow {first}"
            onward = sorted((way, to) for way, to in self.exits[cave].items() if to not in met)
            met.update(to for _, to in onward)
            queue += [(to, first or way) for way, to in onward]

    def _look(self) -> str:
        cave, ways, has_pearl = (
            self.caves[self.at],
            sorted(self.exits[self.at]),
            self.at == self.pearl,
        )
        self.facts = {f for f in self.facts if f[0] != "player"} | {("player", cave, "at")}
        self.facts |= {(way, cave, "leaves") for way in ways} | {
            *[("pearl", cave, "at")] * has_pearl
        }
        return f"This is the {cave}. Ways out: {', '.join(ways)}." + " A pearl gleams." * has_pearl


class Switchboard(World):
    """A changing state: lines go busy and free by turns, and only one is free at the end."""

    LINES = "bakery dairy foundry harbour library mill school theatre".split()

    def begin(self) -> str:
        self.goal, self.lines = (
            "Put the caller through to a free line.",
            self.rng.sample(self.LINES, 4),
        )
        busy, self.news = dict.fromkeys(self.lines, True), list[tuple[str, bool]]()
        while len(self.news) < 6 or sum(busy.values()) != 3:
            line = self.rng.choice(self.lines)
            busy[line] = not busy[line]
            self.news.append((line, busy[line]))
            if len(self.news) > 12:
                busy, self.news = dict.fromkeys(self.lines, True), []
        self.free = next(line for line in self.lines if not busy[line])
        return "Every line is busy."

    def commands(self) -> list[str]:
        return ["hold"] if self.news else [f"connect {line}" for line in self.lines]

    def respond(self, command: str) -> str | float:
        if not self.news:
            return float(command == self.expert())
        line, is_busy = self.news.pop(0)
        self.facts = {f for f in self.facts if f[0] != line} | {
            (line, "busy" if is_busy else "free", "is")
        }
        return f"The {line} {'takes a call' if is_busy else 'hangs up'}."

    def expert(self) -> str:
        return "hold" if self.news else f"connect {self.free}"


# The three below were written after the agent's defaults were fixed.


class Brew(World):
    """A reward only at the end: a posted recipe, with no word on a wrong one."""

    HERBS = "sage thyme nettle yarrow fennel sorrel tansy borage".split()
    WAYS = {"crush": "mortar", "steep": "kettle"}  # noqa: RUF012

    def begin(self) -> str:
        self.goal, self.herbs = "Brew the tonic, and bottle it.", self.rng.sample(self.HERBS, 4)
        self.recipe = {herb: self.rng.choice([*self.WAYS]) for herb in self.herbs[:3]}
        self.added: dict[str, str] = {}
        self.facts = {(herb, way, "needs") for herb, way in self.recipe.items()}
        return "A card on the wall says: " + " ".join(
            f"{way.capitalize()} the {herb}." for herb, way in self.recipe.items()
        )

    def commands(self) -> list[str]:
        left = [herb for herb in self.herbs if herb not in self.added]
        return [f"drop {herb} in {tool}" for herb in left for tool in self.WAYS.values()] + [
            "bottle"
        ]

    def respond(self, command: str) -> str | float:
        if command == "bottle":
            return float(self.added == {herb: self.WAYS[way] for herb, way in self.recipe.items()})
        _, herb, _, tool = command.split()
        self.added[herb] = tool
        self.facts.add((herb, tool, "in"))
        return "In it goes."

    def expert(self) -> str:
        left = (
            f"drop {h} in {self.WAYS[w]}" for h, w in self.recipe.items() if h not in self.added
        )
        return next(left, "bottle")


class Parcels(World):
    """New names at test: every episode invents its own, for people and for streets."""

    def begin(self) -> str:
        def name() -> str:
            return "".join(
                self.rng.choice("bdfgklmnprstvz") + self.rng.choice("aeiou") for _ in "123"
            )

        self.homes = {f"{name()} {name()}": name() for _ in range(4)}
        self.person, self.street = self.rng.choice([*self.homes]), ""
        self.goal, self.has_asked = f"Take the parcel to {self.person.title()}.", False
        return "You stand in the sorting office."

    def commands(self) -> list[str]:
        if self.street:
            return [f"hand parcel to {person}" for person in self.homes]
        return [
            "consult directory",
            *(f"cycle to {street} street" for street in self.homes.values()),
        ]

    def respond(self, command: str) -> str | float:
        if self.street:
            return float(self.homes[self.person] == self.street and command.endswith(self.person))
        if command == "consult directory":
            self.has_asked = True
            self.facts |= {(person, street, "at") for person, street in self.homes.items()}
            return "\n".join(f"{p.title()}: {s.title()} Street" for p, s in self.homes.items())
        self.street = command.split()[2]
        return f"You lean your bicycle on a wall in {self.street.title()} Street."

    def expert(self) -> str:
        if self.street:
            return f"hand parcel to {self.person}"
        return (
            f"cycle to {self.homes[self.person]} street" if self.has_asked else "consult directory"
        )


class Stables(World):
    """A question: look into stalls until you can say what a horse eats."""

    HORSES = "bramble comet dusty flint goldie hazel inky juniper".split()
    FEEDS = "oats hay barley carrots clover apples".split()

    def begin(self) -> str:
        self.horses, self.feeds = self.rng.sample(self.HORSES, 4), self.rng.choices(self.FEEDS, k=4)
        self.asked, self.opened = self.rng.randrange(4), set[int]()
        self.goal = f"What does {self.horses[self.asked].title()} eat?"
        return "The stable has four stalls."

    def commands(self) -> list[str]:
        return [f"peer into stall {n + 1}" for n in range(4)] + [f"answer {f}" for f in self.FEEDS]

    def respond(self, command: str) -> str | float:
        if command.startswith("answer"):
            return float(command == f"answer {self.feeds[self.asked]}")
        self.opened.add(stall := int(command[-1]) - 1)
        self.facts.add((self.horses[stall], self.feeds[stall], "eats"))
        return f"{self.horses[stall].title()} looks up. The trough is full of {self.feeds[stall]}."

    def expert(self) -> str:
        if self.asked in self.opened:
            return f"answer {self.feeds[self.asked]}"
        return f"peer into stall {min({*range(4)} - self.opened) + 1}"

    def info(self) -> dict[str, Any]:
        return super().info() | {"answer": self.feeds[self.asked]}


WORLDS = Password, Ritual, Heirloom, Caves, Switchboard, Brew, Parcels, Stables
