"""The views of B steps as one graph of tensors.

Axes: B steps, N nodes, S sentences, C candidates, E edges, R distinct roles.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lit_rl.core.records import Array
from lit_rl.systems.general.features import FAR, FIRST, log_bucket
from lit_rl.systems.general.views import CELLS, GOAL_ROW, IN_PLACE, ROLES, View

EARLIER, GOAL, LATEST = range(3)
"""The kinds of sentence."""

_AGES = np.array([FIRST["age"] + log_bucket(age) for age in range(65)])


class Edges(NamedTuple):
    owners: Tensor
    """[E] sentences or candidates."""
    nodes: Tensor
    """[E]"""
    roles: Tensor
    """[E] among the R roles."""


class Graphs(NamedTuple):
    ids: Tensor
    """Bags of features, one after another. `sizes` says whose they are."""
    starts: Tensor
    """Where each bag begins."""
    weights: Tensor
    """For each id: one over the root of its bag's length."""
    sizes: list[int]
    """N nodes, S sentences, C candidates; more features of the nodes and of the sentences, which
    depend on the rest of the step; R roles; and the time of B steps."""
    id_rows: Tensor
    """For each id of the nodes, its step."""
    node_keys: Tensor
    """[N] each node's step times `CELLS`, plus its number."""
    mentions: Edges
    offers: Edges
    sentence_rows: Tensor
    sentence_kinds: Tensor
    candidate_rows: Tensor
    counts: Tensor
    """[B] candidates."""
    chosen: Tensor | None

    @classmethod
    def of(cls, views: Array, chosen: Array | None = None) -> "Graphs":
        parts: Any = View(*views.T)
        heads = table(parts.head, 3)[0]
        nodes, node_rows = table(parts.nodes, 4)
        sentences, sentence_rows = table(parts.sentences, 4)
        candidates, candidate_rows = table(parts.candidates, 2)

        # An edge names its node by a number that holds only within its step.
        node_keys = node_rows * CELLS + nodes[:, 0]
        order = node_keys.argsort()
        cells = np.frombuffer(b"".join([*parts.mentions, *parts.offers]), np.int16)
        cells = cells.reshape(-1, 1 + ROLES)
        owners = [np.arange(len(units)).repeat(units[:, 1]) for units in (sentences, candidates)]
        edge_rows = np.concatenate([sentence_rows[owners[0]], candidate_rows[owners[1]]])
        ends = order[node_keys[order].searchsorted(edge_rows * CELLS + cells[:, 0])]
        roles, role = np.unique(cells[:, 1:].copy().view(np.int64)[:, 0], return_inverse=True)
        split = len(owners[0])

        # Numbers are ranked among namesakes that are alike offered and typed, and among all.
        is_offered = np.zeros(len(nodes), bool)
        is_offered[ends[split:]] = True
        numbers = np.frombuffer(b"".join(parts.numbers), np.float32)
        overall = node_rows * 2 + is_offered
        namesakes = (overall * 2 + nodes[:, 3]) * CELLS + nodes[:, 2]
        ranks = (
            _ranks(numbers, namesakes, FIRST["order"]),
            _ranks(numbers, overall, FIRST["overall"]),
        )

        is_goal, (step, place, _) = sentences[:, 2] == GOAL_ROW, heads[sentence_rows].T
        ages = (step - sentences[:, 2]) % CELLS
        is_here = (sentences[:, 3] == place) & (place >= 0)
        timing = (
            np.where(is_goal, FIRST["none"], _AGES[ages.clip(max=64)]),
            np.where(is_here, FIRST["same_place"], FIRST["none"]),
        )

        kinds = np.where(is_goal, GOAL, np.where(ages, EARLIER, LATEST))
        is_named = cells[:split, 1] != IN_PLACE
        graph = owners[0][is_named], ends[:split][is_named], len(nodes)
        hops = [
            FIRST[name] + _distances(kinds == kind, *graph)
            for name, kind in (("from_goal", GOAL), ("from_latest", LATEST))
        ]
        extras = np.column_stack([np.concatenate([np.stack(ranks, 1), np.stack(timing, 1)]), *hops])

        bags = b"".join([*parts.node_bags, *parts.sentence_bags, *parts.candidate_bags])
        tables = extras, roles.view(np.int16).reshape(-1, ROLES), heads[:, 2:]
        widths = (np.full(len(part), part.shape[1]) for part in tables)
        lengths = np.concatenate([nodes[:, 1], sentences[:, 0], candidates[:, 0], *widths])
        units = len(nodes), len(sentences)
        return cls(
            ids=_long(
                np.concatenate([np.frombuffer(bags, np.int16), *(t.ravel() for t in tables)])
            ),
            starts=_long(lengths.cumsum() - lengths),
            weights=torch.from_numpy((lengths.astype(np.float32) ** -0.5).repeat(lengths)),
            sizes=[*units, len(candidates), *units, len(roles), len(views)],
            id_rows=_long(node_rows.repeat(nodes[:, 1])),
            node_keys=_long(node_keys),
            mentions=Edges(*map(_long, (owners[0], ends[:split], role[:split]))),
            offers=Edges(*map(_long, (owners[1], ends[split:], role[split:]))),
            sentence_rows=_long(sentence_rows),
            sentence_kinds=_long(kinds),
            candidate_rows=_long(candidate_rows),
            counts=_long(np.bincount(candidate_rows, minlength=len(views))),
            chosen=None if chosen is None else _long(chosen),
        )

    def to(self, device: torch.device) -> "Graphs":
        def moved(part: Any) -> Any:
            if isinstance(part, Edges):
                return Edges(*map(moved, part))
            return part.to(device) if isinstance(part, Tensor) else part

        return Graphs(*map(moved, self))


def table(parts: Array, columns: int) -> tuple[Array, Array]:
    """The rows of all parts [., columns], and the part that each is from."""
    sizes = np.fromiter(map(len, parts), np.int64, len(parts)) // (2 * columns)
    cells = np.frombuffer(b"".join(parts), np.int16).astype(np.int64)
    return cells.reshape(-1, columns), np.arange(len(parts)).repeat(sizes)


def _ranks(numbers: Array, groups: Array, first: int) -> Array:
    """[N] the feature of each number's rank in its group, from both ends. NaN has none."""
    found, (known,) = np.full(len(numbers), FIRST["none"]), np.nonzero(numbers == numbers)
    known = known[np.lexsort((numbers[known], groups[known]))]
    places, members = np.arange(len(known)), groups[known]
    below = places - members.searchsorted(members)
    above = members.searchsorted(members, "right") - 1 - places
    found[known] = first + 3 * below.clip(max=3) + above.clip(max=2)
    return found


def _distances(is_source: Array, owners: Array, ends: Array, nodes: int) -> Array:
    """[N + S] the sentences between each unit and the nearest of `is_source` [S], up to `FAR`."""
    of_nodes, of_sentences = np.full(nodes, FAR), np.where(is_source, 0, FAR)
    for distance in range(FAR):
        reached = ends[of_sentences[owners] == distance]
        of_nodes[reached] = np.minimum(of_nodes[reached], distance)
        reached = owners[of_nodes[ends] == distance]
        of_sentences[reached] = np.minimum(of_sentences[reached], distance + 1)
    return np.concatenate([of_nodes, of_sentences])


def _long(values: Array) -> Tensor:
    return torch.from_numpy(values.astype(np.int64, copy=False))
