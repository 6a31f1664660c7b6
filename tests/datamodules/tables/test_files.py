import datetime
import gzip
import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import openpyxl
import pytest
from helpers import results
from lit_rl.datamodules.tables import TableData, sheets, sources
from lit_rl.datamodules.tables.user_tables import Reader

from lit_rl.core.errors import UserError

HEADER = ["Café", "Opened", "Takings", "Staff"]
ROWS = [
    ["Zoë, Ltd", "2019-03-04", "1234.5", "12"],
    ["Öst", "2020-11-25", "-80.25", ""],
    ["Bay", "2021-01-02", "2500000", "1300"],
]
CLEAN = 'Café,Opened,Takings,Staff\n"Zoë, Ltd",2019-03-04,1234.5,12\nÖst,2020-11-25,-80.25,\n'
CLEAN += "Bay,2021-01-02,2500000,1300\n"


def saved(text, name="t.csv", encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return Path(name)


def read(path, **options):
    table = Reader(**options).read(path).table
    return [list(table.header), *table.rows]


def spelled(delimiter=";", **columns):
    rows = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    for name, cells in columns.items():
        for row, cell in zip(rows, cells.split("|"), strict=True):
            row[name] = cell
    lines = [HEADER, *(row.values() for row in rows)]
    return "\n".join(delimiter.join(f'"{cell}"' for cell in line) for line in lines)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        spelled("\t"),
        "sep=|\n" + spelled("|"),
        spelled(Takings="1234,5|-80,25|2500000"),
        spelled(Takings="1.234,5|-80,25|2.500.000", Staff="12||1.300"),
        spelled(Takings="1\u00a0234,5 €|\u221280,25 €|2 500 000 €"),
        spelled(",", Takings="$1,234.5|($80.25)|$2,500,000", Staff="12||1,300"),
        spelled(Takings="1'234.5|80.25-|2.5E+06"),
        spelled(Opened="04.03.2019|25.11.2020|02.01.2021"),
        spelled(Opened="4/3/2019|25/11/2020|2/1/2021"),
        spelled(Opened="3/4/19|11/25/20|1/2/21"),
        spelled(Opened="March 4, 2019|25-Nov-20|Sat, 2nd January 2021"),
        spelled(Opened="2019/03/04|2020-11-25 00:00:00|2021-01-02T00:00:00Z"),
        "Cafés of the town\n" + CLEAN.replace("Bay", "Cafés of the town\nBay"),
        "Report:,Cafés,2024,\n" + CLEAN + "Source: the owners, 2020\n",
        CLEAN.replace("Bay", "Subtotal,,1,2\nBay") + "Total,,1,2\nAverage,,1,2\n",
        CLEAN.replace("Staff\n", "Staff\n,,(EUR),people\n").replace("13", "\uff11\uff13"),
        "Cafés, by their takings\nPrinted:,2024-01-01,,\n\n" + CLEAN + "\nSource: the owners\n",
        "Cafés;;;\n;;;\n" + spelled().replace("\n", "\n;;;\n"),
        CLEAN.replace("Bay", "Café,Opened,Takings,Staff\n\nBay"),
        "".join(f",{line},,\n" for line in CLEAN.splitlines()),
        CLEAN.replace(",\n", "\n") + "Total,,2501154.25,1312\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(text):
    assert read(saved(text)) == [HEADER, *ROWS]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_so_does_one_in_another_encoding(encoding):
    assert read(saved(CLEAN, encoding=encoding)) == [HEADER, *ROWS]


def test_so_does_a_workbook():
    book = openpyxl.Workbook()
    book.active.append(["Cafés"])
    book.active.append(HEADER)
    for name, day, takings, staff in ROWS:
        cells = datetime.date.fromisoformat(day), float(takings), int(staff) if staff else None
        book.active.append([name, *cells])
    for row in (["a", "b"], [1, "=A2+1"]):
        (book["Sums"] if "Sums" in book else book.create_sheet("Sums")).append(row)
    book.save("t.xlsx")
    path = Path("t.xlsx")
    assert read(path) == [HEADER, *ROWS] and "--sheet" in Reader().read(path)[2][0]
    with pytest.raises(UserError, match="did you mean Sums"):
        read(path, sheet="Sum")
    with pytest.raises(UserError, match="never calculated"):
        read(path, sheet="Sums")
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(UserError, match="damaged"):
        read(path)


@pytest.mark.parametrize(
    ("cell", "option", "meanings"),
    [
        ("1.234", "decimal", {"point": "1.234", "comma": "1234"}),
        ("1,234", "decimal", {"point": "1234", "comma": "1.234"}),
        ("3/4/2001", "dates", {"dmy": "2001-04-03", "mdy": "2001-03-04"}),
    ],
)
def test_an_ambiguity_is_named_and_an_option_settles_it(cell, option, meanings):
    path = saved(f"Name;Value\nx;\ny;{cell}\n")
    with pytest.raises(UserError, match=f"t.csv, line 3: {cell} in Value is ambig.*--{option}"):
        read(path)
    for choice, meaning in meanings.items():
        assert read(path, **{option: choice})[2] == ["y", meaning]


def test_codes_scores_and_years_in_the_header_stay_as_they_are():
    lines = [["Zip", "2001", "Record", "Zip"], ["01234", "3-1", "10-2-1", "1.2.3"]]
    assert read(saved("\n".join(map(",".join, lines)))) == lines


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Boats, 2020\n\nBoat,Speed\nA,17\nB,19\n\nSource: ONS, 2020", "Boat|Speed A|17 B|19"),
        (
            "Boats, 2020\nBoat;Speed\nA;1,5\nB;2,5\nC;3,5\nNote: a, b",
            "Boat|Speed A|1.5 B|2.5 C|3.5",
        ),
        ("Name,Tags\nA,x;y\nB,y;z\nC,x;z", "Name|Tags A|x;y B|y;z C|x;z"),
        ("Time,Guest\n9:00 AM,A\n12:30 PM,B\n1:00 PM,", "Time|Guest 09:00|A 12:30|B 13:00|"),
        ("Film,Year\nA,1979\nB,1995\nThe Lord of It,", "Film|Year A|1979 B|1995 The Lord of It|"),
        ("A,B,,\np,x,,\nq,y,see,it\nr,z,,", "A|B|column 3|column 4 p|x|| q|y|see|it r|z||"),
        ("Name,Plan\nA,Basic\nB,Total\nC,Total", "Name|Plan A|Basic B|Total C|Total"),
        ("Name,Score\nA,absent\nB,3\nC,4", "Name|Score A|absent B|3 C|4"),
        ("Name,Pay,Pets\n,$,-\nA,1,2\nB,3,4", "Name|Pay|Pets A|1|2 B|3|4"),
        ("Length,Mass\nm,kg\n1,2\n3,4", "Length|Mass 1|2 3|4"),
        ("P;V\nEUR 1.234,50;17,5km/h\nEUR 9,90;3,5*", "P|V EUR 1234.50|17.5km/h EUR 9.90|3.5*"),
        ("A,B,C\n1999-,192.168.100.200,1.250", "A|B|C 1999-|192.168.100.200|1.250"),
        ('Song\tYear\n"Up" (live)\t2012', 'Song|Year "Up" (live)|2012'),
    ],
)
def test_titles_and_notes_go_and_rows_stay(text, expected):
    assert " ".join(map("|".join, read(saved(text)))) == expected


