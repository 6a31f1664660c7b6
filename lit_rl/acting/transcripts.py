"""An episode for people to read, and as a JSON record."""

from typing import Any

import numpy as np

from lit_rl.core.records import Episode


def transcript(episode: Episode) -> str:
    """The opening, then each action with its reply."""
    opening, *replies = (str(plain(seen)) for seen in episode.observations)
    turns = (f"> {action}\n{reply}" for action, reply in zip(episode.actions, replies, strict=True))
    return "\n\n".join([opening, *turns])


def task_record(episode: Episode, with_play: bool = False) -> dict[str, Any]:
    """The task and its outcome; `with_play` adds every action and observation."""
    task = episode.task
    record = {"id": task.id, "name": task.name or task.id, "group": task.group, **episode.outcome}
    if with_play:
        record["actions"] = [plain(action) for action in episode.actions]
        record["observations"] = [plain(seen) for seen in episode.observations]
    return record


def plain(value: Any) -> Any:
    """An observation or an action as text, a number or a list."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return getattr(value, "text", value)
