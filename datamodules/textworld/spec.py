"""What agents are built from: the names, templates and words of the training games."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from lit_rl.core.records import Spec
from lit_rl.io.files import read_json
from lit_rl.io.word_files import word_spec
from lit_rl.text.commands import fill
from lit_rl.text.specs import NameSpec
from lit_rl.text.tokens import tokenise
from lit_rl.text.triples import EXIT, PLAYER, STATES

from ..cooking_engine.engine import CookingGame
from .games import GameEntry

_COMMON = 0.6
"""A name in fewer than this share of every level's training games is not among `names`, and nor is
any food. So an agent learns to judge unknown names by their edges alone."""

_READ, _PLAYED, _STEPS = 100, 5, 200
"""For each level and source: the games whose descriptions are read, and those that are played for
the engine's replies, with their random steps."""

_MARKUP = re.compile(r"\[[^]]*\]")


def make_spec(games: Sequence[GameEntry], vocabulary: Path | None, vectors: Path | None) -> Spec:
    groups, sources = defaultdict(list), defaultdict(list)
    for game in games:
        groups[game.task.group].append(game)
        sources[game.task.group, game.path is None].append(game)
    names = {PLAYER, EXIT, *STATES}
    for group in groups.values():
        counts = Counter(name for game in group for name in game.names)
        names |= {name for name, count in counts.items() if count >= _COMMON * len(group)}
    templates = sorted({template for game in games for template in game.templates})

    nodes, texts = set(names), {*templates, *names}
    for group in sources.values():
        for game in group[:_READ]:
            for name, description in _things(game):
                nodes.add(name.lower())
                texts.update((name, _MARKUP.sub(" ", description)))
        for game in group[:_PLAYED]:
            texts.update(_replies(game))
    words = {word for text in texts for word in tokenise(text)}
    lexicon = word_spec(sorted(words), sorted(nodes - {""}), vocabulary, vectors)
    return NameSpec(sorted(names), templates).plain() | lexicon


def _things(game: GameEntry) -> list[tuple[str, str]]:
    """Names with their descriptions. The objective has no name."""
    if game.scenario is not None:
        things = [(thing.name, thing.description) for thing in game.scenario.layout.entities]
        return [*things, ("", game.scenario.objective)]
    assert game.path is not None
    document = read_json(game.path)
    things = [(info["name"], info.get("desc")) for _, info in document["infos"]]
    return [(str(a or ""), str(b or "")) for a, b in (*things, ("", document["objective"]))]


def _replies(entry: GameEntry) -> Iterator[str]:
    """Of the walkthrough, and then of admissible and of senseless commands."""
    yield from entry.walkthrough
    if entry.scenario is None:
        return
    rng, templates, names = random.Random(0), sorted(entry.templates), sorted(entry.names)
    game = CookingGame(entry.scenario)
    yield from map(game.send, entry.walkthrough)
    for _ in range(_STEPS):
        if game.won or game.lost:
            game = CookingGame(entry.scenario)
            for command in entry.walkthrough[: rng.randrange(max(len(entry.walkthrough), 1))]:
                game.send(command)
        senseless = fill(rng.choice(templates), rng.choices(names, k=2))
        command = rng.choice([senseless, rng.choice(game.admissible())])
        yield from (command, game.send(command))
