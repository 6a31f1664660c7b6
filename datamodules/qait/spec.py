"""What agents are built from: the names, verbs and words of QAit's worlds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from random import Random

from lit_rl.core.errors import require
from lit_rl.core.records import Spec
from lit_rl.core.splits import split_seed
from lit_rl.io.word_files import word_spec
from lit_rl.text.commands import INVENTORY, YES_NO, template_of
from lit_rl.text.specs import NameSpec, QuestionSpec, WordSpec
from lit_rl.text.tokens import tokenise
from lit_rl.text.triples import EXIT, OPPOSITE, PLAYER, STATES

from . import prose
from .catalogue import DOORS, ITEMS, MADE_UP, ROOMS
from .engine import PROMPT, QaitGame
from .options import Kind, Setting
from .verbs import ALL_VERBS, SEARCH_VERBS
from .wordings import Templates

_GAMES, _STEPS = 20, 300
"""Training worlds that are played at random, for the words of the engine's replies."""

_COMMON = 0.005
"""A word in fewer than this share of the training wordings is not in the vocabulary."""

_MARKUP = re.compile(r"\[[^]]*\]|\{\w*\}")
_TWO_THINGS = ("take _ from _", "put _ on _", "insert _ into _")
_REAL_NAMES = (*ROOMS, *DOORS, *ITEMS)


def make_spec(
    kinds: Sequence[Kind], wordings: Templates, vocabulary: Path | None, vectors: Path | None
) -> Spec:
    """Only `verbs` depends on the kinds. Made-up words are `nodes`, and are not `names`."""
    asked = [tokenise(text.format("")) for text in chain(*wordings.values())]
    counts = Counter(word for tokens in asked for word in set(tokens))
    common = (word for word, count in counts.items() if count >= _COMMON * len(asked))
    words = sorted({*_builtin_words(), *common})
    lexicon = WordSpec.of(word_spec(words, None, vocabulary, vectors))
    _check_words(lexicon.words, f"{vocabulary}: this vocabulary")
    templates = [*map(template_of, ALL_VERBS), *_TWO_THINGS]
    return (
        NameSpec(sorted({PLAYER, EXIT, *STATES, *_REAL_NAMES}), templates).plain()
        | QuestionSpec(list(ALL_VERBS if "attribute" in kinds else SEARCH_VERBS)).plain()
        | replace(lexicon, nodes=sorted({*_REAL_NAMES, *MADE_UP})).plain()
    )


def check_spec(spec: Spec, owner: str) -> None:
    if WordSpec.fits(spec):
        _check_words(WordSpec.of(spec).words, f"the vocabulary of {owner}")


def _check_words(words: Sequence[str], owner: str) -> None:
    """Refuse a vocabulary in which some command or answer cannot be spelt."""
    needed = (*ALL_VERBS, *OPPOSITE, *YES_NO, INVENTORY, *_REAL_NAMES, *MADE_UP)
    missing = sorted({word for name in needed for word in name.split()}.difference(words))
    require(
        not missing,
        f"{owner} does not fit QAit: it lacks {len(missing)} of the words of commands and answers, "
        f"such as {', '.join(missing[:3])}",
    )


@cache
def _builtin_words() -> list[str]:
    tables = (*prose.ROOMS, prose.LOOKS, [prose.LID, PROMPT, *prose.QUESTIONS.values()])
    written = (chain(*table.values()) if isinstance(table, dict) else table for table in tables)
    texts = chain(*written, _REAL_NAMES, MADE_UP, ALL_VERBS, STATES, YES_NO, _replies())
    return sorted({word for text in texts for word in tokenise(_MARKUP.sub(" ", text))})


def _replies() -> Iterator[str]:
    rng, verbs = Random(0), [verb for verb in ALL_VERBS if verb != "wait"]
    for number in range(_GAMES):
        game = QaitGame.of(Setting().recipe("attribute", split_seed("train", number)).task())
        for _ in range(_STEPS):
            name = rng.choice(game.aside("word_masks"))
            senseless = f"{rng.choice(verbs)} {rng.choice([name, name.split()[-1]])}"
            command = rng.choice([senseless, rng.choice(game.admissible())])
            yield game.send("look" if command == "wait" else command)
