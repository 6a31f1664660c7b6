"""Plays a game in our engine and in real TextWorld side by side, and lists where they differ."""

import random
from collections import namedtuple

from lit_rl.datamodules.cooking.games import textworld_games
from lit_rl.datamodules.cooking.options import GameOptions
from lit_rl.datamodules.cooking_engine.engine import CookingGame
from lit_rl.datamodules.textworld.games import Launcher

VERBS = """take take take get drop put insert open close go eat drink cook cook slice dice chop
    examine look x read enter remove throw hold cut prepare pick shut wear push unlock""".split()
PREPOSITIONS = "from with on in into using off to up down".split()
NONSENSE = (
    *("", "take", "drop", "eat", "open", "slice", "cook", "go", "prepare meal", "prepare", "i"),
    *("n", "s", "e", "w", "go north", "go south", "go east", "go west", "again", "drop all"),
    *("take all", "look", "wait", "???", "xyzzy", "eat meal", "the", "all", "put all on table"),
    *("take all from counter", "take all from fridge", "get all from table", "drop all but knife"),
)


Difference = namedtuple("Difference", "aspect ours real last_turns")


class Pair:
    def __init__(self, launcher, entry):
        self.ours, self.real = CookingGame(entry.scenario), launcher.start(entry)
        self.texts = self.ours.opening, self.real.opening
        self.history = []

    @property
    def done(self):
        return self.real.won or self.real.lost

    def send(self, command):
        self.texts = self.ours.send(command), self.real.send(command)
        self.history.append((command, *self.texts))

    def differences(self, aspects):
        views = [
            observe(game, text)
            for game, text in zip((self.ours, self.real), self.texts, strict=True)
        ]
        return [
            Difference(aspect, views[0][aspect], views[1][aspect], self.history[-6:])
            for aspect in aspects
            if views[0][aspect] != views[1][aspect]
        ]


def observe(game, text):
    return {
        # The real turn count includes the commands that TextWorld itself sends.
        "text": " ".join(text.split(", in ")[0].split() if game.won or game.lost else text.split()),
        "score": game.score,
        "ending": (game.won, game.lost),
        "admissible": game.admissible(),
        "seen": game.seen_graph(),
        "full": game.full_graph(),
    }


def every_kind_of_game(indices):
    """A real game for each index. Any 16 in a row have every mix of the four flags."""
    launcher = Launcher(real=True)
    for index in indices:
        recipe = 1 + index % 5
        options = GameOptions(
            recipe,
            random.Random(index).randint(0, recipe),
            (1, 6, 9, 12)[(index + index // 16) % 4],
            *(not index >> bit & 1 for bit in range(4)),
        )
        foods = ("train", "valid", "test", "all")[index // 3 % 4]
        yield launcher, textworld_games(launcher.worker, options, foods, range(index, 999), 1)[0]


def compare_listed(launcher, entry, rng, episodes, steps):
    """The walkthrough, then random admissible play from points along it: (steps, differences)."""
    played, found = 0, []
    for episode in range(episodes):
        pair = Pair(launcher, entry)
        length = len(entry.walkthrough)
        lead = list(entry.walkthrough[: rng.randrange(length) if episode else length])
        aspects = ["text", "score", "ending", "admissible", "seen", "full"]
        wrong = pair.differences(aspects)
        for _ in range(len(lead) + steps):
            if wrong or pair.done:
                break
            listed = pair.real.admissible()
            command = lead.pop(0) if lead else rng.choice(listed)
            pair.send(command)
            if tracker_drifts(pair, command, listed):
                aspects = ["text", "score", "ending"]
            wrong = pair.differences(aspects)
            played += 1
        found += wrong
    return played, found


def tracker_drifts(pair, command, listed):
    """Whether TextWorld's tracker has lost its own game. docs/text-games.md lists the cases."""
    reply = pair.texts[1]
    if command.startswith("drink"):
        return True
    if command not in listed:
        return command != "inventory" and reply.startswith("You") and "too many" not in reply
    if command == "prepare meal" and reply.startswith("Adding"):
        scenario = pair.ours.scenario
        carried = sum(entity.holder == "P" for entity in scenario.layout.entities)
        return scenario.competition_rules or carried > (scenario.layout.capacity or carried)
    return False


def compare_free(launcher, entry, rng, episodes, steps):
    """Free-form play, judged by score, ending and what is carried: (steps, differences)."""
    played, found = 0, []
    for _ in range(episodes):
        pair = Pair(launcher, entry)
        lead = list(entry.walkthrough[: rng.randrange(len(entry.walkthrough))])
        for step in range(len(lead) + steps):
            pair.send(lead.pop(0) if lead else free_command(pair.ours, rng))
            played += 1
            wrong = pair.differences(["score", "ending"])
            # Both replies show the world's state. Not every step, since they cancel a question.
            for probe in ("inventory", "look") if step % 4 == 0 else ():
                if not wrong and not pair.done:
                    pair.send(probe)
                    wrong = pair.differences(["text"])
            found += wrong
            if wrong or pair.done:
                break
    return played, found


def free_command(game, rng):
    world = game.world
    near = [thing.name for thing in (*world.in_sight(), *world.carried, *world.carried)]

    def noun():
        name = rng.choice(near if near and rng.random() < 0.9 else sorted(world.by_name))
        words = name.split()
        article = rng.choice(["", "", "", "", "the ", "a "])
        return article + rng.choice([name, words[-1], words[0], words[-1], name.upper()])

    def blurred():
        words = rng.choice(game.admissible()).split()
        kept = [word for word in words[1:] if rng.random() < 0.7]
        return " ".join([words[0], *kept])

    forms = [
        blurred,
        blurred,
        blurred,
        lambda: " ".join(rng.choice(game.admissible()).split()[: rng.randint(2, 3)]),
        lambda: f"{rng.choice(VERBS)} {noun()}",
        lambda: f"{rng.choice(VERBS)} {noun()}",
        lambda: f"{rng.choice(VERBS)} {noun()} {rng.choice(PREPOSITIONS)} {noun()}",
        lambda: rng.choice(NONSENSE),
        noun,
        lambda: f"{rng.choice(['take', 'drop', 'get'])} {noun()} and {noun()}",
        lambda: f"{blurred()}{rng.choice(['. ', ' then '])}{blurred()}",
    ]
    return rng.choice(forms)()
