"""Each buffer against a slow, obvious twin."""

import io
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lit_rl.core.errors import UserError
from lit_rl.core.records import object_array
from lit_rl.loop.plain import from_plain, to_plain
from lit_rl.replay import (
    FreshBuffer,
    MixedBuffer,
    PrioritizedBuffer,
    RingBuffer,
    SelectiveBuffer,
    TopKBuffer,
    TwoPoolBuffer,
)

DRAWS = 20_000
BATCH_SIZES = st.lists(st.integers(1, 25), min_size=1, max_size=6)


def items(ids):
    ids = np.asarray(ids)
    views = object_array([bytes([i % 256, 0]) * (i % 3) for i in ids.tolist()])
    return {"id": ids, "reward": (ids % 5 == 0).astype(np.float32), "view": views}


def fill(buffer, sizes, start=0):
    for size in sizes:
        buffer.add(items(range(start, start + size)))
        start += size
    return list(range(start))


def assert_frequencies(sample, expected):
    """`expected` maps ids to weights; the bound is five standard errors."""
    ids = sample.items["id"].tolist()
    counts, total = Counter(ids), sum(expected.values())
    assert set(counts) <= set(expected)
    for key, weight in expected.items():
        p = weight / total
        assert abs(counts[key] - p * DRAWS) <= 5 * (DRAWS * p * (1 - p)) ** 0.5 + 2
    assert sample.items["view"].tolist() == items(ids)["view"].tolist()


@given(st.integers(1, 20), BATCH_SIZES)
def test_ring_samples_the_newest_items_uniformly(capacity, sizes):
    buffer = RingBuffer(capacity)
    kept = fill(buffer, sizes)[-capacity:]
    assert len(buffer) == len(kept)
    assert_frequencies(buffer.sample(DRAWS, np.random.default_rng(0)), dict.fromkeys(kept, 1))


@given(st.integers(4, 20), BATCH_SIZES)
def test_two_pools_keep_their_shares(capacity, sizes):
    buffer = TwoPoolBuffer(capacity, fraction=0.25)
    added, room = fill(buffer, sizes), round(capacity / 4)
    favoured = [i for i in added if i % 5 == 0][-room:]
    other = [i for i in added if i % 5][-(capacity - room) :]
    assert len(buffer) == len(favoured) + len(other)
    expected = {i: 0.25 / len(favoured) for i in favoured} | {i: 0.75 / len(other) for i in other}
    assert_frequencies(buffer.sample(DRAWS, np.random.default_rng(0)), expected)


def test_a_pool_may_favour_what_beats_the_mean_so_far():
    first, buffer = (TwoPoolBuffer(8, 0.5, "id", above_mean=True) for _ in range(2))
    first.add(items([4]))
    buffer.load_state_dict(first.state_dict())
    for value in (2, 3, 5):
        buffer.add(items([value]))
    drawn = buffer.sample(200, np.random.default_rng(0)).items["id"]
    assert {*drawn[:100]} == {4, 5} and {*drawn[100:]} == {2, 3}


def test_an_empty_favoured_pool_does_not_shrink_the_batch():
    buffer = TwoPoolBuffer(8)
    buffer.add(items([1, 2]))
    assert len(buffer.sample(8, np.random.default_rng(0)).items["id"]) == 8


@given(st.integers(1, 30), BATCH_SIZES, st.floats(0, 1), st.floats(0, 1))
def test_priorities_and_weights_follow_the_errors(capacity, sizes, alpha, beta):
    buffer, rng = PrioritizedBuffer(capacity, alpha, beta, floor=0.01), np.random.default_rng(0)
    twin, highest, start = {}, 1.0, 0
    for size in sizes:
        fill(buffer, [size], start)
        twin |= dict.fromkeys(range(start, start + size), highest)
        twin = dict(list(twin.items())[-capacity:])
        start += size
        sample = buffer.sample(4, rng)
        errors = np.sin(sample.items["id"] + start) * 3
        buffer.update_priorities(sample.keys, errors)
        for key, error in zip(sample.items["id"].tolist(), errors, strict=True):
            twin[key] = (abs(error) + 0.01) ** alpha
            highest = max(highest, twin[key])
    sample = buffer.sample(DRAWS, rng)
    assert_frequencies(sample, twin)
    probabilities = np.array([twin[key] for key in sample.items["id"].tolist()]) / sum(
        twin.values()
    )
    weights = (len(twin) * probabilities) ** -beta
    np.testing.assert_allclose(sample.weights, weights / weights.max(), rtol=1e-5)


def test_a_nan_error_stops_training_instead_of_poisoning_the_replay():
    buffer = PrioritizedBuffer(4)
    fill(buffer, [4])
    with pytest.raises(UserError, match="diverged"):
        buffer.update_priorities(np.array([0]), np.array([np.nan]))


