"""Trained sub-policies as the choices of a master, which is never shown a sketch."""

from dataclasses import asdict
from typing import Any

from lit_rl.core.errors import require
from lit_rl.core.layout import Layout
from lit_rl.core.protocols import Env
from lit_rl.core.records import Spec
from lit_rl.core.specs import check_requirements
from lit_rl.loop import Options
from lit_rl.loop.agent import STAGES
from lit_rl.loop.checkpoint_file import KEY, read_checkpoint
from lit_rl.loop.options import OPTIONS
from lit_rl.loop.stages import load_weights, run_cost, weights_of
from lit_rl.systems.sketches.master_env import MasterEnv
from lit_rl.systems.sketches.networks import SubPolicies, SubPolicySettings
from lit_rl.systems.sketches.types import SketchSpec
from lit_rl.zoo import find_checkpoint


class TrainedSubPolicies(Options):
    """Frozen sub-policies as the options of a master, which sees the task and the features.

    The master's checkpoints hold the sub-policies, so they do not need that file again.

    An option's number is its place in the results' `conditions.stages.options.symbols`.

    Args:
        spec: The datamodule's spec, with the world's features and tasks.
        ckpt_path: The checkpoint of a `ModularActorCritic`, as a file or zoo:NAME.
        choices: The most options that an episode runs. It ends after the last.
        may_end: Whether the master has one more option, which ends the episode at once.
    """

    requires = (SketchSpec,)
    help = frozenset({"goal", "sub_policies"})
    training_aids = frozenset({"goal", "sketch"})
    """What any sub-policies for symbols were trained with. Their `stage` may record more."""

    def __init__(self, spec: Spec, ckpt_path: str, choices: int = 5, may_end: bool = False) -> None:
        super().__init__()
        check_requirements(type(self).__name__, self.requires, spec)
        world = SketchSpec.of(spec)
        require(choices > 0, f"options.choices must be positive, not {choices}")
        stored = spec.get(STAGES, {}).get(OPTIONS)
        self.stage, weights = (stored, None) if stored else _read(ckpt_path)
        require(
            self.stage["ckpt_path"] == ckpt_path,
            f"this master has learned over {self.stage['ckpt_path']}: train anew over {ckpt_path}",
        )
        settings = dict(self.stage["init_args"])
        self.temperature = settings.pop("temperature")
        self.sub_policies = SubPolicies(self.stage["spec"], SubPolicySettings(**settings))
        if weights is not None:
            load_weights(self.sub_policies, weights, ckpt_path)
        self.requires_grad_(False)
        self.tasks, count = world.tasks, len(self.sub_policies.symbols) + may_end
        self.layout = Layout(len(self.tasks) + world.features, False, count, False, choices)
        self.spec = self.layout.spec()

    def over(self, env: Env) -> Env:
        return MasterEnv(env, self.layout, self.sub_policies, self.tasks, self.temperature)


def _read(ckpt_path: str) -> tuple[dict[str, Any], dict[str, Any]]:
    checkpoint = read_checkpoint(find_checkpoint(ckpt_path))
    ours, weights = checkpoint[KEY], weights_of(checkpoint, "sub_policies")
    options = ours["config"].get("model", {}).get("init_args", {})
    require(bool(weights) and "sub_policies" in options, f"{ckpt_path}: holds no sub-policies")
    settings = SubPolicySettings(**options["sub_policies"])
    require(settings.one_for_each == "symbol", f"{ckpt_path}: has no sub-policy for each symbol")
    world = SketchSpec.of(ours["spec"])
    stage = {
        "ckpt_path": ckpt_path,
        "cost": run_cost(checkpoint),
        "tasks": world.tasks,
        "symbols": world.symbols,
        "spec": ours["spec"],
        "init_args": asdict(settings) | {"temperature": options["test_temperature"]},
        "training_help": ours.get("training_help") or sorted(TrainedSubPolicies.training_aids),
    }
    return stage, weights
