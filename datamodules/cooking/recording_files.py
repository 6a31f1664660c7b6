"""Reads GATA's cmd_gen.0.2 and obs_gen.0.1 files."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from lit_rl.core.errors import require
from lit_rl.core.records import Task
from lit_rl.io.files import parse_json, read_json
from lit_rl.text.graph_commands import VERBS, Edit, apply
from lit_rl.text.triples import RELATIONS, Graph, Triple

from ..textworld.games import refusing_damage

_FIRST_COMMAND = "restart"

Example = dict[str, Any]


class Recording(NamedTuple):
    """Steps that follow each other: along a game's walkthrough, or off one of its states."""

    task: Task
    game: str
    commands: tuple[str, ...]
    """[T]; the one before a game's opening is empty."""
    texts: tuple[str, ...]
    graphs: tuple[Graph, ...]
    """[T + 1] seen graphs, from the one before the first step. Empty if the file has none."""


def read_recordings(path: Path) -> list[Recording]:
    """Every example of the file is in exactly one recording."""
    document = read_json(path)
    with refusing_damage(f"{path}: not in the format of cmd_gen or obs_gen"):
        if isinstance(document, list):
            recordings = [_recording(episode, None) for episode in document if episode]
        else:
            graph = _graph_reader(document["graph_index"], path)
            recordings = [_recording(chain, graph) for chain in _chains(document["examples"])]
    require(bool(recordings), f"{path}: holds no examples")
    return recordings


def _chains(examples: list[Example]) -> list[list[Example]]:
    """Step [i, 0] follows [i - 1, 0]. A branch [i, 1], [i, 2], ... is a chain of its own."""
    chains: list[list[Example]] = []
    waiting: dict[tuple[str, int, int], list[Example]] = {}
    for example in examples:
        game, (along, off) = example["game"], example["step"]
        chain = waiting.pop((game, along, off), None)
        if chain is None:
            chains.append(chain := [])
        chain.append(example)
        waiting[(game, along, off + 1) if off else (game, along + 1, 0)] = chain
    return chains


def _recording(examples: list[Example], graph: Callable[[Any], Graph] | None) -> Recording:
    commands = [example["previous_action"].strip() for example in examples]
    texts = tuple(example["observation"].strip() or "nothing" for example in examples)
    graphs = []
    if graph is not None:
        graphs.append(graph(examples[0]["previous_graph_seen"]))
        for example in examples:
            graphs.append(apply(graphs[-1], map(_edit, example["target_commands"])))
    game, (along, off) = str(examples[0]["game"]), examples[0]["step"]
    key = hashlib.sha256(json.dumps([game, along, off, commands, texts]).encode()).hexdigest()[:16]
    typed = tuple("" if command == _FIRST_COMMAND else command for command in commands)
    return Recording(Task(key, name=f"{game}/{along}.{off}"), game, typed, texts, tuple(graphs))


def _graph_reader(index: str | dict[str, Any], path: Path) -> Callable[[Any], Graph]:
    tables = parse_json(index, path) if isinstance(index, str) else index

    @cache
    def triple(number: int) -> Triple:
        subject, object_, relation = map(str, tables["relations"][str(number)])
        names = tables["entities"]
        return _triple(names[subject], names[object_], tables["relation_types"][relation])

    return lambda number: frozenset(map(triple, tables["graphs"][str(number)]))


def _edit(command: str) -> Edit:
    verb, *parts = (part.strip() for part in command.split(","))
    if verb not in VERBS or len(parts) != 3:
        raise ValueError(f"{command[:80]!r} is no graph command")
    return Edit(verb, _triple(*parts))


def _triple(subject: str, object_: str, relation: str) -> Triple:
    if relation not in RELATIONS:
        raise ValueError(f"unknown relation {relation[:80]!r}")
    return subject.lower().replace(" - ", "-"), object_.lower().replace(" - ", "-"), relation
