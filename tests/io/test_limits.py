"""Each limit on users' files, patched down where its real value would take long to pass."""

import gzip
import io
import json
import os
import pickle
import tarfile
import threading
import tracemalloc
import zipfile
from contextlib import contextmanager, suppress
from functools import partial, reduce
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import torch
from helpers import ROOT
from lit_rl.datamodules.bf.examples import read_examples
from lit_rl.datamodules.birds.pickled_arrays import read_pickled_arrays
from lit_rl.datamodules.cooking.recording_files import read_recordings
from lit_rl.datamodules.described.arrays import read_array
from lit_rl.datamodules.imrc.corpus import read_corpus
from lit_rl.datamodules.imrc.documents import read_question
from lit_rl.datamodules.navigation.maps import AnnotatedAtlas
from lit_rl.datamodules.tables import sheets
from lit_rl.datamodules.tables.user_questions import read_questions
from lit_rl.datamodules.tables.user_tables import Reader
from lit_rl.datamodules.tables.wikisql import WikiSql
from lit_rl.datamodules.textworld.games import read_game

from lit_rl.cli.sweep.definition import read_sweep
from lit_rl.core.errors import UserError
from lit_rl.experiment.shipped import read_configs
from lit_rl.io import limits
from lit_rl.io.downloads import download, unpack
from lit_rl.io.files import read_bytes, read_json, read_text
from lit_rl.io.run_state import write_state
from lit_rl.io.word_files import word_spec
from lit_rl.io.yaml_files import read_yaml
from lit_rl.loop.checkpoint_file import KEY, read_checkpoint
from lit_rl.reporting.runs import read_runs
from lit_rl.systems.l3.edit import read_pairs

MB = limits.MB
needs_devices = pytest.mark.skipif(not Path("/dev/fd").exists(), reason="has no /dev")


def vectors(path):
    return word_spec(["a"], None, None, path)["word_vectors"]


def table_vectors(path):
    return word_spec([], None, saved("words.txt", "a"), path)


WHOLE = [
    *(read_text, read_json, read_yaml, read_game, read_recordings, read_corpus, read_pairs),
    *(sheets.read_sheet, read_pickled_arrays),
    *(partial(read_examples, base=256), partial(read_question, "who?")),
]
EVERY = [*WHOLE, read_bytes, read_checkpoint, read_array, vectors]
YAML = [read_yaml, partial(read_yaml, fast=True)]


def saved(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def refusal(read, path):
    with pytest.raises(UserError) as caught:
        read(path)
    line = str(caught.value)
    assert line.startswith(str(path)) and "\n" not in line
    return line


@pytest.fixture
def small(monkeypatch):
    """Every limit on a file's size is 1 MB."""
    for name in ("DOCUMENT", "DATA", "ARRAY", "CHECKPOINT", "VECTOR", "DOWNLOAD"):
        monkeypatch.setattr(limits, f"{name}_BYTES", MB)
    monkeypatch.setattr(sheets, "MOST_BYTES", MB)


@contextmanager
def pipe(data, endless=False):
    def write():
        with suppress(BrokenPipeError), os.fdopen(writing, "wb") as file:
            while file.write(data) and endless:
                pass

    reading, writing = os.pipe()
    threading.Thread(target=write, daemon=True).start()
    try:
        yield Path(f"/dev/fd/{reading}")
    finally:
        os.close(reading)


@pytest.mark.parametrize("read", EVERY)
def test_a_large_file_is_refused(small, read):
    assert "is larger than the limit of 1 MB" in refusal(read, saved("big", bytes(MB + 1)))


def test_a_file_at_the_limit_is_read(small):
    for data in (b"a" * MB, gzip.compress(b"a" * MB)):
        assert len(read_text(saved("full", data))) == MB


@pytest.mark.parametrize("read", [*WHOLE, vectors])
def test_a_gzip_file_that_expands_hugely_is_refused(small, read):
    path = saved("bomb", gzip.compress((b"b" * 1023 + b"\n") * 1024) * 2000)
    saved(path, path.read_bytes()[:MB])
    assert "unpacks to more than the limit of 1 MB" in refusal(read, path)


def test_a_large_gzip_file_is_held_only_if_it_fits(monkeypatch):
    monkeypatch.setattr(limits, "SMALL_BYTES", MB)
    path = saved("text.gz", gzip.compress(b"a" * MB) * 20)
    assert "limit of 200 times its size" in refusal(read_text, path)
    monkeypatch.setattr(limits, "EXPANSION", 2000)
    assert read_text(path) == "a" * 20 * MB
    tracemalloc.start()
    try:
        assert "limit of 19 MB" in refusal(partial(read_text, most=19 * MB), path)
        assert tracemalloc.get_traced_memory()[1] < 8 * MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("read", [read_checkpoint, sheets.read_sheet])
@pytest.mark.parametrize(
    ("method", "cause"),
    [(zipfile.ZIP_DEFLATED, "unpacks to more than the limit"), (zipfile.ZIP_BZIP2, "deflate")],
)
def test_a_zip_file_that_expands_hugely_is_refused(small, read, method, cause):
    with zipfile.ZipFile("bomb", "w", method) as archive:
        archive.writestr("data", bytes(3 * MB))
    assert cause in refusal(read, Path("bomb"))


@needs_devices
@pytest.mark.parametrize("read", EVERY)
def test_a_device_is_refused(read):
    assert "is a device" in refusal(read, Path("/dev/zero"))


@needs_devices
@pytest.mark.parametrize("read", [*WHOLE, vectors])
def test_an_endless_pipe_is_refused(monkeypatch, read):
    monkeypatch.setattr(limits, "PIPE_BYTES", MB)
    monkeypatch.setattr(limits, "VECTOR_LINES", 1000)
    with pipe(b"y\n" * 9999, endless=True) as path:
        assert "the limit of 1" in refusal(read, path)


@needs_devices
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_text, "long " * 50_000),
        (sheets.read_sheet, "a,b\n1,2\n"),
        (vectors, "a 1 2\n"),
        (read_corpus, '{"context": "By a pipe.", "question": "How?", "answers": ["pipe"]}'),
    ],
    ids=["text", "table", "vectors", "questions"],
)
def test_an_ordinary_pipe_reads_like_a_file(read, text, pack):
    with pipe(pack(text.encode())) as path:
        assert read(path) == read(saved("file", text))


