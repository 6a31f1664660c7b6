"""Question files, their flaws, the cache and the download."""

import csv
import gzip
import hashlib
import io
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from lit_rl.datamodules.imrc import ImrcData, corpus, sources
from lit_rl.datamodules.imrc.corpus import read_corpus
from lit_rl.datamodules.imrc.documents import read_question

from lit_rl.core.errors import UserError

CONTEXT = "Zoë runs the café. It opened in Año Nuevo, in 1902. “Tea” costs €2."
QUESTION, ANSWER = "Where did Zoë’s café open?", "Año Nuevo"  # noqa: RUF001
START = CONTEXT.index(ANSWER)
END = START + len(ANSWER)


def asked(name="q1", text=ANSWER, start=START, **more):
    answers = [{"text": text, "answer_start": start}]
    return {"id": name, "question": QUESTION, "answers": answers, **more}


def squad(*questions, context=CONTEXT):
    paragraph = {"context": context, "qas": list(questions)}
    return json.dumps({"data": [{"title": "Cafés", "paragraphs": [paragraph]}]}, ensure_ascii=False)


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def table(column, ranges, delimiter=","):
    text = io.StringIO()
    rows = [["story_id", "story_text", "question", column], ["s", CONTEXT, QUESTION, ranges]]
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


DETECTED = [{"text": ANSWER, "char_spans": [[START, END - 1]]}]
FORMATS = {
    "squad": squad(asked()),
    "mrqa": lines(
        {"header": {"dataset": "x"}},
        {
            "context": CONTEXT,
            "qas": [{"qid": "q1", "question": QUESTION, "detected_answers": DETECTED}],
        },
    ),
    "hugging-face": lines(
        {**asked(), "context": CONTEXT, "answers": {"text": [ANSWER], "answer_start": [START]}}
    ),
    "no-offsets": lines({"context": CONTEXT, "question": QUESTION, "answers": [ANSWER]}),
    "null-offset": squad(asked(start=None)),
    "blank-row": table("answer_char_ranges", f"{START}:{END}") + "  \n",
    "newsqa-characters": table("answer_char_ranges", f"{START}:{END}|None"),
    "semicolons": table("answer_char_ranges", f"{START}:{END}", ";"),
}
SAVED = {
    "plain": str.encode,
    "bom-crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LIT_RL_CACHE", str(tmp_path / "cache"))


