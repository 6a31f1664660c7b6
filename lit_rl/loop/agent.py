"""The base of every agent."""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import numpy as np
import torch

import lit_rl
from lit_rl.acting import rollout
from lit_rl.acting.reference import ExpertActor
from lit_rl.core.arguments import Recorded, take_config
from lit_rl.core.errors import require, require_finite
from lit_rl.core.protocols import Actor, Env
from lit_rl.core.records import Array, Episode, Progress, Round, Spec, Task
from lit_rl.core.specs import TypedSpec, check_requirements
from lit_rl.core.tracebacks import no_silent_exit
from lit_rl.io.home import with_home, without_home
from lit_rl.loop import checkpoint_file, ranks
from lit_rl.loop.checkpoint_file import KEY, STAGES, read_checkpoint
from lit_rl.loop.dataset import Stream
from lit_rl.loop.finite import FiniteCheck
from lit_rl.loop.gradients import gradient_norm, gradients_of
from lit_rl.loop.hyperparameters import completed, rebuilt
from lit_rl.loop.module import LightningModule
from lit_rl.loop.stages import load_weights, weights_of
from lit_rl.loop.studying import study_sample
from lit_rl.loop.trust import remember
from lit_rl.zoo import find_checkpoint

if TYPE_CHECKING:
    import pytorch_lightning as pl

    from lit_rl.loop.collector import Collector
    from lit_rl.loop.datamodule import TaskDataModule


__all__ = ["STAGES", "Agent", "Validation"]


@dataclass(frozen=True)
class Validation:
    """How one set of weights did."""

    score: float
    steps: float
    updates: int
    setting: int
    """A checksum of the tasks and conditions. Only scores of one setting can be compared."""


