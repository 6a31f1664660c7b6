"""The spec of any text world, from a sample of play on its training tasks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from lit_rl.acting.batching import SingleEnv, small_seed
from lit_rl.core.records import Spec, Task
from lit_rl.text.commands import ANSWER, STOP, YES_NO, draw_by_template, split_command, template_of
from lit_rl.text.mentions import find_mentions
from lit_rl.text.specs import OTHER, GraphSchema, NameSpec, QuestionSpec, WordSpec
from lit_rl.text.tokens import tokenise
from lit_rl.text.triples import COMPASS, PLACING, PLAYER, Graph, nodes_of


class PlayedStep(NamedTuple):
    """One step of random play. A label that the environment does not give is empty."""

    text: str
    """The command and its reply."""
    goal: str
    admissible_commands: Sequence[str] = ()
    seen_graph: Graph = frozenset()
    full_graph: Graph = frozenset()
    answer: str | None = None
    expert_command: str | None = None


def random_play(
    env: SingleEnv, task: Task, labels: Sequence[str], expertise: float = 0.0
) -> Iterator[PlayedStep]:
    """Yield the steps of one episode, until it ends or offers no command.

    Args:
        env: It is asked for the `labels` as optional ones.
        task: The one to play.
        labels: Fields of `PlayedStep`.
        expertise: The share of steps at which it follows the expert.
    """
    rng, command, is_over = np.random.default_rng(task.seed), "", False
    options = {"task": task, "labels": labels, "optional": True}
    seen, info = env.reset(seed=small_seed(task.seed), options=options)
    while True:
        yield (step := PlayedStep(f"{command}\n{seen.text}", seen.goal, **info["labels"]))
        advice = step.expert_command if expertise and rng.random() < expertise else None
        commands = [advice] if advice else step.admissible_commands
        if is_over or not commands:
            return
        command = commands[draw_by_template(commands, rng)]
        seen, _, terminated, truncated, info = env.step(command)
        is_over = terminated or truncated


def make_spec(
    episodes: Sequence[Sequence[PlayedStep]],
    relations: Sequence[str],
    common: float,
    schema: GraphSchema | None = None,
) -> Spec:
    """`relations` join those that were seen. A name in a share `common` of episodes is common.

    Without a `schema`, one is inferred from the graphs.
    """
    steps = [*chain(*episodes)]
    commands = {command for step in steps for command in step.admissible_commands}
    commands |= {step.expert_command for step in steps if step.expert_command}
    templates = {split_command(command)[0] for command in commands} - {""}
    counts = Counter(name for episode in episodes for name in set().union(*map(_names, episode)))
    names = {name for name, count in counts.items() if count >= common * len(episodes)}
    texts = {*commands, *counts, *(text for step in steps for text in step[:2])}
    spec: Spec = {}
    graphs = {graph for step in steps for graph in (step.seen_graph, step.full_graph)}
    if found := {relation for graph in graphs for _, _, relation in graph}.union(relations):
        schema = schema or _schema(episodes, sorted(found - {OTHER}))
        names |= {schema.player, *schema.states}
        texts |= {relation.replace("_", " ") for relation in found}
        spec |= schema.plain()
    if spellings := {step.answer for step in steps if step.answer}:
        answers = {answer.lower() for answer in spellings}
        templates.add(STOP)
        verbs = {template.split()[0] for template in templates} - {ANSWER}
        fixed = answers.difference(*map(nodes_of, graphs)).union(YES_NO)
        texts |= {STOP, *fixed}
        usable = sorted(verb for verb in verbs if template_of(verb) in templates)
        cased = None if answers == spellings else sorted(spellings)
        spec |= QuestionSpec(usable, sorted(fixed), cased).plain()
    lexicon = WordSpec(sorted({word for text in texts for word in tokenise(text)}), sorted(counts))
    return spec | NameSpec(sorted(names), sorted(templates)).plain() | lexicon.plain()


def _names(step: PlayedStep) -> set[str]:
    arguments = (split_command(command)[1] for command in step.admissible_commands)
    return nodes_of(step.seen_graph | step.full_graph).union(*arguments)


def _schema(episodes: Sequence[Sequence[PlayedStep]], relations: list[str]) -> GraphSchema:
    graphs = {step.seen_graph or step.full_graph for step in chain(*episodes)} - {frozenset()}
    objects: dict[tuple[str, str], set[str]] = defaultdict(set)
    several: set[str] = set()  # The relations that can give one subject several objects.
    for graph in graphs:
        counts = Counter((subject, relation) for subject, _, relation in graph)
        several.update(relation for (_, relation), count in counts.items() if count > 1)
        for subject, object_, relation in graph:
            objects[subject, relation].add(object_)

    # The player is in every graph, and of such nodes it is the one that is in most places.
    graphs_with = Counter(node for graph in graphs for node in nodes_of(graph))
    always = [pair for pair in sorted(objects) if graphs_with[pair[0]] == len(graphs)]
    named = [pair for pair in sorted(objects) if pair[0] == PLAYER]
    player, located = max(
        named or always or [(PLAYER, "at")], key=lambda pair: len(objects.get(pair, ()))
    )
    unmentioned = {
        name
        for episode in episodes
        for before, step in zip([PlayedStep("", ""), *episode], episode, strict=False)
        for name in nodes_of(step.seen_graph) - nodes_of(before.seen_graph)
        if not find_mentions(tokenise(step.text), [name])
    }
    placing = {*relations}.difference(several, COMPASS).union(PLACING)
    states = sorted(unmentioned - {player})
    return GraphSchema([*relations, OTHER], states, player, located, sorted(placing))
