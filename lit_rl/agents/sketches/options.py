"""Trained sub-policies as the choices of a master, which is never shown a sketch."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from lit_rl.agents.sketches.actor import StagePlayer
from lit_rl.core.errors import UserError, require
from lit_rl.core.layout import Layout
from lit_rl.core.protocols import Env
from lit_rl.core.records import Array, Columns, Spec, Step, Task
from lit_rl.loop import Options
from lit_rl.loop.agent import OPTIONS, STAGES
from lit_rl.loop.checkpoint_file import KEY, read_checkpoint
from lit_rl.modules.sketches.sub_policies import SubPolicies, SubPolicySettings
from lit_rl.zoo import find_checkpoint

_PREFIX = "sub_policies."


class TrainedSubPolicies(Options):
    """A master sees the task, one-hot, and then the features. Its choices are the symbols.

    Its own checkpoints hold the sub-policies, so they do not need that file again.

    Args:
        spec: The world's features and tasks.
        ckpt_path: Of a `ModularActorCritic`: a file, or zoo:NAME.
        choices: The most in an episode, which ends after the last.
        may_end: The master has one more thing to choose, which ends the episode at once.
    """

    help = frozenset({"goal", "sub_policies"})

    def __init__(self, spec: Spec, ckpt_path: str, choices: int = 5, may_end: bool = False) -> None:
        super().__init__()
        require("symbols" in spec, "sub-policies need a world with sketches, such as SketchData")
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
            self.sub_policies.load_state_dict(weights)
        self.requires_grad_(False)
        self.tasks, count = spec["tasks"], len(self.sub_policies.symbols) + may_end
        self.layout = Layout(len(self.tasks) + spec["features"], False, count, False, choices)
        self.spec = self.layout.spec()

    def over(self, env: Env) -> Env:
        return MasterEnv(env, self)


def _read(ckpt_path: str) -> tuple[dict[str, Any], dict[str, Any]]:
    checkpoint = read_checkpoint(find_checkpoint(ckpt_path))
    ours, every = checkpoint[KEY], checkpoint["state_dict"].items()
    weights = {k.removeprefix(_PREFIX): own for k, own in every if k.startswith(_PREFIX)}
    options = ours["config"].get("model", {}).get("init_args", {})
    require(bool(weights) and "sub_policies" in options, f"{ckpt_path}: holds no sub-policies")
    settings = SubPolicySettings(**options["sub_policies"])
    require(settings.one_for_each == "symbol", f"{ckpt_path}: has no sub-policy for each symbol")
    stage = {
        "ckpt_path": ckpt_path,
        "cost": ours.get("run_progress") or ours["progress"],
        "tasks": ours["spec"]["tasks"],
        "symbols": ours["spec"]["symbols"],
        "spec": ours["spec"],
        "init_args": asdict(settings) | {"temperature": options["test_temperature"]},
    }
    return stage, weights


class MasterEnv(Env):
    """The sub-policies draw their chance from the task's seed. `moves` counts the world's steps."""

    def __init__(self, env: Env, options: TrainedSubPolicies) -> None:
        self._env, self._layout, self._policies = env, options.layout, options.sub_policies
        self._tasks = {task: at for at, task in enumerate(options.tasks)}
        stages = [*map(self._policies.stage_of, self._policies.symbols)]
        self._player = StagePlayer(self._policies, stages, options.temperature)

    def reset(self, tasks: Sequence[Task], labels: Collection[str]) -> Step:
        require(not labels, f"a master cannot be given {', '.join(sorted(labels))}")
        step, count = self._env.reset(tasks, ["goal"]), len(tasks)
        if new := {*step.labels["goal"]} - self._tasks.keys():
            raise UserError(f"this master knows {', '.join(self._tasks)}, and not {min(new)}")
        self._goals = np.array([self._tasks[goal] for goal in step.labels["goal"]])
        self._features = np.array(step.observations)
        self._randomness = ~np.array([task.seed for task in tasks], np.uint64)  # Not the layout's.
        self._choices, self._moves = np.zeros((2, count), int)
        self._terminated, self._truncated = np.zeros((2, count), bool)
        return Step(self._inputs(np.arange(count)), {})

    def step(self, rows: Array, actions: Sequence[Any] | Array) -> Step:
        policies, symbols = self._policies, np.zeros(len(self._goals), int)
        symbols[rows], self._earned = actions, np.zeros(len(symbols), np.float32)
        self._choices[rows] += 1
        running = rows[symbols[rows] < len(policies.symbols)]
        held = policies.held(self._features)
        for _ in range(policies.settings.patience - 1):
            if not len(running):
                break
            features, directions = policies.turning.seen(self._features[running])
            given = features, held[running], symbols[running]
            chosen = self._player.choose(*given, self._randomness, running)
            goes_on = chosen != policies.stop
            self._advance(running[goes_on], policies.turning.done(chosen, directions)[goes_on])
            running = self._unended(running[goes_on])
        left = self._unended(rows)
        ends = (symbols == len(policies.symbols)) | (self._choices >= self._layout.horizon)
        self._advance(left, policies.stop + ends[left])
        rewards = {"score": self._earned[rows]}
        return Step(self._inputs(rows), {}, rewards, self._terminated[rows], self._truncated[rows])

    def outcomes(self) -> Columns:
        return self._env.outcomes() | {"moves": self._moves}

    def _advance(self, rows: Array, actions: Array) -> None:
        if len(rows):
            step = self._env.step(rows, actions)
            self._features[rows] = step.observations
            self._terminated[rows], self._truncated[rows] = step.terminated, step.truncated
            self._earned[rows] += step.rewards["score"]
            self._moves[rows] += 1

    def _unended(self, rows: Array) -> Array:
        return rows[~(self._terminated | self._truncated)[rows]]

    def _inputs(self, rows: Array) -> Array:
        """[R, D]"""
        inputs = np.zeros((len(rows), self._layout.width), np.float32)
        self._policies.turning.check(self._features[rows])
        places, values = self._features[rows].swapaxes(0, 1)
        own, entries = values.nonzero()
        inputs[own, len(self._tasks) + places[own, entries].astype(int)] = values[own, entries]
        inputs[np.arange(len(rows)), self._goals[rows]] = 1
        return inputs
