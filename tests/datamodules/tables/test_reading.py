"""Totals, units, times, workbooks and encodings in users' tables, and what is ambiguous there."""

import json
import zipfile
from pathlib import Path

import openpyxl
import pytest
from lit_rl.datamodules.tables.user_tables import Reader
from openpyxl.worksheet.table import Table

import lit_rl
from lit_rl.core.errors import UserError


def read(content, **options):
    """Bars stand for line ends in a text."""
    data = content.replace("|", "\n").encode() if isinstance(content, str) else content
    Path("t.csv").write_bytes(data)
    return Reader(**options).read(Path("t.csv"))


def column(content, number=0, **options):
    return [row[number] for row in read(content, **options).table.rows]


@pytest.mark.parametrize(
    "text",
    [
        "Shed,Pen,Hens|A,x,10|B,y,15|West Total,,25|C,x,8|East Total,,8|Grand Total,,33",
        "Shed,Hens|A,10|B,15|C,8|,33",
        "Shed,Hens|All sheds,33|A,10|B,15|C,8",
        "Shed,Hens,Share|A,10,30%|B,15,45%|C,8,24%|Total hens,33,-|Average hens,11.0,",
        "Shed;Wert|A;1.000,10|B;15,20|C;8,30|Gesamt;1.023,60",
        "Shed,Feed|A,1.5 kg|B,500 g|C,1 kg|Total feed,3 kg",
        "Year,Shed,Hens|2020,A,10|2020,B,15|2020 Total,,25|2021,C,8|2021 Total,,8",
    ],
)
def test_rows_that_add_up_others_are_left_out_with_a_note(text):
    found = read(text)
    assert [row[found.table.header.index("Shed")] for row in found.table.rows] == ["A", "B", "C"]
    assert any("Left out" in note for note in found.notes)


@pytest.mark.parametrize(
    "text",
    [
        "Film,Takings|Alien,100|Heat,187|Total Recall,261",
        "Team,Points|Wasps,3|All Blacks,3|Saints,1",
        "Name,Age,Pets|Ann,10,1|Bo,20,1|,30,5",
        "Name,Goals|Ann,0|Bo,0|,0",
    ],
)
def test_a_row_that_only_looks_like_a_total_stays(text):
    assert len(column(text)) == 3


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("$900K $1.2M $45 -$3bn", "900000 1200000 45 -3000000000"),
        ("€5m €7.5m", "5000000 7500000"),
        ("110M 1.5B", "110000000 1500000000"),
        ("1.5GB 900KB", "1500000KB 900KB"),
        ("90m 2h", "90m 120m"),
        ("400m 1.5km", "400m 1500m"),
        ("100m 200m", "100m 200m"),
        ("4 4B 5", "4 4B 5"),
        ("4K 8K", "4K 8K"),
    ],
)
def test_a_column_gets_one_magnitude_and_one_unit(cells, expected):
    text = "Name,Size|" + "|".join(f"x,{cell}" for cell in cells.split())
    assert [cell.replace(" ", "") for cell in column(text, 1)] == expected.split()


def test_a_question_gets_its_tables_units_and_keeps_its_names():
    respelled = read("File,Size|4k clip,1.5 GB|scan,900 KB").respelled
    assert respelled("over 2 MB, or 50k?") == "over 2000 KB, or 50000?"
    assert respelled("the 4k clip") == "the 4k clip"


@pytest.mark.parametrize(
    ("header", "question", "meant"),
    [
        ("Parameters (M),Pay", "over 300M or 1B parameters", "over 300 or 1000 parameters"),
        ("Parameters (M),Pay", "pay over 50k", "pay over 50000"),
        ("Sales ($ millions),Pay", "sales over 2 billion", "sales over 2000"),
        ("Time (min),Year", "over 2 hours or 5 minutes", "over 120 min or 5 minutes"),
        ("Time (min),Pay", "the top 3 days, 2 in May", "the top 3 days, 2 in May"),
        ("Length (m),weight_g", "over 2 km and 1.5kg", "over 2000 m and 1500 g"),
        ("Mass (g),Load (kg)", "over 2 kg", "over 2 kg"),
        ("Plan B,Vitamin G", "over 2 GB or 2 kg", "over 2 GB or 2 kg"),
    ],
)
def test_a_question_gets_the_unit_that_a_header_declares(header, question, meant):
    assert read(f"Name,{header}|a,1,2|b,3,4").respelled(question) == meant


