"""An episode for people to read, and as a JSON record."""

from typing import Any

import numpy as np

from lit_rl.core.display import table
from lit_rl.core.records import Episode
from lit_rl.core.turns import plain

_ENDS, _ENTRIES = 10, 6


def transcript(episode: Episode) -> str:
    """The opening, then each action with its reply. Of a numeric world, a table."""
    if isinstance(episode.observations, np.ndarray):
        return _table(episode)
    opening, *replies = (str(plain(seen)) for seen in episode.observations)
    turns = (f"> {action}\n{reply}" for action, reply in zip(episode.actions, replies, strict=True))
    return "\n\n".join([opening, *turns])


def task_record(episode: Episode, with_play: bool = False) -> dict[str, Any]:
    """The task and its outcome; `with_play` adds every action, observation, prompt and reply."""
    task = episode.task
    record = {"id": task.id, "name": task.name or task.id, "group": task.group, **episode.outcome}
    if with_play:
        record["actions"] = [plain(action) for action in episode.actions]
        record["observations"] = [plain(seen) for seen in episode.observations]
        if "reply" in episode.notes:
            record["prompts"] = list(episode.notes["prompt"])
            record["replies"] = list(episode.notes["reply"])
    return record


def _table(episode: Episode) -> str:
    """The first and the last steps. An input is shown only if it is a plain vector."""
    named = {"input": episode.observations} if np.ndim(episode.observations) <= 2 else {}
    named |= {"action": episode.actions, "reward": episode.rewards["score"].tolist()}
    columns = named.values()
    steps = [at for at in range(episode.length) if min(at, episode.length - 1 - at) < _ENDS]
    rows = [[str(at + 1), *(_numbers(column[at]) for column in columns)] for at in steps]
    if len(steps) < episode.length:
        rows.insert(_ENDS, ["...", *[""] * len(named)])
    return table([["step", *named], *rows])


def _numbers(values: Any) -> str:
    entries = [f"{round(value, 2) + 0:g}" for value in np.ravel(values).tolist()]
    return " ".join(entries if len(entries) <= _ENTRIES + 2 else [*entries[:_ENTRIES], "..."])
