"""LightningCLI in subclass mode, with our options, callbacks and one-line errors."""

import argparse
import json
import pkgutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

import pytorch_lightning as pl
import torch
import yaml
from jsonargparse import Namespace
from jsonargparse.typing import PositiveInt, register_type
from pytorch_lightning.callbacks import (
    BatchSizeFinder,
    Checkpoint,
    LearningRateFinder,
    ModelCheckpoint,
    ProgressBar,
)
from pytorch_lightning.cli import LightningArgumentParser, LightningCLI
from pytorch_lightning.plugins import CheckpointIO

import lit_rl.loop.callbacks
import lit_rl.modules  # noqa: F401  A class can be named without its package once it is imported.
from lit_rl.core.errors import UserError, require
from lit_rl.core.records import Spec
from lit_rl.experiment.error_handling import one_line_errors
from lit_rl.experiment.hardware import ONE_CPU, place_trainer
from lit_rl.experiment.option_errors import condense
from lit_rl.experiment.option_numbers import check_numbers
from lit_rl.experiment.shipped import Config
from lit_rl.experiment.tracking import WandbOptions
from lit_rl.io.files import expanded
from lit_rl.io.home import with_home, without_home
from lit_rl.loop import Agent, Collector, TaskDataModule
from lit_rl.loop.checkpoint_io import AtomicCheckpointIO
from lit_rl.loop.class_paths import with_public_paths
from lit_rl.loop.hyperparameters import ConfigParser, takes_spec, without_default_rates
from lit_rl.loop.step_limit import StepLimit

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_TRAINER_DEFAULTS = {
    **ONE_CPU,
    "max_epochs": 10,
    "num_sanity_val_steps": 0,
    "log_every_n_steps": 100,
    "enable_model_summary": False,
}

register_type(torch.device, fail_already_registered=False)  # For weight averaging's `device`.


class _Parser(ConfigParser, LightningArgumentParser):
    """Names classes by their public paths, in stored configs, `--print_config` and help."""

    def dump(self, *args: Any, **kwargs: Any) -> str:
        return with_public_paths(super().dump(*args, **kwargs))

    def format_help(self, *args: Any, **kwargs: Any) -> str:
        return with_public_paths(super().format_help(*args, **kwargs))