@pytest.mark.parametrize("kind", [RingBuffer, TwoPoolBuffer, PrioritizedBuffer])
@pytest.mark.parametrize("sizes", [[], [5], [9, 9, 9]])
def test_a_restored_buffer_goes_on_alike(kind, sizes):
    original, restored = kind(12), kind(12)
    if fill(original, sizes):
        original.update_priorities(np.array([1, 2]), np.array([7.0, 0.1]))
    file = io.BytesIO()
    torch.save(to_plain(original.state_dict()), file)
    saved = torch.load(io.BytesIO(file.getvalue()), weights_only=True)
    restored.load_state_dict(from_plain(saved))
    samples = []
    for buffer in (original, restored):
        fill(buffer, [4], start=100)
        sample = buffer.sample(200, np.random.default_rng(1))
        samples.append((sample.weights.tolist(), {k: v.tolist() for k, v in sample.items.items()}))
    assert samples[0] == samples[1]


def test_a_state_of_another_capacity_is_refused():
    with pytest.raises(UserError, match="capacity"):
        RingBuffer(5).load_state_dict(RingBuffer(6).state_dict())


def test_an_episode_far_below_the_mean_of_what_is_kept_is_not_admitted():
    def sizes(buffer, *episodes):
        for rewards in episodes:
            before = buffer.buffer.state_dict()["added"]
            buffer.add({"reward": np.array(rewards, np.float32)})
            yield buffer.buffer.state_dict()["added"] - before

    buffer = SelectiveBuffer(RingBuffer(4), threshold=0.5)
    # The means of what is kept: none, 0, 2, 2, then 2.5 once the zeros have gone.
    assert list(sizes(buffer, [0, 0], [4, 4], [0, 1], [1, 1], [1.2])) == [2, 2, 0, 2, 0]
    restored = SelectiveBuffer(RingBuffer(4), threshold=0.5)
    restored.load_state_dict(buffer.state_dict())
    for each in (buffer, restored):
        assert list(sizes(each, [1.3] * 4, [0.6], [0.7])) == [4, 0, 1]


def test_the_importance_exponent_rises_to_one():
    buffer, rng = (
        PrioritizedBuffer(2, 1.0, 0.0, 1e-9, importance_samples=2),
        np.random.default_rng(0),
    )
    buffer.add({"x": np.arange(2)})
    buffer.update_priorities(np.arange(2), np.array([1.0, 4.0]))
    least = [buffer.sample(99, rng).weights.min() for _ in range(4)]
    assert least == pytest.approx([1, 0.5, 0.25, 0.25])


def scored(keys, scores=None):
    return {"key": np.array(keys), "score": np.array(keys if scores is None else scores, float)}


def test_a_fresh_buffer_hands_out_everything_once():
    buffer, rng = FreshBuffer(), np.random.default_rng(0)
    buffer.add(scored([1, 2]))
    buffer.add(scored([3]))
    assert len(buffer) == 3 and buffer.sample(1, rng).items["key"].tolist() == [1, 2, 3]
    assert not len(buffer)


@given(st.lists(st.lists(st.integers(0, 30), min_size=1), min_size=1), st.sampled_from([None, 1]))
def test_top_k_keeps_the_best_distinct_items_and_of_equals_the_earlier(additions, offered):
    buffer, seen = TopKBuffer(4, "key", "score", offered), []
    for keys in additions:
        buffer.add(scored(keys, [key // 3 for key in keys]))
        seen += sorted(keys, key=lambda key: -(key // 3))[:offered]
    expected = sorted(dict.fromkeys(seen), key=lambda key: -(key // 3))[:4]
    assert buffer.items["key"].tolist() == expected
    assert set(buffer.sample(200, np.random.default_rng(0)).items["key"]) == set(expected)


def test_a_mixed_buffer_replays_earlier_distinct_items_by_their_softmax():
    buffer, rng = MixedBuffer(DRAWS, 2.0, 3, "key", "score"), np.random.default_rng(0)
    for keys in ([0, 1, 1], [1, 2], [3]):  # The oldest is dropped.
        buffer.add(scored(keys))
        assert len(buffer.sample(1, rng).keys) == len(keys) + DRAWS * (keys != [0, 1, 1])
    buffer.add(scored([2, 9, 0]))
    items = buffer.sample(1, rng).items
    probabilities = np.exp(np.array([1, 2, 3]) / 2) / np.exp(np.array([1, 2, 3]) / 2).sum()
    drawn = items["key"][items["replayed"]]
    assert np.bincount(drawn) / DRAWS == pytest.approx([0, *probabilities], abs=0.01)
    assert np.exp(items["log_replay"]) == pytest.approx(
        [probabilities[1], 0, 0, *probabilities[drawn - 1]]
    )


def test_a_window_is_favoured_if_any_of_its_steps_is_rewarded():
    buffer = TwoPoolBuffer(8, fraction=0.5)
    buffer.add({"reward": np.array([[0, 0], [0, 1], [0, 0]]), "view": np.eye(3)})
    drawn = buffer.sample(4, np.random.default_rng(0)).items
    assert drawn["view"][:, 1].tolist() == [1, 1, 0, 0]