def test_a_workbooks_small_numbers_durations_gaps_and_merged_cells():
    book = openpyxl.Workbook()
    rows = ["Kind", "Size", "Took"], ["a", 0.00005, datetime.timedelta(hours=26)], [None, 2], ["b"]
    for row in rows:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save("t.xlsx")
    assert read(Path("t.xlsx"))[1:] == [["a", "0.00005", "26:00:00"], ["a", "2", ""], ["b", "", ""]]


def test_questions_and_answers_are_spelled_as_their_table_is():
    saved("Boat;Speed;Built\nA;17,2;03/04/2001\nB;1.009,8;25/11/2020\n")
    path = saved(
        "question;answer\nspeed on 03/04/2001?;17,2\nbuilt over 1.000?;25/11/2020", "q.csv"
    )
    data = TableData(test=path, table=Path("t.csv"))
    found = [data.example(task).question for task in data.tasks("test")]
    assert [(question.text, *question.goal.texts) for question in found] == [
        ("speed on 2001-04-03?", "17.2"),
        ("built over 1000?", "2020-11-25"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n,,\n", "is empty"),
        ("a,b\n", "has a header, but no rows"),
        ("a,b\nx,1\ny,1,5\nz,2\n", "line 3: has 3 cells, and the header 2"),
        ('a,b\n"x,1\ny,2\n', "line 2: .*quote"),
        ("1,2\n3,4\n", "which line is the header"),
        ("a,b\nx,1,2\ny,3,4\n", "line 1 has too few cells"),
        ("%PDF-1.4", "is a PDF"),
        ("a\n" + "x\n" * 21, "limit of 20 rows"),
        ("a," * 101 + "\n" + "x," * 101, "limit of 100 columns"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(monkeypatch, text, cause):
    monkeypatch.setattr(sheets, "MOST_ROWS", 20)
    with pytest.raises(UserError, match=f"t.csv.*{cause}"):
        read(saved(text))


ASKED = [("who opened first?", "Zoë, Ltd"), ("which have staff?", "Bay|Zoë, Ltd"), ("zeros?", "0")]


@pytest.mark.parametrize("name", ["q.csv", "q.jsonl", "q.json"])
def test_a_users_questions_name_their_table_or_share_one(name):
    saved(CLEAN, "data/tables/t.csv")
    records = [{"Question": text, "Answer": answer} for text, answer in ASKED]
    records[0]["table"], records[1]["Answer"], records[2]["Answer"] = (
        "tables/t.csv",
        ["Bay", "Zoë, Ltd"],
        0,
    )
    texts = {
        "q.csv": "question;answer;table\n"
        + "\n".join(map(";".join, ASKED)).replace("\n", ";tables/t.csv\n", 1),
        "q.jsonl": "\n".join(map(json.dumps, records)),
        "q.json": json.dumps(records),
    }
    path = saved(texts[name], f"data/{name}")
    with pytest.raises(UserError, match=r"names no table.*--data\.table"):
        TableData(test=path).tasks("test")
    data = TableData(train=path, test=path, table=Path("data/tables/t.csv"))
    found = [data.example(task).question for task in data.tasks("test")]
    assert [(question.text, "|".join(question.goal.texts)) for question in found] == ASKED
    assert all(question.table.rows == ROWS for question in found)
    assert sorted(data.tasks("train") + data.tasks("valid")) == sorted(data.tasks("test"))


def wtq_layout(root):
    saved('"Song","Year"\n"\\"Up\\"\nlive","1999"\n"A|B","2001"\n', f"{root}/csv/1-csv/1.csv")
    for name in ("random-split-1-train", "random-split-1-dev", "pristine-unseen-tables"):
        lines = "id\tutterance\tcontext\ttargetValue\n"
        lines += f'n\tsongs of {name}?\tcsv/1-csv/1.csv\t"Up"\\nlive|A\\pB\n'
        saved(lines, f"{root}/data/{name}.tsv")


def wikisql_layout(root, *names):
    for name in names:
        table = {"header": ["Who", "Age"], "types": ["text", "real"]}
        table["rows"] = [["Ann", 30], ["Bo", "1,000"], ["ann", 41.5]]
        queries = [(1, 0, [[0, 0, "ANN"]]), (0, 3, [[1, 1, 35]]), (1, 5, [[1, 2, "0"]])]
        records = {
            f"{name}.tables": [{"id": f"{name}{n}", **table} for n in range(30)],
            name: [
                {
                    "table_id": f"{name}{n}",
                    "question": f"{agg}?",
                    "sql": {"sel": sel, "agg": agg, "conds": conds},
                }
                for n in range(30)
                for sel, agg, conds in queries
            ],
        }
        for stem, lines in records.items():
            saved("\n".join(map(json.dumps, lines)), f"{root}/{stem}.jsonl")


def test_wikitablequestions_is_read_with_its_escapes_and_a_test_needs_only_its_split(cli):
    wtq_layout("wtq")
    for path in Path("wtq/data").glob("random*"):
        path.unlink()
    plain = Path("wtq/data/pristine-unseen-tables.tsv")
    plain.with_suffix(".tsv.gz").write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    data = TableData(root=Path("wtq"))
    example = data.example(*data.tasks("test"))
    assert [*map(example.linked.spell, example.rewarded_programs)] == [
        "( hop all_rows [Song] ) <END>"
    ]
    cli("test", "--ckpt_path=zoo:mapo/wtq", "--data.root=wtq", "--run_dir=run")
    assert "canonical answers by rule" in results("run")["conditions"]["games"]
    refused = cli("fit", "-c", "mapo/wtq", "--data.root=wtq", status=2)
    assert "random-split-1-train.tsv: No such file" in refused.err


def test_wikisqls_answers_come_from_its_queries_and_a_lone_training_set_is_split_by_table():
    wikisql_layout("all", "train", "dev", "test")
    data = TableData("wikisql", Path("all"))
    goals = [data.example(task).question.goal for task in data.tasks("test")[:3]]
    assert [goal.texts for goal in goals] == [("30", "41.5"), ("2",), ()]
    assert goals[0].matches(["30.0", "41.5"]) and not goals[0].matches(["41.5", "30"])
    assert not goals[2].matches([])
    wikisql_layout("lone", "train")
    data = TableData("wikisql", Path("lone"))
    counts = [len(data.tasks(split)) for split in ("train", "valid", "test")]
    assert sum(counts) == 90 and all(count and count % 3 == 0 for count in counts)
    saved('{"table_id": "train0", "question": "x"}', "lone/train.jsonl")
    with pytest.raises(UserError, match=r"train\.jsonl, line 1: has no field 'sql'"):
        TableData("wikisql", Path("lone")).tasks("train")


@pytest.mark.parametrize(("dataset", "kind"), [("wtq", "zip"), ("wikisql", "bztar")])
def test_a_public_set_is_downloaded_once(monkeypatch, dataset, kind):
    monkeypatch.setenv("LIT_RL_CACHE", str(Path("cache").absolute()))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    wtq_layout("wtq/WikiTableQuestions")
    wikisql_layout("wikisql/data", "train", "dev", "test")
    archive = Path(shutil.make_archive("site/set", kind, dataset))
    whole = archive.read_bytes()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="site"))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/{archive.name}"
    monkeypatch.setitem(sources.ARCHIVES, dataset, url)
    try:
        archive.write_bytes(whole[:100])
        with pytest.raises(UserError, match=r"cannot download.*--data\.root"):
            TableData(dataset).tasks("test")
        archive.write_bytes(whole)
        first = TableData(dataset).tasks("test")
    finally:
        server.shutdown()
        server.server_close()
    assert first and TableData(dataset).tasks("test") == first
