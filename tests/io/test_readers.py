"""Whatever a file holds, its reader returns or raises a `UserError`."""

import copy
import gzip
import io
import json
import pickle
import zipfile
from collections.abc import Callable
from functools import cache, partial, reduce
from operator import getitem
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import openpyxl
import pytest
import torch
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from lit_rl.datamodules.bf.examples import read_examples
from lit_rl.datamodules.birds.files import read_birds
from lit_rl.datamodules.cooking.recording_files import read_recordings
from lit_rl.datamodules.craft.cookbook import read_cookbook
from lit_rl.datamodules.craft.sketches import read_sketches
from lit_rl.datamodules.described.arrays import read_array
from lit_rl.datamodules.imrc.corpus import read_corpus
from lit_rl.datamodules.imrc.documents import read_question
from lit_rl.datamodules.navigation.maps import AnnotatedAtlas
from lit_rl.datamodules.shapeworld.folds import StoredFold
from lit_rl.datamodules.strings.corpus import RuleCorpus
from lit_rl.datamodules.tables import user_questions, wtq
from lit_rl.datamodules.tables.user_tables import Reader
from lit_rl.datamodules.tables.wikisql import WikiSql
from lit_rl.datamodules.textworld.games import read_game

from lit_rl.cli.sweep.definition import read_sweep
from lit_rl.core.errors import UserError
from lit_rl.experiment.shipped import read_configs
from lit_rl.io.word_files import word_spec
from lit_rl.loop.checkpoint_file import KEY, read_checkpoint
from lit_rl.reporting.runs import read_runs
from lit_rl.systems.l3.edit import read_pairs

pytestmark = pytest.mark.filterwarnings("ignore")


def in_memory(write):
    def encode(value):
        write(value, file := io.BytesIO())
        return file.getvalue()

    return encode


def as_json(value):
    return json.dumps(value).encode()


def as_lines(records):
    return b"\n".join(map(as_json, records))


def as_yaml(value):
    return yaml.dump(value, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper)).encode()


def as_rows(mark):
    def encode(rows):
        lines = (mark.join(map(str, row)) if isinstance(row, list) else str(row) for row in rows)
        return "\n".join(lines).encode(errors="surrogatepass")

    return encode


def as_npy(header):
    text = repr({k: tuple(v) if isinstance(v, list) else v for k, v in header.items()}).encode()
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text + bytes(64)


def as_pickle(named):
    def array(value):
        return np.array(value) if type(value) is list and {*map(type, value)} == {float} else value

    return pickle.dumps({name: array(value) for name, value in named.items()})


@in_memory
def as_npz(header, file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("arr_0.npy"), as_npy(header), zipfile.ZIP_DEFLATED)


@in_memory
def as_xlsx(rows, file):
    book = openpyxl.Workbook()
    for row in rows:
        cells = row if isinstance(row, list) else [row]
        book.active.append(
            [cell if type(cell) is float or cell == 7 else ascii(cell) for cell in cells]
        )
    book.save(file)


def npy(*shape):
    return {"descr": "<f4", "fortran_order": False, "shape": [*shape]}


def fact(name, *ids):
    return {"name": name, "arguments": [{"name": entity} for entity in ids]}


def info(key, kind):
    return [key, {"id": key, "type": kind, "name": key.lower(), "desc": "Plain."}]


