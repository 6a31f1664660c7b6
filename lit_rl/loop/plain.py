"""NumPy state to and from the plain data and tensors that load with `weights_only`."""

from typing import Any

import numpy as np
import torch

from lit_rl.core.records import Array, object_array

_ARRAY, _BYTES = "__array__", "__bytes__"


def to_plain(state: Any) -> Any:
    """Arrays become tensors. All `bytes` in object arrays go, once each, into a single one."""
    pool: dict[bytes, int] = {}
    tree = _convert(state, pool)
    joined = np.frombuffer(bytearray().join(pool), np.uint8)
    lengths = np.fromiter(map(len, pool), np.int64, len(pool))
    return {"tree": tree, "pool": torch.from_numpy(joined), "lengths": torch.from_numpy(lengths)}


def from_plain(plain: Any) -> Any:
    joined, ends = plain["pool"].cpu().numpy().tobytes(), plain["lengths"].cumsum(0).tolist()
    pool = object_array([joined[start:end] for start, end in zip([0, *ends], ends, strict=False)])
    return _restore(plain["tree"], pool)


def _convert(value: Any, pool: dict[bytes, int]) -> Any:
    if isinstance(value, dict):
        return {key: _convert(item, pool) for key, item in value.items()}
    if isinstance(value, list):
        return [_convert(item, pool) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype != object:
        return {_ARRAY: torch.from_numpy(value.copy())}
    numbers = [pool.setdefault(item, len(pool)) for item in value.ravel().tolist()]
    return {_BYTES: torch.from_numpy(np.array(numbers, np.int32).reshape(value.shape))}


def _restore(value: Any, pool: Array) -> Any:
    if isinstance(value, list):
        return [_restore(item, pool) for item in value]
    if not isinstance(value, dict):
        return value
    if _ARRAY in value:
        return value[_ARRAY].cpu().numpy()
    if _BYTES in value:
        return pool[value[_BYTES].cpu().numpy()]
    return {key: _restore(item, pool) for key, item in value.items()}