class Agent(Recorded, LightningModule):
    """The LightningModule that every agent derives from.

    A subclass gives an `actor` and, if it learns, `streams`, a `training_step` and an optimiser.
    Validation, testing and prediction all play the datamodule's tasks with `actor(explore=False)`.

    Args:
        spec: The datamodule's `spec`, with its vocabulary and sizes. The command line fills it in.
    """

    watched: tuple[str, ...] = ("train/score", "val/score")
    """The metrics that the progress bar shows."""
    precisions: tuple[str, ...] = ()
    """The values of `trainer.precision` that it can run under, unless it can run under all."""
    requires: tuple[type[TypedSpec], ...] = ()
    """What it needs of the data. Data without it is refused when the agent is built."""
    collection: ClassVar[Mapping[str, Any]] = {}
    """The arguments of the `Collector` that it gets if the trainer has none."""

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        check_requirements(type(self).__name__, self.requires, spec)
        self.spec = spec
        take_config(self)  # Now, before any argument changes.
        self.streams: dict[str, Stream] = {}
        self.judging_labels: frozenset[str] = frozenset()
        """The labels that an evaluation records for `judge`. The actor is not shown them."""
        self.teaching_labels: frozenset[str] = frozenset()
        """The labels that collection records for the adders. The actor is not shown them."""
        self.aids: frozenset[str] = frozenset()
        """Privileged information that is no label, such as a pretrained model. A submodule may
        declare some too."""
        self.training_aids: frozenset[str] = frozenset()
        """Privileged information in training alone, such as a shaped reward."""
        self.taught_with: list[str] | None = None
        """The `training_help` of its weights, if a checkpoint or a fit has recorded it."""
        self.progress = Progress()
        self.config: dict[str, Any] = {}
        """What built this agent. Checkpoints carry it, so that they need nothing else."""
        self.run_id: str | None = None
        """The id of the run that trains or trained it, which is also that of its wandb run."""
        self.changes: list[dict[str, Any]] = []
        """For each resume that changed options, the `updates` by then and those `options`."""
        self.seen_tasks: set[str] = set()
        """The ids of the tasks that it was trained or validated on. Tests leave them out."""
        self.evaluated: list[Episode] = []
        self.scores: dict[str, float] = {}
        """The episodes and the metrics of the latest validation, test or prediction."""
        self.validation: Validation | None = None
        self._recorded: dict[str, tuple[float | torch.Tensor, int]] = {}
        """A sum and a count for each name."""
        self._check_finite = FiniteCheck()

    @classmethod
    def load_from_checkpoint(  # type: ignore[override]
        cls,
        checkpoint_path: str | Path,
        map_location: str | torch.device | None = None,
        *,
        strict: bool | None = None,
        weights_only: bool | None = None,
        **kwargs: Any,
    ) -> Self:
        """Rebuild an agent from a file or `zoo:NAME`, whatever built it.

        Args:
            checkpoint_path: It must hold an agent of this class, or of a subclass.
            map_location: The device to move it to. By default it stays on the CPU.
            strict: With False, weights may be missing or left over.
            weights_only: Has no effect, since a checkpoint is never unpickled.
            kwargs: Constructor arguments that replace the stored ones.
        """
        path = find_checkpoint(str(checkpoint_path))
        checkpoint = read_checkpoint(path)
        agent = rebuilt(cls, path, checkpoint, kwargs)
        load_weights(agent, checkpoint["state_dict"], path, strict is not False)
        agent.on_load_checkpoint(checkpoint)
        stored = without_home(checkpoint[KEY]["config"] or {})
        agent.config = {key: stored[key] for key in ("seed_everything", "data") if key in stored}
        if kwargs and agent.taught_with is None and stored:  # Ask the agent as it was trained.
            agent.taught_with = cls.load_from_checkpoint(path).training_help
        return agent.to(map_location) if isinstance(map_location, str | torch.device) else agent

    def load_parts(
        self, weights: Mapping[str, torch.Tensor], parts: Sequence[str], source: object
    ) -> None:
        """Load only the submodules with these dotted names, and any frozen `stages`."""
        frozen = tuple(f"{name}." for name in self.stages)
        staged = {key: value for key, value in weights.items() if key.startswith(frozen)}
        load_weights(self, self.state_dict() | staged, source)
        for part in parts:
            given = weights_of({"state_dict": weights}, part)
            require(bool(given), f"{source}: has no weights of a submodule {part}")
            require(part in dict(self.named_modules()), f"this agent has no submodule {part}")
            load_weights(self.get_submodule(part), given, source)

    @property
    def hparams(self) -> MutableMapping[str, Any]:
        """Its arguments besides `spec`, with their defaults, as the plain data of a config."""
        hparams = super().hparams
        if not hparams:
            hparams.update(self._model_config().get("init_args") or {})
        return hparams

    def _model_config(self) -> dict[str, Any]:
        if "model" not in self.config:
            self.config["model"] = completed(type(self), take_config(self))
        return dict(self.config["model"])

    def configure_callbacks(self) -> list["pl.Callback"]:
        """Give a trainer the `Collector` and the logging that it lacks, and record its config."""
        from lit_rl.loop.collector import Collector, find_callback  # These import Lightning.
        from lit_rl.loop.reporter import Reporter

        trainer, added = self.trainer, list["pl.Callback"]()
        self.check_precision(trainer)
        collector = find_callback(trainer, Collector)
        if trainer.state.fn == "fit":
            require(bool(self.streams), "this agent has nothing to learn: only test it")
            if collector is None:
                added.append(collector := Collector(**self.collection))
            if "trainer" not in self.config:  # Or it came from `lit_rl.build` or the command line.
                self._record_config(collector)
        return added if find_callback(trainer, Reporter) else [*added, Reporter(stock=True)]

    def _record_config(self, collector: "Collector") -> None:
        """So that `lit-rl test` and `lit_rl.load` open the checkpoints of a stock trainer."""
        self.config = {"model": self._model_config()}
        for key, part in (("data", self._data), ("collector", collector)):
            self.config[key] = completed(type(part), take_config(part))
        self.config["collector"] = self.config["collector"]["init_args"]
        if torch.initial_seed() < 2**32:
            self.config["seed_everything"] = torch.initial_seed()
        remember(self.config)

    def check_precision(self, trainer: "pl.Trainer") -> None:
        require(
            not self.precisions or trainer.precision in self.precisions,
            f"this agent's trainer.precision must be {' or '.join(self.precisions)}",
        )

    def actor(self, explore: bool) -> Actor:
        """Return the current policy: the one that collects, or the one that is evaluated."""
        raise NotImplementedError

    def meet(self, env: Env) -> Env:
        """Override it to wrap the environment that the actor plays in."""
        return env

    def judge(self, episodes: list[Episode]) -> list[Episode]:
        """Override it to add metrics of your own to the outcomes of evaluated episodes."""
        return episodes

    def summarise(self, episodes: list[Episode]) -> dict[str, float]:
        """The metrics of a whole evaluation, `score` first. By default, the outcomes' means."""
        means = self._data.outcome_means()
        means.update(episodes)
        return means.compute()

    @property
    def declared_help(self) -> list[str]:
        """The privileged information that it is given when it is evaluated."""
        aids = (getattr(module, "aids", ()) for module in self.modules())
        with self._acting():
            return sorted(self.actor(explore=False).help.union(*aids))

    @property
    def training_help(self) -> list[str]:
        """The privileged information of its training, and of the runs that it builds on."""
        if self.taught_with is None:
            return self.present_training_help()
        stages = (stage.get("training_help", ()) for stage in self.stages.values())
        return sorted({*self.taught_with}.union(*stages))  # A stage may have been swapped since.

    def present_training_help(self) -> list[str]:
        """What training it as it is now built would give it. Nothing, if it does not learn."""
        aids = [getattr(module, "training_aids", ()) for module in self.modules()]
        aids += [stage.get("training_help", ()) for stage in self.stages.values()]
        if self.streams:
            with self._acting():
                aids += [self.declared_help, self.actor(explore=True).help, self.teaching_labels]
        return sorted(set[str]().union(*aids))

    @property
    def stages(self) -> dict[str, Any]:
        """Plain data on each submodule that an earlier run trained. Results record it."""
        return {
            name: {key: stage[key] for key in stage if key not in ("spec", "init_args")}
            for name, stage in self.spec.get(STAGES, {}).items()
        }

    @property
    def specs(self) -> dict[str, Spec]:
        """Its own spec and those of its `stages`, by whose they are."""
        earlier = self.spec.get(STAGES, {}).values()
        return {"the agent": self.spec} | {stage["ckpt_path"]: stage["spec"] for stage in earlier}

    @property
    def plays_untrained(self) -> bool:
        """Whether it can be evaluated with no checkpoint: by default, if no weight of it learns."""
        return not any(weights.requires_grad for weights in self.parameters())

    @property
    def finished(self) -> bool:
        """Whether nothing is left to learn, so that training stops. All ranks must agree."""
        return False

    @property
    def findings(self) -> str:
        """What `lit-rl fit` prints at its end, if anything."""
        return ""

    def play(
        self, env: Env, tasks: Sequence[Task], seeds: int | Sequence[int] = 0
    ) -> list[Episode]:
        """Evaluate the tasks, without gradients or dropout. The episodes have transcripts."""
        with self._acting():
            actor, labels = self.actor(False), self.judging_labels
            return self.judge(list(rollout(actor, self.meet(env), tasks, seeds, True, labels)))

    def collect(
        self, env: Env, tasks: Sequence[Task], seeds: int | Sequence[int] | Array = 0
    ) -> Round:
        """Play the tasks with the exploring actor, and return episodes for the adders."""
        self._check_finite.settle()
        with self._acting():
            actor, labels = self.actor(True), self.teaching_labels
            return rollout(actor, self.meet(env), tasks, seeds, labels=labels)

    def prepare(self, env: Env, draw: Callable[[int], list[Task]]) -> Round | None:
        """Play the sample that any submodule wants to `study` before training, and return it."""
        return study_sample(self, env, draw)

    def _prepare_without_fit(self) -> None:
        """For an agent that is evaluated untrained, and so has had no collector to `prepare` it."""
        data, rng = self._data, np.random.default_rng(self.seed)
        self.prepare(data.make_env(training=True), lambda n: data.task_source().sample(n, rng))

    def sampling_actor(self, is_listed: bool) -> Actor:
        """The player of that sample, in a world that lists its admissible commands or not."""
        return ExpertActor(mistakes=1.0)

    @contextmanager
    def _acting(self) -> Iterator[None]:
        modes = [(module, module.training) for module in self.modules()]
        self.eval()
        try:
            with torch.no_grad(), no_silent_exit():
                yield
        finally:
            for module, mode in modes:
                module.training = mode

    def record(self, **values: float | torch.Tensor) -> None:
        """Note values in `training_step`, to be logged as means. `self.log` costs far more.

        A tensor stays on its device until it is logged, so that a GPU is not waited for.
        """
        for name, value in values.items():
            if isinstance(value, torch.Tensor):
                value = value.item() if value.is_cpu else value.detach().float()
            total, count = self._recorded.get(name, (0.0, 0))
            self._recorded[name] = total + value, count + 1

    def take_recorded(self) -> dict[str, float]:
        """The means of what was recorded since the last call."""
        means = {name: float(total) / count for name, (total, count) in self._recorded.items()}
        self._recorded.clear()
        return means

    def on_before_backward(self, loss: torch.Tensor) -> None:
        if self.trainer.world_size == 1:
            self._check_finite(loss)
        elif not self._checks_gradients:
            require_finite("the loss", *ranks.summed(self.trainer, [loss.item()]))

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        if self._checks_gradients and (gradients := gradients_of(optimizer)):
            self._check_finite(gradient_norm([each.to_dense() for each in gradients]))

    @property
    def _checks_gradients(self) -> bool:
        """Ranks agree on their shared gradients with no message. Scaled ones may overflow."""
        trainer = self.trainer
        return trainer.world_size > 1 and not getattr(trainer.precision_plugin, "scaler", None)

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        if isinstance(batch, dict):
            return {name: part.to(device) for name, part in batch.items()}
        return batch  # Tasks stay where they are.

    def validation_step(self, tasks: Sequence[Task], batch_idx: int) -> None:
        """Every rank gets the whole batch, plays a share, and ends with all the episodes."""
        self._check_finite.settle()
        count = self.trainer.world_size
        share = tasks[self.global_rank :: count]
        played = self.play(self._data.make_env(training=False), share, self.seed) if share else []
        shares = ranks.gathered(self.trainer, [replace(e, views=None, choices={}) for e in played])
        episodes = [shares[place % count][place // count] for place in range(len(tasks))]
        if not batch_idx:
            self.evaluated = []
        self.evaluated += episodes

    def test_step(self, tasks: Sequence[Task], batch_idx: int) -> None:
        self.validation_step(tasks, batch_idx)

    def predict_step(self, tasks: Sequence[Task], batch_idx: int) -> list[Episode]:
        self.validation_step(tasks, batch_idx)
        return self.evaluated[-len(tasks) :]

    @property
    def attached_trainer(self) -> "pl.Trainer | None":
        """The trainer, or None where the agent is used without one."""
        try:
            return self.trainer
        except RuntimeError:
            return None

    @property
    def world_size(self) -> int:
        """The number of processes that train it."""
        return trainer.world_size if (trainer := self.attached_trainer) else 1

    @property
    def _data(self) -> "TaskDataModule":
        return cast("TaskDataModule", self.trainer.datamodule)  # type: ignore[attr-defined]

    @property
    def seed(self) -> int:
        """The seed of collection, sampling and evaluation: the config's, or else torch's."""
        seed = self.config.get("seed_everything")
        return seed if type(seed) is int else torch.initial_seed()

    def on_validation_epoch_end(self) -> None:
        self._summarise("val/")
        conditions = with_home(without_home(self._data.conditions))  # As a resume will spell them.
        setting = [episode.task.id for episode in self.evaluated], conditions
        self.validation = Validation(
            self.scores["val/score"],
            self.scores["val/steps"],
            self.progress.updates,
            zlib.crc32(json.dumps(setting).encode()),
        )

    def validation_bonus(self, scores: Mapping[str, float]) -> float:
        """Override it to let other validation `scores` besides `val/score` choose `best.ckpt`."""
        return 0.0

    def on_test_epoch_end(self) -> None:
        self._summarise("test/")

    def _summarise(self, prefix: str) -> None:
        from lit_rl.loop.collector import find_callback
        from lit_rl.loop.reporter import Reporter

        self.scores = {prefix + k: value for k, value in self.summarise(self.evaluated).items()}
        reporter = find_callback(self.trainer, Reporter)
        is_reported = reporter is not None and reporter.logs_scores(self.trainer)
        self.log_dict(self.scores, logger=False if is_reported else None)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self._check_finite.settle()
        for name, weights in self.named_parameters():
            if weights.requires_grad:
                require_finite(name, weights.detach().sum().item())
        checkpoint[self.CHECKPOINT_HYPER_PARAMS_KEY] = self._model_config().get("init_args", {})
        checkpoint[KEY] = {
            "format": checkpoint_file.FORMAT,
            "version": lit_rl.__version__,
            "config": self.config,
            "spec": self.spec,
            "progress": asdict(self.progress),
            "validation": self.validation and asdict(self.validation),
            "scores": {k: float(v) for k, v in self.scores.items() if k.startswith("val/")},
            "seen_tasks": sorted(self.seen_tasks),
            "training_help": self.training_help,
            "run": self.run_id,
            "changes": self.changes,
        }
        checkpoint |= checkpoint_file.with_paths(checkpoint, without_home)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint_file.migrate(checkpoint)  # A stock trainer has read it by itself.
        checkpoint |= checkpoint_file.with_paths(checkpoint, with_home)  # For stock callbacks.
        ours = checkpoint[KEY]
        require(
            {**ours["spec"], STAGES: None} == {**self.spec, STAGES: None},
            "the checkpoint has another vocabulary than this agent",
        )
        self.progress = Progress(**ours["progress"])
        self.validation = ours["validation"] and Validation(**ours["validation"])
        self.seen_tasks |= set(ours["seen_tasks"])
        self.taught_with = ours.get("training_help", self.taught_with)