@pytest.mark.parametrize("depth", [limits.DEPTH + 1, 100_000])
@pytest.mark.parametrize(
    ("name", "read"),
    [
        *(("deep", read) for read in (*YAML, read_json, read_game, read_recordings, read_corpus)),
        ("deep", partial(read_examples, base=256)),
        ("deep.jsonl", partial(read_questions, table=None, reader=Reader())),
        ("train.tables.jsonl", lambda _: WikiSql(Path()).questions("train")),
        ("local_maps.jsonl", lambda _: AnnotatedAtlas(Path())),
    ],
)
def test_deep_nesting_is_refused(name, read, depth):
    text = "[\n" * depth + "]" * depth if read in YAML else "[" * depth + "]" * depth
    assert "deeper than the limit of 64 levels" in refusal(read, saved(name, text))


@pytest.mark.parametrize("read", [*YAML, read_json])
def test_nesting_up_to_the_limit_is_read(read):
    value = reduce(lambda inner, _: {"a": inner}, range(limits.DEPTH), "[[[")
    assert read(saved("deep", json.dumps(value))) == value
    assert "deeper" in refusal(read, saved("deep", json.dumps({"a": value})))


def chained(line, count):
    lines = (f"k{n}: &k{n} " + line.replace("@", f"*k{n - 1}") for n in range(1, count))
    return "\n".join(["k0: &k0 {a: 1}", *lines])


@pytest.mark.parametrize("read", YAML)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (chained("[@, @, @]", 40), "aliases expand to more than the limit of 1 MB"),
        (chained("{<<: [@, @, @]}", 25), "aliases expand to more than the limit of 1 MB"),
        (chained("[@]", 70), "deeper than the limit"),
        ("a." * 400 + "a: 1", "deeper than the limit"),
        ("a: &a [*a]", "line 1: holds an alias of itself"),
        ("a: &a {<<: *a}", "line 1: holds an alias of itself"),
        ("a: 0x" + "f" * 5000, "limit of 300 digits"),
        *((f"a: !!{tag} ''", "not valid YAML") for tag in ("int", "bool", "timestamp")),
    ],
    ids=lambda text: text[-20:],
)
def test_yaml_that_grows_or_cannot_be_built_is_refused(read, text, cause):
    assert cause in refusal(read, saved("a.yaml", text))


@pytest.mark.parametrize("read", YAML)
def test_ordinary_aliases_work(read):
    path = saved("a.yaml", "a: &a {x: 1}\nb: {<<: *a, y: 2}\nc: *a")
    assert read(path) == {"a": {"x": 1}, "b": {"x": 1, "y": 2}, "c": {"x": 1}}