CSV, TSV = as_rows(","), as_rows("\t")
TABLE = [["Team", "Wins", "Founded"], ["Owls", 7, "2/23/1990"], ["Larks", 1.5, "1/1/1985"]]
ASKED = [{"question": "who won?", "answer": ["Owls"], "table": "t.csv"}]
GAME = {
    "KB": {"logic": "make/recipe/1"},
    "objective": "Eat.",
    "metadata": {"walkthrough": ["take fig"]},
    "infos": [
        *map(info, ("P", "I", "r", "fig", "meal", "i"), ("P", "I", "r", "f", "meal", "ingredient"))
    ],
    "world": [
        *(fact("at", "P", "r"), fact("at", "fig", "r"), fact("ingredient_1", "fig")),
        *(fact("base", "fig", "i"), fact("cooking_location", "r", "i"), fact("out", "meal", "i")),
    ],
    "quests": [
        {
            "reward": 1,
            "win_events": [{"condition": {"preconditions": [fact("in", "fig", "I")]}}],
            "fail_events": [],
        }
    ],
}
STEP = {"game": "g", "step": [0, 0], "previous_action": "restart", "observation": "a hall"}
RECORDED = {
    "graph_index": {
        "graphs": {"0": [0]},
        "entities": {"0": "player", "1": "hall"},
        "relations": {"0": [0, 1, 0]},
        "relation_types": {"0": "at"},
    },
    "examples": [STEP | {"previous_graph_seen": 0, "target_commands": ["add , a , b , in"]}],
}
QA = {"id": "1", "question": "Who?", "answers": [{"text": "Ann", "answer_start": 0}]}
SQUAD = {"data": [{"title": "t", "paragraphs": [{"context": "Ann ran.", "qas": [QA]}]}]}
DETECTED = {"question": "Who?", "detected_answers": [{"text": "Ann", "char_spans": [[0, 2]]}]}
NEWS = [["story_text", "question", "answer_token_ranges"], ["Ann ran.", "Who?", "0:1"]]
SQL = {"table_id": "t", "question": "q", "sql": {"sel": 1, "agg": 4, "conds": [[0, 0, "a"]]}}
SQL_TABLE = {"id": "t", "header": ["x", "y"], "types": ["text", "real"], "rows": [["a", 2]]}
RECIPES = {
    "environment": ["boundary", "workshop0"],
    "primitives": ["wood"],
    "recipes": {"plank": {"wood": 1, "_at": "workshop0", "_yield": 2}},
}
SWEEP = {
    "method": "random",
    "run_cap": 2,
    "metric": {"name": "val/score", "goal": "maximize"},
    "command": ["lit-rl", "fit", "${args}"],
    "parameters": {"a": {"values": [1, 2]}, "b": {"parameters": {"c": {"min": 1, "max": 3}}}},
}
GRID = [[2, 3, 4, 5, 6, 7, 0, 0, 0, 0], *[(0,) * 10] * 9]  # Tuples are not changed inside.
NOTE = {"map_id": 0, "split": "train", "goal": [0, 1], "instruction": "right of the star"}
COST = {"updates": 1, "env_steps": 9, "cpu_seconds": 1.5}
FACTS = {"help": ["seen_graph"], "stages": {"updater": {"cost": COST}}}
RESULTS = {
    "format": 1,
    "metrics": {"test/score": 1.0},
    "conditions": FACTS | {"seed": 0},
    "cost": COST,
}
OURS = {"format": 1, "config": {"name": "a"}, "spec": {}, "validation": None, "seen_tasks": ["a"]}
OURS["progress"] = {"env_steps": 4, "episodes": 2, "updates": 1, "cpu_seconds": 0.5}


class Case(NamedTuple):
    read: Callable[[], Any]
    files: dict[str, tuple[Callable[[Any], bytes], Any]]
    """By name: how it is written, and its valid content."""


def one(read, name, encode, value, **others):
    return Case(lambda: read(Path(name)), {name: (encode, value), **others})


def questions(name, encode, value):
    read = partial(user_questions.read_questions, table=None, reader=Reader())
    return one(read, name, encode, value, **{"t.csv": (CSV, TABLE)})


def runs(path):
    found, notes = read_runs([path])
    if notes:
        raise UserError(notes[0])
    return found


def vectors(path):
    return word_spec([], None, Path("words"), path)


