"""Buffers, the table interpreter and the command parsers, on drawn sequences of operations.

tests/replay/test_buffers.py has the twins of the ring, two-pool, prioritised and top-k buffers.
"""

import io
import operator
from random import Random
from statistics import fmean

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from lit_rl.datamodules.bf import plain
from lit_rl.datamodules.bf.interpreter import REASONS, Scorer
from lit_rl.datamodules.bf.language import OPS, Case, Rules, encode
from lit_rl.datamodules.cooking.generator import generate
from lit_rl.datamodules.cooking.options import LEVELS
from lit_rl.datamodules.cooking_engine.engine import CookingGame
from lit_rl.datamodules.qait import QaitData
from lit_rl.datamodules.qait.engine import QaitGame
from lit_rl.datamodules.tables.examples import Example, TableQuestion
from lit_rl.datamodules.tables.functions import EXTENSIONS, FUNCTIONS
from lit_rl.datamodules.tables.goals import Goal
from lit_rl.datamodules.tables.interpreter import Draft
from lit_rl.datamodules.tables.language import Language
from lit_rl.datamodules.tables.table import Table
from lit_rl.datamodules.tables.views import Values, View, row_numbers

from lit_rl import replay
from lit_rl.core.protocols import Buffer
from lit_rl.core.records import object_array
from lit_rl.loop.plain import from_plain, to_plain

few = settings(max_examples=15)
IDS = st.lists(st.integers(0, 23), min_size=1, max_size=7)
ROUNDS = st.lists(st.tuples(IDS, st.booleans()), min_size=1, max_size=8)
"""What is added, and whether a sample follows."""

BUFFERS = {
    "RingBuffer": lambda: replay.RingBuffer(5),
    "TwoPoolBuffer": lambda: replay.TwoPoolBuffer(8),
    "PrioritizedBuffer": lambda: replay.PrioritizedBuffer(5, importance_samples=4),
    "SelectiveBuffer": lambda: replay.SelectiveBuffer(replay.PrioritizedBuffer(5), 0.9),
    "FreshBuffer": replay.FreshBuffer,
    "MixedBuffer": lambda: replay.MixedBuffer(3, 2.0, 5, "id", "reward"),
    "TopKBuffer": lambda: replay.TopKBuffer(5, "id", "reward"),
    "TaskMemory": lambda: replay.TaskMemory(2),
}


def items(ids):
    ids = np.array(ids)
    return {
        "id": ids,
        "reward": (ids % 4 - 1).astype(np.float32),
        "task": object_array([bytes([number % 2]) for number in ids.tolist()]),
        "key": object_array([bytes([number % 12]) for number in ids.tolist()]),
        "priority": ids % 5 / 2,
        "fresh": ids >= 12,
        "wanted": ids % 7 > 0,
    }


def test_every_buffer_is_tried():
    exported = {name: getattr(replay, name) for name in replay.__all__}
    assert {name for name, kind in exported.items() if Buffer in kind.__mro__} == set(BUFFERS)


@pytest.mark.parametrize("kind", BUFFERS)
@few
@given(ROUNDS, st.integers(0, 4))
def test_a_buffer_restored_at_any_point_goes_on_alike(kind, rounds, stop):
    def play(buffer, rounds):
        rng, seen = np.random.default_rng(0), []
        for ids, samples in rounds:
            buffer.add(items(ids))
            seen.append(len(buffer))
            if samples and len(buffer):
                sample = buffer.sample(4, rng)
                buffer.update_priorities(sample.keys, np.cos(sample.items["id"]))
                seen += [sample.weights.tolist(), {k: v.tolist() for k, v in sample.items.items()}]
        return seen

    original, restored, file = BUFFERS[kind](), BUFFERS[kind](), io.BytesIO()
    play(original, rounds[:stop])
    torch.save(to_plain(original.state_dict()), file)
    restored.load_state_dict(from_plain(torch.load(io.BytesIO(file.getvalue()), weights_only=True)))
    rest = [*rounds[stop:], ([1], True), ([14], True)]
    assert len(original) == len(restored) and play(original, rest) == play(restored, rest)


