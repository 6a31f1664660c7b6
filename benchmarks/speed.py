"""Speed and memory, each beside its baseline in the same run. Use an otherwise idle machine."""

import itertools
import random
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pytorch_lightning as pl
import textworld
import torch
from lit_rl.datamodules.cooking.games import textworld_games
from lit_rl.datamodules.cooking.generator import generate
from lit_rl.datamodules.cooking.options import LEVELS, GameOptions
from lit_rl.datamodules.cooking.seeds import textworld_seeds
from lit_rl.datamodules.cooking_engine.engine import CookingGame
from lit_rl.datamodules.textworld.games import Launcher
from textworld.challenges.tw_cooking import cooking

import lit_rl
from benchmarks.store import Record, save
from lit_rl.loop import Collector

HARDEST = GameOptions(5, 5, 12, open=True, cook=True, cut=True, drop=True)


def cpu_seconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def engine() -> Record:
    """The same random admissible commands in both engines, on three real games a level.

    Ours is timed with its restarts and builds the graph. TextWorld is timed without its restarts,
    and only hands over the facts from which a graph would be built.
    """
    launcher, rng = Launcher(real=True), random.Random(0)
    asked = textworld.EnvInfos(admissible_commands=True, facts=True, last_action=True)
    steps, seconds = 0, dict.fromkeys(("textworld", "seen_graph", "full_graph"), 0.0)

    def ours(scenario: Any, graph: str, commands: list[str]) -> None:
        game = CookingGame(scenario)
        read_graph = getattr(game, graph)
        for command in commands:
            game.send(command)
            game.admissible()
            read_graph()

    for level in LEVELS.values():
        for entry in textworld_games(launcher.worker, level, "train", textworld_seeds("train"), 3):
            real = textworld.start(str(launcher.story(entry)), asked)
            for _ in range(10):
                game, commands = CookingGame(entry.scenario), list[str]()
                while len(commands) < 50 and not (game.won or game.lost):
                    commands.append(rng.choice(game.admissible()))
                    game.send(commands[-1])
                steps += len(commands)
                real.reset()
                seconds["textworld"] += cpu_seconds(partial(list, map(real.step, commands)))
                for graph in ("seen_graph", "full_graph"):
                    seconds[graph] += cpu_seconds(partial(ours, entry.scenario, graph, commands))
    return {"steps": steps, **{name: steps / spent for name, spent in seconds.items()}}


def generator() -> Record:
    """Games a second. TextWorld's figure is for what `tw-make` does before its last compile."""

    def ours(kinds: list[GameOptions]) -> float:
        games = zip(range(2000), itertools.cycle(kinds), strict=False)
        return 2000 / cpu_seconds(lambda: [generate(kind, "train", seed) for seed, kind in games])

    start = time.perf_counter()  # Its compiler is another process.
    for seed, level in enumerate(LEVELS.values()):
        options = textworld.GameOptions()
        options.seeds = seed
        cooking.make({**vars(level), "split": "train", "recipe_seed": 0}, options)
    theirs = len(LEVELS) / (time.perf_counter() - start)
    return {"levels": ours(list(LEVELS.values())), "hardest": ours([HARDEST]), "textworld": theirs}


class TakeTurns(pl.Callback):
    """Runs the bare loop in turns with the Trainer, so that a change of machine speed hits both.

    Each goes first half the time, since whichever goes second finds some caches warm.
    """

    bare: ClassVar[Iterator[None]]
    seconds = 0.0

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        if trainer.global_step % 100 == 50:
            self._advance(100)

    def on_train_end(self, *_: Any) -> None:
        self._advance(None)

    def _advance(self, updates: int | None) -> None:
        start = time.perf_counter()
        list(itertools.islice(self.bare, updates))
        TakeTurns.seconds += time.perf_counter() - start


def training() -> Record:
    """`cooking/seen-graph` with wandb and checkpoints, against a bare loop of the same work."""
    with tempfile.TemporaryDirectory() as folder:
        options: Record = {
            "run_dir": folder,
            "wandb.mode": "offline",
            "trainer.callbacks": [TakeTurns],
        }
        options["trainer.max_epochs"] = 2
        bare, full = (lit_rl.build("cooking/seen-graph", options) for _ in range(2))
        for experiment in (bare, full):
            experiment.data.tasks("valid")
        TakeTurns.bare = bare_loop(bare)
        start = time.perf_counter()
        full.fit()
        both = time.perf_counter() - start
        last = full.run_dir / "checkpoints" / "last.ckpt"
        weights = torch.load(last, weights_only=True)["state_dict"]
        for name, tensor in bare.agent.state_dict().items():
            assert torch.equal(tensor, weights[name]), "the two loops did different work"
        file_size = last.stat().st_size

    buffer = bare.agent.streams["replay"].buffer
    state = buffer.state_dict()
    columns = [*state["columns"].values(), state["priorities"]]
    views = {id(view): view for c in columns if c.dtype == object for view in c.ravel()}
    memory = sum(c.nbytes for c in columns) + sum(map(sys.getsizeof, views.values()))
    return {
        "bare_seconds": TakeTurns.seconds,
        "lightning_seconds": both - TakeTurns.seconds,
        "transitions": len(buffer),
        "replay_bytes": memory / len(buffer),
        "checkpoint_bytes": file_size / len(buffer),
    }


def bare_loop(experiment: Any) -> Iterator[None]:
    """Collection, updates and validation, with no Trainer, callback, logger or checkpoint."""
    agent, data, config = experiment.agent, experiment.data, experiment.agent.config
    plan, stream = Collector(**config["collector"]), agent.streams["replay"]
    env, source, progress = data.make_env(training=True), data.task_source(), agent.progress
    rng = np.random.default_rng(agent.seed)
    rng.integers(2**63)  # The collector seeds torch with this draw.
    optimizer = agent.configure_optimizers()

    def collect() -> None:
        while progress.env_steps < plan.warmup_steps + progress.updates * plan.steps_per_update:
            tasks = source.sample(plan.episodes, rng)
            seeds = rng.integers(2**63, size=len(tasks)).tolist()
            for episode in agent.collect(env, tasks, seeds):
                stream.buffer.add(stream.adder(episode))
                progress.env_steps += episode.length

    def closure() -> None:
        batch = stream.collate(stream.buffer.sample(stream.batch_size, rng))
        loss = agent.training_step({"replay": batch}, 0)
        optimizer.zero_grad()
        loss.backward()
        online = agent.command_generator.parameters()
        torch.nn.utils.clip_grad_norm_(online, config["trainer"]["gradient_clip_val"])

    collect()
    for _ in range(config["trainer"]["max_epochs"]):
        for _ in range(plan.updates_per_epoch):
            agent.optimizer_step(0, 0, optimizer, closure)
            progress.updates += 1
            collect()
            yield
        tasks = data.tasks("valid")
        for start in range(0, len(tasks), 100):
            agent.play(data.make_env(training=False), tasks[start : start + 100])


def main() -> None:
    warnings.simplefilter("ignore")
    record = {}
    for measure in (engine, generator, training):
        record[measure.__name__] = measure()
        print(measure.__name__, record[measure.__name__], flush=True)
    save("speed", record)


if __name__ == "__main__":
    main()
