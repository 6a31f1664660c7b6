"""Brings the checkpoints of earlier formats up to date, in memory."""

from typing import Any

import numpy as np
import torch

from lit_rl.core.records import object_array
from lit_rl.loop.plain import from_plain, to_plain

_PLACES = "answerer.place.weight", "answerer.pointer.weight"
_CERTAIN = 100.0


def from_format_1(checkpoint: dict[str, Any], ours: dict[str, Any]) -> None:
    """Format 1 had one wording of each QAit question, and "where" chose the kind of its answer."""
    data = (ours["config"] or {}).get("data")
    if isinstance(data, dict) and str(data.get("class_path")).endswith(".QaitData"):
        data["init_args"] = {**(data.get("init_args") or {}), "wordings": "plain"}
    weights = checkpoint["state_dict"]
    if "answerer.yes_no.0.weight" in weights and not weights.keys().isdisjoint(_PLACES):
        _add_answer_kind(checkpoint, [*ours["spec"]["words"]])


def _add_answer_kind(checkpoint: dict[str, Any], words: list[str]) -> None:
    """The weights of an `AnswerKind` that follows that rule. It is the last thing that learns."""
    weight, bias = torch.zeros(len(words) + 2, 1), len(words) + 1
    where = words.index("where") + 1 if "where" in words else 0
    weight[where], weight[bias] = 2 * _CERTAIN, -_CERTAIN
    checkpoint["state_dict"]["answerer.kind.weight"] = weight
    for optimizer in checkpoint.get("optimizer_states", ()):
        (group,) = optimizer["param_groups"]
        group["params"].append(len(group["params"]))
    for rank in checkpoint.get("callbacks", {}).get("Collector", {}).get("ranks", ()):
        parts = from_plain(rank["parts"])
        if columns := parts["buffer/answers"]["columns"]:
            is_where = columns["view"][:, -1].astype(bool)
            asked = (np.array(ids, np.int16).tobytes() for ids in ([bias], [where, bias]))
            columns["view"][:, -1] = object_array([*asked])[is_where.astype(int)]
            columns["answer"] += 2 * is_where  # Yes and no now come before the places.
        rank["parts"] = to_plain(parts)