def saved(data, name="file.json"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return Path(name)


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("text", FORMATS.values(), ids=FORMATS)
def test_every_format_gives_the_same_question_however_it_is_saved(text, save):
    (((question,),), flaws) = read_corpus(saved(save(text)))
    assert (question.text, question.document.text) == (QUESTION, CONTEXT)
    assert question.answers == [(ANSWER, START)] and not flaws


def test_newsqa_token_ranges_count_words_between_spaces():
    (((question,),), _) = read_corpus(saved(table("answer_token_ranges", "7:9,10:11")))
    assert question.answers == [("Año Nuevo,", START), ("1902.", CONTEXT.index("1902"))]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_document_reads_alike_however_it_is_saved(save):
    document = read_question("Who?", saved(save(f"Menu\n\n{CONTEXT}\n"), "notes.txt")).document
    assert document.text == f"Menu\n\n{CONTEXT}\n" and len(document.sentences) == 4


def test_markdown_is_read_without_its_markup_and_at_the_files_offsets():
    text = "# Hours\nWe open at **nine**, see [the map](https://example.org/a.b).\n\n"
    text += "| Tea | 2 |\n| --- | --- |\n| Jam | 3 |\n\n"
    text += "- 2 \\* 3 is `six_`\n- <b>salt</b>\n\n```sh\nls *_old\n```"
    sentences = read_question("When?", saved(text, "notes.md")).document.sentences
    assert [" ".join(sentence.text.split()) for sentence in sentences] == [
        "Hours",
        "We open at nine , see the map .",
        "Tea | 2",
        "Jam | 3",
        "2 * 3 is six_",
        "salt",
        "ls *_old",
    ]
    assert sentences[1].start + sentences[1].text.index("nine") == text.index("nine")


@pytest.mark.parametrize(("start", "kind"), [(r"{\rtf1 Hi.}", "RTF"), ("PK\x03\x04", "Word")])
def test_a_word_processors_file_is_refused(start, kind):
    with pytest.raises(UserError, match=f"{kind}.*save it as text"):
        read_question("Who?", saved(start, "notes.txt"))


def test_flaws_are_repaired_or_left_out_and_each_is_named_and_counted():
    path = saved(
        squad(
            asked("fine"),
            asked("shifted", start=START + 3),
            asked("nearest", "in", CONTEXT.rindex("in") - 1),
            asked("absent", "Paris"),
            asked("impossible", answers=[], is_impossible=True),
            asked("blank", question=" "),
        )
    )
    for _ in ("read", "cached"):
        data = ImrcData(test=path)
        with pytest.warns(UserWarning, match="of its questions") as caught:
            data.check("test", ())
        assert [q.answers for q in data.questions("test")] == [
            [(ANSWER, START)],
            [(ANSWER, START)],
            [("in", CONTEXT.rindex("in"))],
        ]
        named = [str(warning.message).split("(")[-1] for warning in caught]
        assert named == ["shifted, nearest)", "absent)", "impossible)", "blank)"]
        assert data.conditions["flaws"] == {
            "unanswerable": 1,
            "empty": 1,
            "answer_not_found": 1,
            "answer_dropped": 0,
            "offset_repaired": 2,
        }


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "is empty"),
        ('{"data": []}', "holds no questions"),
        (squad(asked())[:-9], "cut off"),
        (gzip.compress(squad(asked()).encode())[:-9], "cut off"),
        (FORMATS["no-offsets"] + '{"context": "x"}', "line 2: has no 'answers'"),
        (squad(asked(start="soon")), "entry 1: not in a known format"),
        (squad(asked(text="Paris")), "no question is left"),
        ("a,b\n1,2\n", "story_text"),
        ("story_text,question\nx,y\n", "answer_token_ranges"),
        (FORMATS["semicolons"] + "s;x\n", "line 3: has 2 of 4 cells"),
        (bytes(range(256)), "not text"),
        ("[" * 100_000, "nested deeper"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_by_name(data, cause):
    with pytest.raises(UserError, match=f"^file.json.*{cause}"):
        read_corpus(saved(data))


def test_a_file_is_tokenised_once_unless_it_or_its_cache_has_changed(monkeypatch):
    calls, checked = [], corpus.checked
    monkeypatch.setattr(corpus, "checked", lambda *given: calls.append(1) or checked(*given))
    first = read_corpus(saved(squad(asked())))
    assert read_corpus(saved(squad(asked()), "copy.json")) == first and len(calls) == 1
    (cached,) = Path("cache/imrc").iterdir()
    cached.write_bytes(cached.read_bytes()[:-20])
    assert read_corpus(Path("file.json")) == first and len(calls) == 2
    assert read_corpus(saved(squad(asked("q2")))) != first


def test_a_folder_is_split_by_article_and_its_dev_file_is_the_test():
    def article(name):
        return {"title": name[0], "context": f"{name}. {CONTEXT}", **asked(name, start=-1)}

    saved(lines(*map(article, ["a1", "b1", "c1", "c2"])), "root/train.jsonl")
    saved(lines(article("d1")), "root/dev.jsonl")

    def names():
        data = ImrcData(root=Path("root"))
        return [[task.name for task in data.tasks(s)] for s in ("train", "valid", "test")]

    assert names() == [["a1", "b1"], ["c1", "c2"], ["d1"]]
    saved(lines(article("e1")), "root/test.jsonl")
    assert names() == [["a1", "b1", "c1", "c2"], ["d1"], ["e1"]]


def test_squad_is_downloaded_once_and_checked(monkeypatch):
    path = saved(squad(asked()), "site/dev-v1.1.json")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="site"))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("lit_rl.io.downloads.PAUSES", ())
    monkeypatch.setattr(sources, "URL", f"http://127.0.0.1:{server.server_port}/")
    try:
        with pytest.raises(UserError, match=r"checksum is wrong.*--data.root"):
            ImrcData().tasks("test")
        with pytest.raises(UserError, match=r"cannot download.*train-v1.1"):
            ImrcData().tasks("train")
        monkeypatch.setitem(
            sources.SHA256, path.name, hashlib.sha256(path.read_bytes()).hexdigest()
        )
        assert len(ImrcData().tasks("test")) == 1
    finally:
        server.shutdown()
        server.server_close()
    assert len(ImrcData().tasks("test")) == 1