def test_the_time_of_day_orders_dates():
    text = "Event,When|a,1 May 2024 9:00 pm|b,2024-05-01 23:10:05|c,2024-05-01T07:15|d,2024-05-01"
    (view,) = (view for view in read(text).table.views if view.kind == "date")
    assert view.ranks.tolist() == [2, 3, 1, 0] and str(view.values[0]) == "2024-05-01 21:00"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Town,People|A,12.500|B,980", "line 2: 12.500 in People is ambiguous"),
        ("Item,Cost|a,1|b,2||Item,Income|c,3|d,4", "second table begins at line 5"),
        ("Item,Cost|a,1|b,2||Earnings|Who,Pay|c,3|d,4", "second table begins at line 6"),
        ("Item,Cost,,Who,Pay|a,1,,c,3|b,2,,,", "second table begins at column 4"),
        ("Wren,Loop,1998|Lark,Bay,2011", "has no header"),
        ("Ann,34,2020-01-05|Bo,7,2021-02-03", "has no header"),
        (
            "Name|José|Zoë|".replace("|", "\n").encode() + b"Bj\xf6rn",
            "line 4: has a byte of another",
        ),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Size,10,20,30|a,1,2,3|b,4,5,6", 2),
        ("Town,2019,2020|a,1950,2010|b,1990,2001", 2),
        ("Name,Q1,Q2|Ann,1,2|Bo,3,4|Cy", 3),
        ("Name,Q1,Q2|Ann,1,2|Bo,3,4|Page 1 of 1", 2),
        ("Name,Q1|Al,0|Ann,1||Bo,absent|Cy,3|Di,4", 5),
        ("A,B,,C,D|p,1,,x,2|q,3,,y,4", 2),
    ],
)
def test_an_ordinary_table_is_not(text, rows):
    assert len(column(text)) == rows


def test_an_encoding_is_detected_and_named_and_can_be_given():
    russian = "\n".join(["Город" + ",N", "Москва" + ",13", "Казань" + ",1"]).encode("cp1251")
    assert column(russian) == ["Москва", "Казань"]
    assert read(russian).notes == ["Read the file as Windows-1251: --encoding changes that."]
    assert read(russian.decode("cp1251").encode("utf-16")).notes == []
    assert column("Name,N\nİz,1\n".encode("cp857"), encoding="cp857") == ["İz"]
    assert column("Tea,Price\na,£35.50\nb,£4.00\n".encode("cp1252"), 1) == ["35.50", "4.00"]
    for name, cause in [("utf-8", "not text in utf-8"), ("klingon", "no encoding has the name")]:
        with pytest.raises(UserError, match=cause):
            read(russian, encoding=name)


def workbook(*rows, tables=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for number, (cells, totals) in enumerate(tables):
        book.active.add_table(Table(displayName=f"T{number}", ref=cells, totalsRowCount=totals))
    return book


def cells_of(book, **options):
    book.save("t.xlsx")
    return read(Path("t.xlsx").read_bytes(), **options).table.rows


def test_a_percent_sign_in_quotes_is_no_share_and_escapes_are_undone():
    book = workbook(["Name", "Rate"], ["one_x000D_ two", 12.5], ["b", 0.125], ["c", 7])
    for cell, shown in zip(("B2", "B3", "B4"), ('0.0"%"', "0.0%", r"0\%"), strict=True):
        book.active[cell].number_format = shown
    assert cells_of(book) == [["one two", "12.5%"], ["b", "12.5%"], ["c", "7%"]]


def test_a_formula_whose_result_is_empty_was_calculated():
    workbook(["Name", "Big"], ["a", '=IF(1,"","big")'], ["b", "big"]).save("in.xlsx")
    with zipfile.ZipFile("in.xlsx") as source, zipfile.ZipFile("t.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'<c r="B2">', b'<c r="B2" t="str">'))
    assert read(Path("t.xlsx").read_bytes()).table.rows == [["a", ""], ["b", "big"]]


def test_a_declared_table_is_read_alone_and_one_of_several_must_be_named():
    rows = ["By", "me", "on", "Monday"], ["Who", "Age", None, "see"], ["Al", 3], ["Bo", 4], ["Σ", 1]
    assert cells_of(workbook(*rows, tables=[("A2:B5", 1)])) == [["Al", "3"], ["Bo", "4"]]
    book = workbook(*rows, [], ["Pet", "Legs"], ["Emu", 2], tables=[("A2:B4", 0), ("A7:B8", 0)])
    with pytest.raises(UserError, match="holds the tables T0, T1: --sheet picks one"):
        cells_of(book)
    assert cells_of(book, sheet="T1") == [["Emu", "2"]]


def test_amounts_in_several_currencies_are_not_compared():
    read("Shop,Price,Stock|Ash,$30,1|Elm,¥900,5|Oak,€40,2")
    declined = lit_rl.ask("Which shop has the highest price?", table="t.csv")
    assert declined["answer"] == [] and "several currencies" in declined["reason"]
    assert lit_rl.ask("Which shop has the highest stock?", table="t.csv")["answer"] == ["Elm"]


def test_predict_answers_questions_that_have_no_answer_and_test_does_not(cli, refused):
    read("Shop,Stock|Ash,1|Elm,5")
    Path("q.csv").write_text(
        "question,answer\nWhich shop has the highest stock?,\nWhat is the stock of Ash?,1\n"
    )
    data = "--ckpt_path=zoo:mapo/wtq-ranker", "--data.test=q.csv", "--data.table=t.csv"
    cli("predict", *data, "--run_dir=run")
    records = map(json.loads, Path("run/predictions.jsonl").read_text().splitlines())
    assert [(r["answer"], r["score"]) for r in records] == [(["Elm"], None), (["1"], 1)]
    assert "line 2: has no answer" in refused("test", *data)