HERE, WORDS = Path(), (CSV, ["a", "b"])
CASES = {
    "config": one(
        read_configs, "a.yaml", as_yaml, {"extends": ["b"], "a": 1}, b=(as_yaml, {"b": 1})
    ),
    "sweep": one(lambda path: read_sweep(str(path)), "s.yaml", as_yaml, SWEEP),
    "grid": one(lambda path: read_sweep(str(path)), "s.yaml", as_yaml, SWEEP | {"method": "grid"}),
    "craft": Case(
        lambda: read_sketches(Path("hints"), read_cookbook(Path("recipes"))),
        {
            "recipes": (as_yaml, RECIPES),
            "hints": (as_yaml, {"train": {"make[plank]": ["do[wood]"]}}),
        },
    ),
    "game": one(read_game, "g.json", as_json, GAME),
    "cmd_gen": one(read_recordings, "r.json", as_json, RECORDED),
    "obs_gen": one(read_recordings, "r.json", as_json, [[STEP]]),
    "squad": one(
        read_corpus, "q.gz", lambda record: gzip.compress(as_json(record), mtime=0), SQUAD
    ),
    "mrqa": one(read_corpus, "q", as_lines, [{"context": "Ann ran.", "qas": [DETECTED]}]),
    "newsqa": one(read_corpus, "q", CSV, NEWS),
    "document": one(partial(read_question, "who?"), "d.md", CSV, ["# Ann", "She *ran* [far](a)."]),
    "bf_json": one(
        partial(read_examples, base=9), "e", as_lines, [{"input": [1], "output": 2}] * 2
    ),
    "bf_csv": one(partial(read_examples, base=9), "e", CSV, [["input", "output"], ["1 2", 3]]),
    "bf_arrows": one(partial(read_examples, base=9), "e", as_rows(" -> "), [["1 2", 3], [2, 4]]),
    "pairs": one(read_pairs, "p", TSV, [["cat", "cap"], ["bit", "bip"]]),
    "xlsx": one(Reader().read, "t.xlsx", as_xlsx, TABLE),
    "questions_json": questions("q.json", as_json, ASKED),
    "questions_jsonl": questions("q.jsonl", as_lines, ASKED),
    "questions_tsv": questions("q.tsv", TSV, [[*ASKED[0]], ["who won?", "Owls", "t.csv"]]),
    "wikisql": Case(
        lambda: WikiSql(HERE).questions("test"),
        {"test.jsonl": (as_lines, [SQL]), "test.tables.jsonl": (as_lines, [SQL_TABLE])},
    ),
    "wtq": Case(
        lambda: wtq.read_questions(HERE, "q"),
        {
            "data/q.tsv": (TSV, [["id", "utterance", "context", "targetValue"], [1, "q", "t", 7]]),
            "tagged/data/q.tagged": (TSV, [["id", "targetCanon"], [1, 7.0]]),
            "t": (CSV, TABLE),
        },
    ),
    "rules": one(
        lambda path: RuleCorpus(path).records("test"),
        *(
            "c.json",
            as_json,
            {"test": [{"examples": [["a", "b"]], "re": "a@b", "hints_aug": [["x"]]}]},
        ),
    ),
    "maps": Case(
        lambda: AnnotatedAtlas(HERE).maps("valid"),
        {
            "local_maps.jsonl": (as_lines, [{"map_id": 0, "grid": GRID}]),
            "local_annotations.jsonl": (as_lines, [NOTE]),
        },
    ),
    "birds": Case(
        lambda: read_birds(HERE),
        {
            "captions.tsv": (TSV, [["Description", "Input.image_url"], ["Red.", "a/b.jpg"]]),
            "CUB_feature_dict.pkl": (as_pickle, {"a/b.jpg": [0.5, 1.5]}),
        },
    ),
    "shapes": Case(
        lambda: StoredFold(HERE, features=True),
        {
            "examples.feats.npz": (as_npz, npy(1, 4, 2)),
            "inputs.feats.npy": (as_npy, npy(1, 2)),
            "labels.npy": (as_npy, npy(1)),
            "hints.json": (as_json, ["a square"]),
        },
    ),
    "pixels": one(
        partial(read_array, as_pixels=True),
        *("a.npz.gz", lambda arrays: gzip.compress(as_npz(arrays), mtime=0), npy(2, 2, 3)),
    ),
    "text_vectors": one(
        vectors, "v", as_rows(" "), [[2, 2], ["a", 1, 2], ["b", 3, 4]], words=WORDS
    ),
    "table_vectors": one(vectors, "v.npy", as_npy, npy(2, 3), words=WORDS),
    "checkpoint": one(
        lambda path: [read_checkpoint(path)[KEY]["spec"].keys()],
        *("a.ckpt", in_memory(torch.save), {KEY: OURS, "state_dict": {"w": torch.ones(2)}}),
    ),
    "summary": one(runs, "a-seed0.json", as_json, RESULTS | {"curve": {"val/score": [0.5]}}),
    "run": Case(
        lambda: runs(HERE),
        {
            "run.json": (as_json, {"format": 1, "state": "finished", "cost": COST} | FACTS),
            "config.yaml": (as_yaml, {"name": "a", "seed_everything": 0}),
            "metrics.csv": (CSV, [[*COST, "val/score"], [1, 9, 1.5, 0.5]]),
            "results.json": (as_json, RESULTS | {"profiles": {"return": [1.0]}}),
        },
    ),
}