class Cli(LightningCLI):
    """Parses and builds, and runs nothing. `spec` overrides the datamodule's own."""

    def __init__(
        self,
        command: str,
        configs: Sequence[tuple[Path, Config]],
        options: Sequence[str],
        spec: Spec | None,
    ) -> None:
        self._configs, self._spec, self._collects = configs, spec, command in ("fit", "check")
        with one_line_errors():
            super().__init__(
                Agent,
                TaskDataModule,
                subclass_mode_model=True,
                subclass_mode_data=True,
                save_config_callback=None,
                seed_everything_default=0,
                trainer_defaults=_TRAINER_DEFAULTS,
                parser_class=_Parser,
                parser_kwargs={
                    "prog": f"lit-rl {command}",
                    "exit_on_error": False,
                    "allow_abbrev": False,
                },
                args=list(options),
                run=False,
                auto_configure_optimizers=False,
                load_from_checkpoint_support=False,  # `Agent` has its own.
            )

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        add = parser.add_argument
        add("--run_dir", type=Path | None, help="The run's folder; by default a new one in runs/.")
        add("--ckpt_path", type=str | None, help="A file or zoo:NAME to evaluate or resume.")
        add(
            "--init_from", type=str | None, help="A checkpoint whose weights a new run starts from."
        )
        add(
            "--init_parts",
            type=list[str] | None,
            help="Take only these submodules from init_from, such as [command_generator.encoder].",
        )
        add("--name", type=str | None, help="What reports call the run; by default its config.")
        add("--threads", type=PositiveInt, default=1, help="Torch's CPU threads.")
        parser.add_class_arguments(Collector, "collector")
        parser.add_class_arguments(WandbOptions, "wandb")
        parser.link_arguments(
            "data",
            "model.init_args.spec",
            compute_fn=self._spec_for_agent,
            apply_on="instantiate",
        )

    def _spec_for_agent(self, data: TaskDataModule) -> Spec:
        """The data's own spec reads the training split, so it is asked for only if needed."""
        if self._spec is not None:
            return self._spec
        return data.spec if takes_spec(self._agent_class) else {}

    @property
    def _agent_class(self) -> Any:
        return pkgutil.resolve_name(self.config["model"]["class_path"])

    def parse_arguments(self, parser: LightningArgumentParser, args: Any) -> None:
        texts = [
            f"--config={yaml.dump(config, Dumper=_DUMPER, sort_keys=False)}"
            for _, config in self._configs
        ]
        try:
            self.config = without_default_rates(partial(parser.parse_args, [*texts, *args]))
            _change_paths(self.config, expanded)
            for key, value in self.config.items():  # Paths that are typed as text.
                if isinstance(value, str | list | dict) and key != "name":
                    self.config[key] = with_home(value)
        except argparse.ArgumentError as error:
            raise UserError(self._explain(error, texts)) from error
        if self._collects and not any(_sets_collector(config) for _, config in self._configs):
            self._collect_as_agent_would(args)
        check_numbers(self.config)

    def _collect_as_agent_would(self, args: Sequence[str]) -> None:
        typed = {argument.partition("=")[0] for argument in args}
        for key, value in getattr(self._agent_class, "collection", {}).items():
            if not typed & {"--collector", f"--collector.{key}"}:
                self.config["collector"][key] = value

    def _explain(self, error: argparse.ArgumentError, texts: list[str]) -> str:
        """Name the option, the cause and, if it came from one, the file."""
        known = {key.replace(".init_args", "") for key in self.parser.get_defaults(True).keys()}  # noqa: SIM118
        for count, (path, _) in enumerate(self._configs, start=1):
            try:
                parsed = self.parser.parse_args(texts[:count])
            except argparse.ArgumentError as earlier:
                if str(earlier) == str(error):
                    return f"{path}: {condense(str(error), known)}"
            else:
                known |= {key.replace(".init_args", "") for key in parsed.keys()}  # noqa: SIM118
        return condense(str(error), known)

    def instantiate_trainer(self, **kwargs: Any) -> Any:
        """Put off until `make_trainer`, since each command needs a trainer of its own."""

    @property
    def has_progress_bar(self) -> bool:
        """Whether the user gave one of their own."""
        callbacks = _as_list(self.config_init["trainer"]["callbacks"])
        return any(isinstance(callback, ProgressBar) for callback in callbacks)

    def make_trainer(
        self, run_dir: Path, callbacks: list[pl.Callback], **overrides: Any
    ) -> pl.Trainer:
        """With the user's own callbacks, plugins and loggers, and none of Lightning's defaults."""
        settings = dict(self.config_init["trainer"]) | overrides
        require(not settings["barebones"], "trainer.barebones would log nothing: leave it out")
        require(
            not any(isinstance(plugin, CheckpointIO) for plugin in _as_list(settings["plugins"])),
            "trainer.plugins cannot take a CheckpointIO: lit-rl writes its checkpoints atomically",
        )
        # Lightning's own files go here. Under SLURM it would load any hpc_ckpt_N.ckpt in its root.
        root = (run_dir / "lightning").absolute()
        callbacks = [*_as_list(settings["callbacks"]), *callbacks]
        for callback in callbacks:
            require(
                not isinstance(callback, LearningRateFinder),
                "LearningRateFinder would switch collection off: sweep model.learning_rate",
            )
            require(
                not isinstance(callback, BatchSizeFinder),
                "BatchSizeFinder cannot resize replay batches: sweep the model's batch size",
            )
            if isinstance(callback, ModelCheckpoint):  # Spelled as a resume will find it stored.
                callback.dirpath = with_home(without_home(str(callback.dirpath or root.resolve())))
        if settings["max_steps"] != -1:
            callbacks.insert(0, StepLimit(settings["max_steps"]))
        if settings["max_epochs"] is None and settings["max_steps"] != -1:
            settings["max_epochs"] = -1
        settings.update(
            default_root_dir=root,
            max_steps=-1,
            callbacks=callbacks,
            plugins=[*_as_list(settings["plugins"]), AtomicCheckpointIO()],
            logger=_as_list(settings["logger"]) or False,
            enable_progress_bar=any(isinstance(c, ProgressBar) for c in callbacks),
            enable_checkpointing=any(isinstance(c, Checkpoint) for c in callbacks),
        )
        with one_line_errors():
            return place_trainer(settings)

    def plain_config(self) -> Config:
        """As plain data, without this run's own files. Paths are absolute, or start at `~`."""
        config = self.config.clone()
        _change_paths(config, Path.absolute)
        plain = json.loads(self.parser.dump(config, "json", skip_unset=False, skip_validation=True))
        kept = {key: value for key, value in plain.items() if key not in ("run_dir", "ckpt_path")}
        return cast(Config, without_home(kept))


def _sets_collector(config: Config) -> bool:
    return any(str(key).partition(".")[0] == "collector" for key in config)


def _as_list(setting: Any) -> list[Any]:
    """Trainer options take one object, a list, a flag or None."""
    if setting is None or isinstance(setting, bool):
        return []
    return setting if isinstance(setting, list) else [setting]


def _change_paths(config: Namespace, change: Callable[[Path], Path]) -> None:
    for key, value in config.items():
        if isinstance(value, Path):
            config[key] = change(value)