@few
@given(ROUNDS, st.integers(1, 6))
def test_fresh_items_come_once_and_the_newest_distinct_ones_are_replayed(rounds, capacity):
    fresh, mixed = replay.FreshBuffer(), replay.MixedBuffer(5, 2.0, capacity, "id", "reward")
    rng, waiting, earlier = np.random.default_rng(0), [], []
    for ids, samples in rounds:
        fresh.add(items(ids))
        mixed.add(items(ids))
        waiting += ids
        assert len(fresh) == len(mixed) == len(waiting)
        if samples:
            assert fresh.sample(1, rng).items["id"].tolist() == waiting
            got = mixed.sample(1, rng).items
            assert got["id"][~got["replayed"]].tolist() == waiting
            assert set(got["id"][got["replayed"]]) <= set(earlier)
            assert got["replayed"].sum() == 5 * bool(earlier)
            odds = {number: np.exp((number % 4 - 1) / 2) for number in earlier}
            probabilities = [
                odds.get(number, 0) / (sum(odds.values()) or 1) for number in got["id"]
            ]
            assert np.exp(got["log_replay"]) == pytest.approx(probabilities, rel=1e-5)
            earlier, waiting = [*dict.fromkeys(earlier + waiting)][-capacity:], []


@few
@given(st.lists(IDS, max_size=12), st.integers(1, 9), st.sampled_from([0, 0.37, 1.13]))
def test_a_selective_buffer_admits_by_the_mean_of_what_it_keeps(episodes, capacity, threshold):
    buffer, kept = replay.SelectiveBuffer(replay.RingBuffer(capacity), threshold), []
    for ids in episodes:
        buffer.add(items(ids))
        mean = fmean(items(kept)["reward"]) if kept else 0
        if mean <= 0 or fmean(items(ids)["reward"]) >= threshold * mean:
            kept = (kept + ids)[-capacity:]
        assert sorted(buffer.buffer.column("id")) == sorted(kept)


@few
@given(ROUNDS, st.integers(1, 3))
def test_a_task_memory_keeps_each_tasks_best_and_serves_tasks_in_turn(rounds, capacity):
    def remember(number):
        kept = best[number % 2]
        if number % 7 and number % 12 not in [other % 12 for other in kept]:
            kept.append(number)
        elif number % 7 and number < 12:  # It is not fresh, and so replaces its like.
            kept[[other % 12 for other in kept].index(number)] = number
        if len(kept) > capacity:
            kept.remove(min(kept, key=lambda other: other % 5))

    buffer, best, queue = replay.TaskMemory(capacity), ([], []), {}
    for ids, samples in rounds:
        buffer.add(items(ids))
        for number in ids:
            if number >= 12:
                queue.setdefault(number % 2, []).append(number)
            elif number % 7:
                queue.setdefault(number % 2, [])
                remember(number)
        assert len(buffer) == len(queue)
        if samples and queue:
            task = next(iter(queue))
            fresh = queue.pop(task)
            assert buffer.sample(1, None).items["id"].tolist() == best[task] + fresh
            for number in fresh:
                remember(number)


VALUES = st.lists(st.integers(0, 2), max_size=3).map(tuple)


@few
@given(
    st.lists(st.text(OPS, min_size=1, max_size=12), min_size=1, max_size=4),
    st.lists(st.builds(Case, VALUES, VALUES), min_size=1, max_size=3),
    st.builds(Rules, st.integers(3, 9), st.integers(1, 99), st.booleans(), simplify=st.booleans()),
)
def test_compiled_bf_rewards_equal_the_plain_ones(programs, cases, rules):
    rewards, reasons, *_ = Scorer(cases, rules)(encode(programs))
    for program, reward, reason in zip(programs, rewards, reasons, strict=True):
        assert plain.reward(program, cases, rules) == (pytest.approx(reward), REASONS[reason])


