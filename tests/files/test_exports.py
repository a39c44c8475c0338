"""Real tools' files. One that is valid is read as it is, and a guess must be borne out."""

import csv
import json

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tonemeter.errors import DataError
from tonemeter.files.formats.delimited import LONGEST_CELL
from tonemeter.files.options import ReadOptions
from tonemeter.files.rows import open_rows

GOOD, BAD = "The kettle boils fast and looks lovely", "The lid snapped on the second day"


def texts_of(path, **options):
    with open_rows([str(path)], ReadOptions(**options)) as rows:
        chunks = list(rows.chunks)
        assert not any(chunk.malformed for chunk in chunks)
        return [text for chunk in chunks for text in rows.texts(chunk.rows).to_pylist()]


@pytest.fixture
def read(tmp_path):
    def save_and_read(name, content, **options):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return texts_of(tmp_path / name, **options)

    return save_and_read


EXPORTS = {
    "index.csv": f",text\n0,{GOOD}\n1,{BAD}\n",
    "index_of_unknown_names.csv": f",opinion,kind,city\n0,{GOOD},mail,\n1,{BAD},feedback,Rome\n",
    "fuller_row.csv": f"Al,{GOOD},,mail\nBo,{BAD},Rome,review\n",
    "first_row_with_a_name.csv": f"Al,{GOOD},review\nBo,{BAD},mail\n",
    "flag_as_feedback.tsv": f"stars\tbuyer_review\tfeedback\n5\t{GOOD}\t1\n1\t{BAD}\t0\n",
    "qualtrics.csv": f'Id,Q1\nId,Love it?\n"{{""ImportId"":1}}",\nR_1,{GOOD}\nR_2,{BAD}\n',
    "qualtrics_short.csv": f"ResponseId,Q1\nResponse ID,What did you love?\nR1,{GOOD}\nR2,{BAD}\n",
    "surveymonkey.csv": f"Respondent ID,Why?\n,Open-Ended Response\n1,{GOOD}\n2,{BAD}\n",
    "title_of_two_cells.csv": f"Exported,May,\n\nname,review,city\nAl,{GOOD},Rome\nBo,{BAD},Oslo\n",
    "repeated_names.csv": f"text,a_4,a,a\n{GOOD},1,2,3\n{BAD},4,5,6\n",
    "tweets.json": {
        "data": [
            {"text": t, "tags": [{"text": "x"}], "by": {"description": GOOD}} for t in (GOOD, BAD)
        ],
        "includes": {"users": [{"description": "I sell kettles and lids"}]},
    },
    "products.json": {"products": [{"id": 1, "reviews": [{"body": t}]} for t in (GOOD, BAD)]},
    "pages.jsonl": "\n".join(
        json.dumps({"message": "OK", "data": [{"text": t}]}) for t in (GOOD, BAD)
    ),
    "replies.json": [{"text": t, "replies": [{"text": "Thank you so much"}]} for t in (GOOD, BAD)],
    "numbered_column.csv": f"id,comment,2026\n1,{GOOD},4\n2,{BAD},1\n",
    "utf-32.csv": f"text\n{GOOD}\n{BAD}\n".encode("utf-32"),
    "sheets.json": {"range": "A1:B3", "values": [["id", "comment"], [1, GOOD], [2, BAD]]},
    "arrays.json": {"meta": {"description": "What they said"}, "data": [[1, GOOD], [2, BAD]]},
    "firebase.json": {"reviews": {"-Na0": {"text": GOOD}, "-Na1": {"text": BAD}}},
    "strings.json": {"count": 2, "reviews": [GOOD, BAD]},
    "feed.json": {"feed": {"entry": [{"content": {"label": t}} for t in (GOOD, BAD)]}},
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_texts_and_no_others(read, name):
    assert read(name, EXPORTS[name]) == [GOOD, BAD]


def test_a_first_row_that_lacks_a_value_is_no_second_header(read):
    assert read("a.csv", f"id,stars,text\n,none,{GOOD}\n2,1,{BAD}\n") == [GOOD, BAD]


def test_one_object_is_one_row(read):
    assert read("a.json", {"text": GOOD, "tags": [{"id": 1}]}) == [GOOD]


@pytest.mark.parametrize("column", ["content.label", "feed.entry.content.label"])
def test_a_path_starts_at_the_row_or_at_the_document(read, column):
    assert read("a.json", EXPORTS["feed.json"], text_columns=[column]) == [GOOD, BAD]


@pytest.mark.parametrize(
    ("rows", "column", "remedy"),
    [
        ([{"body": {"en": GOOD}}], "body", "body.en"),
        ([{"body": GOOD}, {"body": {"en": BAD}}], "body", "object"),
        (EXPORTS["replies.json"], "nothing", "replies.text"),
    ],
)
def test_an_object_is_never_a_text(read, rows, column, remedy):
    with pytest.raises(DataError, match=remedy):
        read("a.json", rows, text_columns=[column])


def test_several_text_columns_are_joined_in_order(read):
    content = "body,title\nIt broke,Awful\n,Lovely\nFine,\n"
    assert read("a.csv", content, text_columns=["title", "1"]) == [
        "Awful\nIt broke",
        "Lovely",
        "Fine",
    ]


@pytest.mark.parametrize(("number", "first"), [(0, "May"), (1, "review"), (2, GOOD)])
def test_the_header_can_be_named(read, number, first):
    content = f"Report,May,x\nname,review,city\nAl,{GOOD},Rome\n"
    assert read("a.csv", content, header_row=number, text_columns=["2"])[0] == first


def test_a_workbook_with_two_tables_needs_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    for name, text in (("May", GOOD), ("June", BAD)):
        sheet = book.create_sheet(name)
        sheet.append(["text"])
        sheet.append([text])
    book.save(tmp_path / "a.xlsx")
    assert texts_of(tmp_path / "a.xlsx", sheet="june") == [BAD]
    with pytest.raises(DataError, match="--sheet May"):
        texts_of(tmp_path / "a.xlsx")


def test_a_folder_loses_only_markers(tmp_path):
    for name, text in {
        "_march.csv": GOOD,
        "april.csv": BAD,
        "_SUCCESS": "",
        "~$a.xlsx": "",
    }.items():
        (tmp_path / name).write_text(f"text\n{text}\n")
    assert texts_of(tmp_path) == [GOOD, BAD]


def test_a_cell_past_the_limit_is_refused(read):
    cell = "a line,positive\n" * (LONGEST_CELL // 16 + 1)
    with pytest.raises(DataError, match="Line 3 starts a cell of over"):
        read("a.csv", f'text,label\nGood,positive\n"{cell}",negative\n')


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("charset=windows-1252 isn’t good", "utf-8"),
        ("„Spaß“ at the café, naïve – isn’t it… très bon, olé", "cp1252"),
    ],
)
def test_the_bytes_decide_the_encoding(read, text, encoding):
    assert read("a.csv", f'text\n"{text}"\n'.encode(encoding)) == [text]