DROPPED, HUGE = object(), 10**400
OTHERS = [
    *(DROPPED, None, True, 0, -1, 7, 1.5, HUGE, float("inf"), float("nan")),
    *("", "x", "~nobody-here", "a\0b", "\ud800", "x" * 300, "9" * 400),
    *([], [None], [[]], ["x", 1], {}, {"x": None}),
]


def places(value):
    inner = (
        value.items() if type(value) is dict else enumerate(value) if type(value) is list else ()
    )
    return [(key, *rest) for key, value in inner for rest in ((), *places(value))]


def changed(value, place, other):
    value = copy.deepcopy(value)
    holder = reduce(getitem, place[:-1], value)
    if other is DROPPED:
        del holder[place[-1]]
    else:
        holder[place[-1]] = other
    return value


@cache
def valid_bytes(case, name):
    encode, value = CASES[case].files[name]
    return encode(value)


def lay_out(case):
    for name in CASES[case].files:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(valid_bytes(case, name))
    assert CASES[case].read() is not None


def write(name, data):
    Path(name).unlink()  # Some file systems wait for the disk when a file is written over.
    Path(name).write_bytes(data)


def check(case, name, data):
    write(name, data)
    try:
        assert CASES[case].read() is not None
    except UserError as error:
        assert str(error)  # noqa: PT017
    finally:
        write(name, valid_bytes(case, name))


def check_change(case, name, place, other):
    encode, value = CASES[case].files[name]
    if encode is as_yaml and other == "\ud800":  # libyaml cannot write it.
        other = "\x85"
    check(case, name, encode(changed(value, place, other)))


def fields(case):
    return [(name, at) for name, (_, value) in CASES[case].files.items() for at in places(value)]


@pytest.mark.parametrize("examples", [12, pytest.param(150, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", CASES)
def test_any_bytes_are_read_or_refused(case, examples):
    """They take the place of a whole valid file, or of a part of it."""
    junk = st.binary(max_size=20) | st.text("[]{}\"',:&*!-|\n\t\\09e", max_size=4).map(str.encode)
    cuts = st.sampled_from([None, 0, 1, 4, 10**6])

    @settings(max_examples=examples)
    @given(st.sampled_from([*CASES[case].files]), st.integers(0, 9999), cuts, junk)
    def run(name, start, cut, new):
        data = valid_bytes(case, name)
        start %= len(data)
        check(case, name, new if cut is None else data[:start] + new + data[start + cut :])

    lay_out(case)
    run()


@pytest.mark.parametrize("case", CASES)
def test_a_field_that_is_dropped_or_of_another_type_is_read_or_refused(case):
    @settings(max_examples=12)
    @given(st.sampled_from(fields(case)), st.sampled_from(OTHERS))
    def run(field, other):
        check_change(case, *field, other)

    lay_out(case)
    run()


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_every_such_change_is_read_or_refused(case):
    lay_out(case)
    for field in fields(case):
        for other in OTHERS:
            check_change(case, *field, other)