@given(st.lists(st.none() | st.integers(-3, 3).map(float), min_size=1, max_size=70), st.data())
def test_table_functions_agree_with_plain_python(cells, data):
    table, view = Table(["x"], [["a"]] * len(cells)), View(0, "number", "number", cells)
    mask, given = data.draw(st.integers(1, table.all_rows)), data.draw(st.integers(-3, 3))
    rows = [row for row in range(len(cells)) if mask >> row & 1]
    filled = {row: cells[row] for row in rows if cells[row] is not None}
    numbers = [*filled.values()]

    def run(name, *arguments):
        result = (FUNCTIONS | EXTENSIONS)[name].run(table, mask, *arguments)
        return row_numbers(result) if isinstance(result, int) else [*result[1]]

    relations = {"eq": operator.eq, "ge": operator.ge, "le": operator.le}
    for name, holds in (relations | {"greater": operator.gt, "less": operator.lt}).items():
        found = run(f"filter_{name}", Values("number", (float(given),)), view)
        assert found == [row for row in filled if holds(filled[row], given)]
    others = run("filter_not_eq", Values("number", (float(given),)), view)
    assert others == [row for row in rows if cells[row] != given]
    assert (run("first"), run("last"), run("count")) == (rows[:1], rows[-1:], [len(rows)])
    assert run("next") == [row + 1 for row in rows if row + 1 < len(cells)]
    assert run("previous") == [row - 1 for row in rows if row]
    if numbers:
        assert run("hop", view) == [*dict.fromkeys(numbers)]
        assert (run("maximum", view), run("minimum", view)) == ([max(numbers)], [min(numbers)])
        assert (run("sum", view), run("average", view)) == ([sum(numbers)], [fmean(numbers)])
        assert run("count_distinct", view) == [len(set(numbers))]
        assert {*map(numbers.count, run("mode", view))} == {max(map(numbers.count, numbers))}


CELLS = st.sampled_from(["", "-", "owl", "red fox", "7", "-1.5", "3-1", "May 5, 1985", "1991"])


@few
@given(
    st.lists(st.lists(CELLS | st.text(max_size=4), min_size=2, max_size=2), min_size=1, max_size=5),
    st.sampled_from(["wtq", "wikisql"]),
    st.integers(0, 999),
)
def test_on_any_table_valid_tokens_lead_to_a_program_that_runs(rows, dialect, seed):
    asked = TableQuestion(
        "q", "owl or fox, 7, in may 1985?", "t", Table(["a", "b"], rows), Goal(["7"])
    )
    problem, rng = Example(asked, Language(dialect=dialect)).problem, Random(seed)
    for _ in range(5):
        draft = Draft(problem)
        while not draft.has_ended:
            assert len(draft.features) == len(draft.valid) > 0
            draft = draft.then(rng.choice(draft.valid))
        assert draft.answer


def cooking(seed):
    return CookingGame(generate(LEVELS[1 + seed % 4], "train", seed))


@pytest.fixture(scope="module")
def worlds():
    tasks = QaitData().tasks("valid")
    return {"cooking": cooking, "qait": lambda seed: QaitGame.of(tasks[seed % len(tasks)])}


@pytest.mark.parametrize("world", ["cooking", "qait"])
@few
@given(st.integers(0, 99), st.lists(st.integers(0, 999) | st.text(max_size=9), max_size=20))
def test_case_and_spacing_do_not_matter_and_any_text_gets_a_reply(worlds, world, seed, moves):
    game, twin, rng = worlds[world](seed), worlds[world](seed), Random(seed)
    for move in moves:
        listed = [command for command in game.admissible() if command != "wait"]
        if game.won or game.lost or not listed:
            break
        if isinstance(move, int):
            line = listed[move % len(listed)]
            typed = f"  {line.upper().replace(' ', '   ')} "
        else:
            words = [*" ".join(listed).split(), "all", "it", "and", "then", "."]
            line = typed = " ".join([*rng.choices(words, k=rng.randrange(4)), move])
        reply = game.send(line)
        assert reply.strip() and twin.send(typed) == reply
        assert game.full_graph() == twin.full_graph()
