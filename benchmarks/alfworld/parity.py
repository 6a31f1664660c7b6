"""Plays the same commands in our engine and in ALFWorld's, and counts the differences."""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from lit_rl.datamodules.alfworld import prose
from lit_rl.datamodules.alfworld.engine import AlfworldGame
from lit_rl.datamodules.alfworld.files import load_game, read_folder
from lit_rl.datamodules.alfworld.notes import Notes
from lit_rl.datamodules.alfworld.scene import TREATMENTS
from lit_rl.datamodules.alfworld.search import Prior, expert_command

from benchmarks.alfworld.real import RealEngine, official_root, reworded
from benchmarks.store import save

_STEPS = 10_000
_FORMS = (
    *("go to {r}", "open {r}", "close {r}", "examine {r}", "examine {o}", "use {o}", "help"),
    *("take {o} from {r}", "put {o} in/on {r}", "move {o} to {r}", "slice {o} with {o}"),
    *("heat {o} with {r}", "cool {o} with {r}", "clean {o} with {r}", "put {o} in {r}"),
    *("", "LOOK", " look ", "look around", "go to  {r}", "xyzzy", "take {o}", "{r}", "é {o}"),
)


def _errands(game: AlfworldGame, rng: random.Random) -> Iterator[str]:
    """Slices something, treats it and moves things about, which random play seldom does."""
    things, receptacles = game.scene.things, game.scene.receptacles

    def visit(number: int) -> Iterator[str]:
        yield f"go to {receptacles[number].name}"
        if game.is_shut(number):
            yield f"open {receptacles[number].name}"

    def listed(*verbs: str) -> list[str]:
        found = [command for command in game.admissible() if command.split()[0] in verbs]
        return rng.sample(found, min(len(found), 1))

    def lying(*marks: str) -> list[tuple[int, int]]:
        pairs = [(thing, n) for n in range(len(receptacles)) for thing in game.contents(n)]
        found = [pair for pair in pairs if {things[pair[0]].kind, *game.traits(pair[0])} & {*marks}]
        return rng.sample(found, min(len(found), 1))

    def fetch(*marks: str) -> Iterator[str]:
        for thing, number in lying(*marks):
            yield from visit(number)
            yield f"take {things[thing].name} from {receptacles[number].name}"

    def drop() -> Iterator[str]:
        held = game.held
        places = [n for n in range(len(receptacles)) if held is not None and game.fits(held, n)]
        if places:
            yield from visit(rng.choice([n for n in places if n in game.reach] or places))
            yield from (*listed("put", "move"), "look")

    if lying("sliceable"):
        yield from fetch("knife", "butterknife")
        for _, number in lying("sliceable") + lying("sliceable"):
            yield from visit(number)
            yield from listed("slice")
        yield from drop()
    yield from fetch("sliced") if lying("sliced") else fetch("cleanable", "pickupable")
    appliances = {treatment.appliance for treatment in TREATMENTS.values()}
    places = [number for number, part in enumerate(receptacles) if part.kind in appliances]
    for appliance in [None, *rng.sample(places, len(places))][:4]:
        if appliance is not None:
            yield f"go to {receptacles[appliance].name}"
            yield from listed(*TREATMENTS)
        yield "inventory" if game.held is None else f"examine {things[game.held].name}"
    yield from drop()
    for number in [n for group in game.scene.reach.values() if len(group) > 1 for n in group][:2]:
        yield from visit(number)
        yield from listed("take")
        yield from drop()


def commands(game: AlfworldGame, notes: Notes, prior: Prior, rng: random.Random) -> Iterator[str]:
    """Errands, then the expert mixed with random and unlisted commands, and a few after the win."""
    yield from _errands(game, rng)
    after_the_win = 0
    for step in range(80):
        if (after_the_win := after_the_win + game.won) > 3:
            return
        draw = rng.random() * (1 if step < 30 else 2)
        if draw < 0.2:
            names = {"o": rng.choice(game.scene.things), "r": rng.choice(game.scene.receptacles)}
            yield rng.choice(_FORMS).format(**{key: part.name for key, part in names.items()})
        elif draw < 0.6 or game.won:
            verb = rng.choice(sorted({command.split()[0] for command in game.admissible()}))
            yield rng.choice([line for line in game.admissible() if line.split()[0] == verb])
        else:
            yield expert_command(game, notes, prior)


def compare(
    real: RealEngine, path: Path, prior: Prior, rng: random.Random, counts: Counter[str]
) -> list[str]:
    """The first difference in one game, if any. `counts` gains what was played."""
    game = load_game(path)
    notes, was_won = Notes(game.opening), False

    def differences(command: str, ours: str, theirs: str) -> list[str]:
        both = (ours, theirs), (game.admissible(), real.admissible()), (game.won, real.won)
        return [f"{command!r}: {a!r}, not {b!r}" for a, b in both if a != b]

    found = differences("the opening", game.opening, real.start(path))
    for command in () if found else commands(game, notes, prior, rng):
        reply = game.send(command)
        notes.read(command, reply)
        verb = "refused" if reply == prose.NOTHING else command.split()[0]
        counts.update(["steps", f"verb/{verb}", f"wording/{game.wording}"])
        was_won |= game.won
        if found := differences(command, reply, real.send(command)):
            break
    counts.update(["games", *[f"won/{game.scene.goal.task_type}"] * was_won])
    return found


def run(root: Path, splits: Sequence[str], steps: int) -> tuple[list[str], Counter[str]]:
    """The task types take turns, and then the wordings."""
    rng, real, counts = random.Random(0), RealEngine(), Counter[str]()
    games = {
        path: game
        for split in splits
        for path, game in sorted(read_folder(root / "json_2.1.1" / split).items())
        if game
    }
    prior, by_type = Prior.counted(game.scene for game in games.values()), defaultdict(list)
    for path in rng.sample([*games], len(games)):
        by_type[games[path].task_type].append(path)
    found = []
    with TemporaryDirectory() as folder:
        for turn, paths in enumerate(zip(*map(cycle, by_type.values()), strict=True)):
            for path, is_reworded in zip(paths, islice(cycle((0, 1)), turn, None), strict=False):
                copy = Path(folder, "game.tw-pddl")
                played = reworded(path, games[path].objective, copy) if is_reworded else path
                found += [f"{path}: {line}" for line in compare(real, played, prior, rng, counts)]
            print(
                counts["steps"], "steps;", len(found), "differences", *found[-1:], file=sys.stderr
            )
            if counts["steps"] >= steps:
                break
    return found, counts


def main() -> None:
    found, counts = run(official_root(), ("train", "valid_seen", "valid_unseen"), _STEPS)
    print(*found, dict(counts), sep="\n")
    save("alfworld/parity", {"differences": len(found), **dict(sorted(counts.items()))})


if __name__ == "__main__":
    main()