def test_long_and_branching_chains_of_configs_are_refused():
    for number in range(17):
        saved(f"long{number}", f"extends: long{number - 1}" if number else "a: 1")
        saved(f"wide{number}", f"extends: {[f'wide{number - 1}'] * 9}" if number else "a: 1")
    assert len(read_configs("long15")) == 16 and len(read_configs("wide2")) == 91
    assert "limit of 16 levels" in refusal(read_configs, "long16")
    assert "limit of 200 configs" in refusal(read_configs, "wide15")


def test_a_random_sweep_of_too_many_settings_is_refused():
    saved("sweep", "{method: random, run_cap: 1000000000, parameters: {a: {value: 1}}}")
    assert "limit of 100,000" in refusal(read_sweep, "sweep")


@pytest.mark.parametrize("read", [read_array, table_vectors])
def test_a_huge_shape_or_header_is_refused_before_memory_is_taken(read):
    with Path("a.npy").open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (10**7, 10**7)}
        np.lib.format.write_array_header_1_0(file, header)
    assert "takes more than the limit of 8 GB" in refusal(read, Path("a.npy"))
    assert "longer header" in refusal(read, saved("a.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff"))


def test_packed_and_shared_arrays_count_in_full(small):
    np.savez_compressed("a.npz", np.zeros(MB))
    assert "limit of 1 MB" in refusal(read_array, Path("a.npz"))
    shared = dict.fromkeys(map(str, range(300)), np.zeros(1000))
    assert "limit of 1 MB" in refusal(read_pickled_arrays, saved("a.pkl", pickle.dumps(shared)))


def test_an_endless_line_of_word_vectors_is_refused():
    assert "line 2: is past the limit" in refusal(vectors, saved("v", "a 1\n" + "b" * MB))


def test_a_workbooks_row_of_a_huge_number_is_refused(monkeypatch):
    monkeypatch.setattr("lit_rl.datamodules.tables.workbooks._LAST_ROW", 50)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["A99"] = "a"
    book.save("a.xlsx")
    assert "past the limit" in refusal(sheets.read_sheet, Path("a.xlsx"))


def test_a_checkpoint_that_is_deep_endless_or_huge_inside_is_refused():
    endless = []
    endless.append(endless)
    for value, cause in [
        (reduce(lambda inner, _: [inner], range(70), 0), "limit of 64 levels"),
        (endless, "limit of 64 levels"),
        (reduce(lambda inner, _: [inner] * 9, range(30), 0), "limit of 100,000,000 values"),
        (torch.zeros(1).expand(10**6, 10**6), "tensor that is larger than the limit of 64 GB"),
    ]:
        torch.save({KEY: {"format": 1, "config": value}}, "a.ckpt")
        assert cause in refusal(read_checkpoint, Path("a.ckpt"))


def test_a_report_leaves_out_a_run_that_is_past_a_limit():
    write_state(Path("run"), "finished")
    saved("run/config.yaml", "[" * 100_000)
    note = f"{Path('run/config.yaml')}: is nested deeper than the limit of 64 levels"
    assert read_runs([Path("run")]) == ([], [note])


@pytest.mark.parametrize(
    ("name", "members", "cause"),
    [
        *((name, {"a": MB, "b": 1}, "limit of 1 MB") for name in ("a.zip", "a.tgz")),
        *((name, dict.fromkeys("abc", 1), "limit of 2 files") for name in ("a.zip", "a.tgz")),
        ("a.tgz", {"../outside": 1}, "no plain file inside"),
    ],
)
def test_nothing_is_unpacked_of_an_archive_past_the_limits(
    small, monkeypatch, name, members, cause
):
    monkeypatch.setattr(limits, "DOWNLOAD_FILES", 2)
    with zipfile.ZipFile("a.zip", "w") as zipped, tarfile.open("a.tgz", "w:gz") as tar:
        for member, size in members.items():
            zipped.writestr(member, bytes(size))
            info = tarfile.TarInfo(member)
            info.size = size
            tar.addfile(info, io.BytesIO(bytes(size)))
    assert cause in refusal(partial(unpack, Path(name), Path("out")), name)
    assert not Path("out").exists()


def test_a_download_stops_at_the_limit(small, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    saved("big", bytes(MB + 1))
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/big"
        assert "limit of 1 MB" in refusal(partial(download, target="got", owner=None), url)
    assert Path("got").stat().st_size <= MB


def test_the_page_states_every_limit():
    page = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        if name.isupper() and name not in ("MB", "GB"):
            assert (limits.spelled(value) if "BYTES" in name else f"{value:,}") in page, name
