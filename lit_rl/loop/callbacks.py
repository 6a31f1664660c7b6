"""Callbacks that roll a run back or stop it early, and survive a resume."""

import copy
from typing import Any, cast

import pytorch_lightning as pl

from lit_rl.core.errors import require
from lit_rl.loop.agent import Agent
from lit_rl.loop.collector import Collector, find_callback


class BackToBest(pl.Callback):
    """Goes back to the best weights when validation has declined several times in a row.

    The replay, the optimiser and the schedules carry on.

    Args:
        patience: Validations in a row that are worse than the one before. A tie resets the count.
    """

    def __init__(self, patience: int = 3) -> None:
        require(patience > 0, f"patience must be positive, not {patience}")
        self.patience = patience
        self._state: dict[str, Any] = {"best": None, "previous": None, "declines": 0, "weights": {}}

    def on_validation_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if trainer.sanity_checking or trainer.state.fn != "fit":
            return
        state, score = self._state, cast(Agent, pl_module).scores["val/score"]
        declined = state["previous"] is not None and score < state["previous"]
        state.update(previous=score, declines=state["declines"] + 1 if declined else 0)
        if state["best"] is None or score >= state["best"]:
            state.update(best=score, weights=copy.deepcopy(dict(pl_module.state_dict())))

    def on_train_batch_start(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, *_: Any
    ) -> None:
        # Only now, so that a checkpoint pairs a validation's score with the weights that earned it.
        if self._state["declines"] >= self.patience:
            pl_module.load_state_dict(self._state["weights"])
            self._state["declines"] = 0

    def state_dict(self) -> dict[str, Any]:
        return self._state

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._state = dict(state_dict)


class StopWhenSolved(pl.Callback):
    """Stops once the training games are solved, and either validation is too or it has lasted.

    The training score is the mean over the episodes since the last validation.

    Args:
        train: The training score that counts as solved.
        valid: The validation score that does.
        times: Validations in a row with the training games solved.
    """

    def __init__(self, train: float = 0.95, valid: float = 1.0, times: int = 3) -> None:
        require(times > 0, f"times must be positive, not {times}")
        self.train, self.valid, self.times = train, valid, times
        self._state = {"episodes": 0.0, "score": 0.0, "solved": 0.0}

    def on_validation_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if trainer.sanity_checking or trainer.state.fn != "fit":
            return
        agent, state = cast(Agent, pl_module), self._state
        total = cast(Collector, find_callback(trainer, Collector)).total_score
        played = agent.progress.episodes - state["episodes"]
        if not played:
            return
        solved = (total - state["score"]) / played >= self.train
        state.update(
            episodes=agent.progress.episodes, score=total, solved=solved * (state["solved"] + 1)
        )
        if solved and (agent.scores["val/score"] >= self.valid or state["solved"] >= self.times):
            trainer.should_stop = True

    def state_dict(self) -> dict[str, Any]:
        return self._state

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._state = dict(state_dict)
