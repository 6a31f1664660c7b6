"""The ways to word each question: ours, the published ones, or those of a user's file."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from lit_rl.core.errors import UserError, did_you_mean, require
from lit_rl.core.splits import SPLITS, Split
from lit_rl.io.data_options import optional_path
from lit_rl.io.json_values import as_list
from lit_rl.io.yaml_files import NotYamlError, read_yaml

from .catalogue import ITEMS
from .options import Mode
from .prose import QUESTIONS
from .questions import TOPICS

Named = Literal["varied", "published", "plain"]
Templates = Mapping[str, Sequence[str]]
"""By topic."""
Wordings = Mapping[Split, Templates]

_PUBLISHED = {
    "location": "where is the {} ?",
    "existence": "is there any {} in the world ?",
    "edible": "is {} edible ?",
    "drinkable": "is {} drinkable ?",
    "portable": "can one put {} into pocket ?",
    "openable": "is it possible to open {} ?",
    "cuttable": "can {} be cut ?",
    "sharp": "can one cut anything with a {} ?",
    "heat_source": "can one cook things with the {} ?",
    "cookable": "can the {} be cooked ?",
    "holder": "can {} hold things ?",
}
"""The benchmark's own questions, from game_generator.py of qait_public."""

_TEMPLATE = re.compile(r"[^{}]*(?<!\w)\{\}(?!\w)[^{}]*")
_LONGEST = 300


def usual_wordings(mode: Mode) -> Named:
    return "published" if mode == "faithful" else "varied"


def chosen_wordings(given: Named | Path | str, mode: Mode) -> Wordings:
    """A file's wordings serve every split. A topic that it leaves out has those of the mode."""
    if given in get_args(Named):
        return named_wordings(given)
    path = optional_path("wordings", given)
    assert path is not None
    hint = did_you_mean(str(given), get_args(Named))
    require(path.exists() or not hint, f"there are no wordings {str(given)!r}{hint}")
    written, usual = _read(path), named_wordings(usual_wordings(mode))
    return {split: {**usual[split], **written} for split in SPLITS}


@cache
def named_wordings(name: Named) -> Wordings:
    """Of the varied ones, each split has its own. Training has the plain and published ones too."""
    if name != "varied":
        table = QUESTIONS if name == "plain" else _PUBLISHED
        return {split: {topic: [text] for topic, text in table.items()} for split in SPLITS}
    written = read_yaml(Path(__file__).with_suffix(".yaml"), fast=True)
    for topic, templates in written["train"].items():
        templates += QUESTIONS[topic], _PUBLISHED[topic]
    return written


def _read(path: Path) -> Templates:
    try:
        written = read_yaml(path, "must map each topic, such as location, to a list of templates")
    except NotYamlError as error:
        raise UserError(f"{error}; put each template in quotes") from error
    require(bool(written), f"{path}: has no topic")
    found = {}
    for topic, listed in written.items():
        hint = did_you_mean(str(topic), QUESTIONS) or f"; use {', '.join(QUESTIONS)}"
        require(topic in QUESTIONS, f"{path}: unknown topic {topic!r}{hint}")
        templates = as_list(listed)
        require(bool(templates), f"{path}: {topic} has no template")
        for number, template in enumerate(templates, start=1):
            where = f"{path}: template {number} of {topic}"
            require(isinstance(template, str), f"{where} is not text: put it in quotes")
            require(len(template) <= _LONGEST, f"{where} is longer than {_LONGEST} characters")
            require(
                bool(_TEMPLATE.fullmatch(template)),
                f"{where} needs {{}} once, as a word of its own, and no other brace: {template!r}",
            )
            if topic in ("location", "existence") and (other := _rival(template)):
                raise UserError(f"{where} names {other} too, which could be taken for its subject")
        found[topic] = [" ".join(template.split()) for template in templates]
    return found


def _rival(template: str) -> str:
    """A thing in its own words that an agent would ask after, in the place of some subject."""
    read = ((name, TOPICS.split(template.format(name))[0]) for name in ITEMS)
    return next((subject for name, subject in read if subject != name), "")