PIECES = [*'",;|\t\n\r \\é😀', "\r\n", "positive", "review", "text", "1", "so good", "NA", '{"a":']
CELLS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
TABLES = st.sampled_from([["text"], ["text", "label"], ["id", "text", "note"]]).flatmap(
    lambda names: st.lists(
        st.fixed_dictionaries(dict.fromkeys(names, CELLS)), min_size=1, max_size=6
    )
)


def with_csv(**dialect):
    def write(rows, path):
        with path.open("w", newline="", encoding="utf-8") as file:
            cells = ([row[name] for name in rows[0]] for row in rows)
            csv.writer(file, **dialect).writerows([rows[0], *cells])

    return write


def with_pandas(method, **options):
    return lambda rows, path: getattr(pd.DataFrame(rows), method)(path, **options)


def with_polars(method, **options):
    return lambda rows, path: getattr(pl.DataFrame(rows), method)(path, **options)


WRITERS = {
    **{f"{dialect}.csv": with_csv(dialect=dialect) for dialect in csv.list_dialects()},
    "semicolons.csv": with_csv(delimiter=";"),
    "bars.csv": with_csv(delimiter="|", quoting=csv.QUOTE_NONNUMERIC),
    "pandas.csv": with_pandas("to_csv", lineterminator="\r\n"),
    "pandas.tsv": with_pandas("to_csv", sep="\t", index=False, lineterminator="\r\n"),
    "pandas.jsonl": with_pandas("to_json", orient="records", lines=True),
    **{
        f"{form}.json": with_pandas("to_json", orient=form)
        for form in ("records", "columns", "index", "split", "table")
    },
    "polars.csv": with_polars("write_csv"),
    "polars.json": with_polars("write_json"),
    "polars.parquet": with_polars("write_parquet"),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rows=TABLES)
def test_whatever_a_library_writes_is_read_back_exactly(tmp_path, name, rows):
    WRITERS[name](rows, tmp_path / name)
    with open_rows([str(tmp_path / name)], ReadOptions()) as found:
        read = [row for chunk in found.chunks for row in chunk.rows.to_pylist()]
    assert [{name: row.get(name) for name in rows[0]} for row in read] == rows
