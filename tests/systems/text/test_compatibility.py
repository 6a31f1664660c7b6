"""Every submodule of the text agents in every text world. docs/extending.md shows the table."""

from functools import partial

import numpy as np
import torch
from helpers import ROOT
from lit_rl.datamodules.cooking import CookingData
from lit_rl.datamodules.gym import GymData
from lit_rl.datamodules.imrc import ImrcData
from lit_rl.datamodules.qait import QaitData
from tiny_models import saved_model

from lit_rl import modules
from lit_rl.agents import QuestionDQN, TextDQN, TextPPO, UpdaterTrainer
from lit_rl.core.errors import UserError
from lit_rl.reporting.tables import markdown_table

BASES = modules.GraphUpdater, modules.CommandGenerator, modules.Answerer
SUBMODULES = [
    kind
    for base in BASES
    for kind in map(partial(getattr, modules), modules.__all__)
    if isinstance(kind, type) and issubclass(kind, base)
    if kind not in (*BASES, modules.LearnedUpdater)
]
REASONS = {
    "needs questions to answer": "no question",
    "needs documents to search": "no document",
    "needs named things to act on": "no things",
    "seen_graph": "no true graph",
    "full_graph": "no true graph",
    "description": "no description",
    "recipe": "no recipe",
    "word_masks": "no word masks",
}
"""What a refusal may say. Each is something that the task itself lacks."""
GENERATORS = {
    modules.QaNetReader: modules.QuerySlots,
    modules.PointerAnswerer: modules.QuestionSlots,
    modules.MentionAnswerer: modules.MentionScorer,
}
"""These answerers need a certain generator."""
UPDATERS = {
    modules.GraphAnswerer: modules.SeenGraph,
    modules.MentionScorer: modules.MentionGraph,
    modules.MentionAnswerer: modules.MentionGraph,
}


def worlds():
    few = {"train_tasks": 4, "valid_tasks": 2, "test_tasks": 2, "max_steps": 4}
    return {
        "Cooking": CookingData(levels=[1], generator="builtin", train_max_steps=4, **few),
        "QAit": QaitData(train_max_steps=4, valid_tasks=2, test_tasks=2, max_steps=4),
        "iMRC": ImrcData(dataset="builtin", **few | {"train_tasks": 32}),
        "Errands": GymData("errands.Errands", **few),
        "Harbour": GymData("harbour.Harbour", **few),
    }


def agent_with(kind, made, spec):
    if issubclass(kind, modules.LearnedUpdater):
        return UpdaterTrainer(spec, made, batch_size=2)
    if issubclass(kind, modules.GraphUpdater):
        return TextDQN(spec, made, batch_size=2)
    updater = UPDATERS.get(kind, modules.NoGraph)
    if kind is modules.HubGenerator:
        agent = TextPPO(spec, graph_updater=updater, command_generator=made, self_imitation=0)
        agent.training_step = lambda batches, _: -agent.evaluate(batches["fresh"]).log_probs.sum()
        return agent
    if issubclass(kind, modules.CommandGenerator):
        return TextDQN(spec, updater, made, batch_size=2)
    made(spec)  # So that a refusal is the answerer's.
    generator = GENERATORS.get(kind, modules.TextScorer)
    return QuestionDQN(spec, made, graph_updater=updater, command_generator=generator)


def cell(kind, made, data):
    """It works if it plays, and if a training step gives its weights a finite gradient."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    try:
        agent = agent_with(kind, made, data.spec)
        source, env = data.task_source(), data.make_env(training=True)
        agent.prepare(env, lambda count: source.sample(16, rng))
        for seed in range(10):
            episodes = agent.collect(env, source.sample(8, rng), seed)
            for stream in agent.streams.values():
                stream.add(episodes)
            if all(len(stream.buffer) for stream in agent.streams.values()):
                break
        agent.play(data.make_env(training=False), data.tasks("valid")[:1])
    except UserError as error:
        line, *more = str(error).splitlines()
        return next((label for words, label in REASONS.items() if words in line and not more), line)
    submodule = next(module for module in agent.modules() if isinstance(module, kind))
    if weights := [weights for weights in submodule.parameters() if weights.requires_grad]:
        batches = {name: stream.batch(rng) for name, stream in agent.streams.items()}
        gradients = torch.autograd.grad(agent.training_step(batches, 0), weights, allow_unused=True)
        assert 0 < sum(each.abs().sum() for each in gradients if each is not None) < np.inf
    return "works"


def test_each_submodule_works_in_each_world_or_the_task_lacks_what_it_needs(tiny_reader):
    data, rows = worlds(), []
    writer = {"name": saved_model("byt5", "model"), "context": 64, "reply": 80}
    options = {modules.PretrainedReader: {"name": str(tiny_reader)}, modules.HubGenerator: writer}
    for kind in SUBMODULES:
        made = partial(kind, **options[kind]) if kind in options else kind
        role = next(base.__name__ for base in BASES if issubclass(kind, base))
        rows.append([f"`{kind.__name__}`", role, *(cell(kind, made, d) for d in data.values())])
    table = markdown_table(["Submodule", "Base", *data], rows)
    assert {found for row in rows for found in row[2:]} <= {"works", *REASONS.values()}
    assert table in (ROOT / "docs/extending.md").read_text(encoding="utf-8"), table
