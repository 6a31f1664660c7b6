"""The record of an evaluation: its scores, and all that they depend on."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import lit_rl
from lit_rl.acting.reference import LIST
from lit_rl.acting.transcripts import task_record
from lit_rl.core.errors import require
from lit_rl.core.records import TextObservation
from lit_rl.io.home import without_home
from lit_rl.io.run_state import RESULTS_FORMAT
from lit_rl.loop import Agent, TaskDataModule
from lit_rl.text.chats import messages

Results = dict[str, Any]


def task_records(agent: Agent, data: TaskDataModule, with_play: bool) -> list[dict[str, Any]]:
    records = (task_record(e, with_play) | data.details(e) for e in agent.evaluated)
    return [record | {"name": without_home(record["name"])} for record in records]


def chat_records(agent: Agent, min_score: float) -> list[dict[str, Any]]:
    """A user's turn lists the admissible commands if the agent was shown them."""
    given, records = agent.declared_help, []
    require(
        isinstance(agent.evaluated[0].observations[0], TextObservation), "only text makes a chat"
    )
    for episode in agent.evaluated:
        if (score := episode.outcome["score"]) >= min_score:
            listed = episode.labels[LIST] if LIST in given else ()
            chat = messages(episode.observations, episode.actions, listed)
            records.append({"messages": chat, "id": episode.task.id, "score": score, "help": given})
    require(bool(records), f"no episode scored {min_score:g} or more")
    return records


def left_out(agent: Agent, data: TaskDataModule) -> dict[str, int]:
    """By reason, the tasks of the evaluated split that were not played."""
    chosen = data.unseen_tasks(agent.seen_tasks) if data.judged == "test" else data.held_out_tasks()
    counts = data.left_out(data.judged) | {
        "seen in training": len(data.tasks(data.judged)) - len(chosen),
        "past the trainer's limit on batches": len(chosen) - len(agent.evaluated),
    }
    return {reason: count for reason, count in counts.items() if count > 0}


def results_of(agent: Agent, data: TaskDataModule, origin: dict[str, Any]) -> Results:
    """`origin` is our section of the checkpoint that gave the weights, with its path and cost."""
    trained_with = origin.get("config") or agent.config
    cost = origin.get("cost") or asdict(agent.progress)
    path = origin.get("path")
    checkpoint = {
        "path": path,
        "name": path and Path(path).stem,
        "run": agent.run_id,
        "updates": agent.progress.updates,
    }
    conditions = {
        "help": agent.declared_help,
        "training_help": agent.training_help,
        "seed": trained_with.get("seed_everything"),
        "init_from": trained_with.get("init_from"),
        "changes": agent.changes,
        "stages": agent.stages,
        "seen_tasks": sum(episode.task.id in agent.seen_tasks for episode in agent.evaluated),
        "left_out": left_out(agent, data),
        **data.conditions,
    }
    config = trained_with | {key: agent.config[key] for key in ("name", "model", "data")}
    return {
        "format": RESULTS_FORMAT,
        "version": lit_rl.__version__,
        "checkpoint": without_home(checkpoint),
        "metrics": agent.scores,
        "profiles": data.profiles(agent.evaluated),
        "conditions": without_home(conditions),
        "cost": {name: cost[name] for name in ("cpu_seconds", "env_steps", "updates")},
        "config": without_home(config),
        "tasks": task_records(agent, data, with_play=False),
    }
