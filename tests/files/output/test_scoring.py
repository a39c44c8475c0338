import csv
import datetime
import json
import math
import resource
import subprocess
import uuid
from functools import partial

import msgspec
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import COMMAND, REVIEWS, eventually, run
from tonemeter.errors import DataError
from tonemeter.files.options import ReadOptions
from tonemeter.files.output.scoring import Scorer, check_output, score_rows
from tonemeter.files.rows import open_rows


@pytest.fixture
def score(tmp_path, general):
    def save_and_score(name, content, output, **search):
        if content is not None:
            (tmp_path / name).write_text(content, "utf-8")
        check_output([str(tmp_path / name)], tmp_path / output)
        scorer = Scorer(partial(general.predict_columns, **search), 2)
        with open_rows([str(tmp_path / name)], ReadOptions()) as rows:
            summary = score_rows(rows, tmp_path / output, scorer)
        return tmp_path / output, summary

    return save_and_score


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_rows_columns_and_values_are_kept(score, general):
    path, summary = score(
        "in.csv", 'id,text,Score\n007,"Great,\nreally",1.50\n008,,\n009,None,x\n', "out.csv"
    )
    rows = read_csv(path)
    assert [list(row.values())[:3] for row in rows] == [
        ["007", "Great,\nreally", "1.50"],
        ["008", "", ""],
        ["009", "None", "x"],
    ]
    assert float(rows[0]["tonemeter_score"]) == general.predict("Great,\nreally").score
    assert rows[1]["sentiment"] == "unknown"
    assert summary.sentiments.total() == 3


def test_warnings_are_written_and_counted(score):
    path, summary = score("in.txt", "Good\nDas ist nicht gut\nqzxv wjkq good", "out.csv")
    assert [row["warnings"] for row in read_csv(path)] == ["", "other_language", "few_known_words"]
    assert summary.warnings == {"other_language": 1, "few_known_words": 1}


@pytest.mark.parametrize("output", ["out.parquet", "out.csv", "out.jsonl", "out.xlsx"])
def test_aspects_reach_every_format(score, general, output):
    texts = ["Great food, rude staff", "It is", "Nice view"]
    path, _ = score("in.txt", "\n".join(texts), output, aspects=True)
    read = {
        ".parquet": lambda: pq.read_table(path)["aspects"].to_pylist(),
        ".csv": lambda: [json.loads(row["aspects"]) for row in read_csv(path)],
        ".jsonl": lambda: [json.loads(line)["aspects"] for line in path.read_text().splitlines()],
        ".xlsx": lambda: [
            json.loads(row[-2]) for row in [*openpyxl.load_workbook(path).active.values][1:]
        ],
    }
    expected = [answer.aspects for answer in general.predict_batch(texts, aspects=True)]
    assert read[path.suffix]() == msgspec.to_builtins(expected)


RARE = {
    "uuid": (pa.array([uuid.UUID(int=5).bytes], pa.uuid()), str(uuid.UUID(int=5))),
    "all digits": (pa.array([0.1 + 0.2]), "0.30000000000000004"),
    "bytes": (pa.array([b"\xff\0"]), "0xff00"),
    "infinity": (pa.array([-math.inf]), "-inf"),
    "duration": (pa.array([90_000], pa.duration("ms")), "PT90S"),
    "far date": (pa.array([3_000_000], pa.date32()), "10183-09-21"),
    "far in a list": (pa.array([[3_000_000]], pa.list_(pa.date32())), "10183-09-21"),
    "nanoseconds": (pa.array([1], pa.timestamp("ns")), "00:00:00.000000001"),
    "bytes in an object": (pa.array([{"key": b"\xff"}]), "0xff"),
}


def as_text(path):
    if path.suffix == ".xlsx":
        return str(list(openpyxl.load_workbook(path).active.values))
    return path.read_text("utf-8")


@pytest.mark.parametrize("output", ["out.csv", "out.jsonl", "out.xlsx"])
@pytest.mark.parametrize("kind", RARE)
def test_a_value_that_a_format_lacks_is_faithful_text(score, tmp_path, output, kind):
    column, text = RARE[kind]
    pq.write_table(pa.table([["Good"], column, [1]], ["text", "a", "a"]), tmp_path / "in.parquet")
    assert text.lower() in as_text(score("in.parquet", None, output)[0]).lower()


def test_a_workbooks_times_errors_and_large_numbers_are_kept(score, tmp_path):
    book, day = openpyxl.Workbook(), datetime.datetime(2026, 3, 1)
    rows = [["Good", day, "#N/A", 1e23], ["Bad", day.replace(hour=9), 2, 1.5]]
    for row in [["text", "at", "found", "size"], *rows]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    sheet = openpyxl.load_workbook(score("in.xlsx", None, "out.xlsx")[0]).active
    assert [list(row[:4]) for row in sheet.values][1:] == rows
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:K3")
    assert sheet.column_dimensions["B"].width > len(str(day))


def test_sigterm_leaves_no_draft(tmp_path):
    (tmp_path / "in.txt").write_text("The room was fine\n" * 500_000)
    arguments = ["predict", "--input=in.txt", "--output=out.xlsx"]
    with subprocess.Popen([*COMMAND, *arguments], cwd=tmp_path) as process:
        eventually(lambda: list(tmp_path.glob(".*")))
        process.terminate()
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]


def test_no_room_for_a_workbook_is_a_plain_error(tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    arguments = "predict", "--input", REVIEWS, "--output", tmp_path / "out.xlsx"
    assert "too large" in run(*arguments, ok=False, preexec_fn=limit_files).stderr
    assert not list(tmp_path.iterdir())


def test_many_lines_stay_in_order(score, general):
    lines = [
        f"{'good' if at % 3 else 'bad'}, number {at}" if at % 1000 else ""
        for at in range(1, 200_000)
    ]
    table = pq.read_table(score("in.txt", "\n".join(lines), "out.parquet")[0])
    assert table["text"].to_pylist() == lines
    assert table["probability_positive"].to_pylist() == general.predict_proba(lines)[:, 2].tolist()


def test_json_values_keep_their_types(score):
    rows = [
        {"id": 2**70, "text": "Good", "tags": {"a": [1]}},
        {"id": "b", "text": None, "tags": 1.5},
    ]
    path, _ = score("in.jsonl", "\n".join(map(json.dumps, rows)), "out.jsonl")
    written = map(json.loads, path.read_text().splitlines())
    assert [{key: row[key] for key in rows[0]} for row in written] == rows


@pytest.mark.parametrize("output", ["out.parquet", "out.csv", "out.jsonl", "out.xlsx"])
def test_typed_columns_reach_every_format(score, tmp_path, output):
    table = pa.table(
        {"text": ["Good"], "day": [datetime.date(2024, 5, 1)], "n": [2**60], "l": [[1]]}
    )
    pq.write_table(table, tmp_path / "in.parquet")
    path, _ = score("in.parquet", None, output)
    if output == "out.parquet":
        assert pq.read_table(path).select(table.schema.names) == table
    elif output == "out.xlsx":
        row = list(openpyxl.load_workbook(path).active.values)[1]
        assert row[:4] == ("Good", datetime.datetime(2024, 5, 1), str(2**60), "[1]")
    else:
        assert all(value in path.read_text() for value in ("2024-05-01", str(2**60), "[1]"))


def test_parts_whose_types_differ_keep_their_values(score, tmp_path):
    (tmp_path / "parts").mkdir()
    for name, ids in {"a": [1, "x"], "b": ["y", "z"], "c": [2, 3]}.items():
        (tmp_path / "parts" / f"{name}.json").write_text(
            json.dumps([{"id": i, "text": "Ok"} for i in ids])
        )
    lines = score("parts", None, "out.jsonl")[0].read_text().splitlines()
    assert [json.loads(line)["id"] for line in lines] == [1, "x", "y", "z", 2, 3]


def test_a_lone_column_is_not_cut_at_its_commas(score):
    lines = ["Great phone, love it", "Slow, and ugly"]
    rows = read_csv(score("in.csv", "\n".join(lines), "out.csv")[0])
    assert [row["column_1"] for row in rows] == lines


def test_formulas_stay_text(score):
    texts = ["=1+1", "+cmd", "-bad", "@you", "<r>x</r>", "-5.5"]
    content = "text,=n\n" + "".join(f"{text},-1\n" for text in texts)
    path, summary = score("in.csv", content, "out.csv")
    assert [row["text"] for row in read_csv(path)] == [
        "'=1+1",
        "'+cmd",
        "'-bad",
        "'@you",
        *texts[4:],
    ]
    assert ({row["'=n"] for row in read_csv(path)}, summary.guarded) == ({"-1"}, 5)
    sheet = openpyxl.load_workbook(score("in.csv", content, "out.xlsx")[0]).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [
        (text, "s") for text in texts
    ]


@pytest.mark.parametrize(
    ("content", "output", "cause"),
    [
        ("text\n" + "long " * 7000, "out.xlsx", "32,767 characters"),
        ("id,text\n1,a\n2,b\n3,c\n4,d,e\n", "out.csv", "Line 5"),
        ("text\nGood", "out.doc", "must end in"),
    ],
)
def test_a_refusal_leaves_the_old_output(score, tmp_path, content, output, cause):
    (tmp_path / output).write_text("old")
    with pytest.raises(DataError, match=cause):
        score("in.csv", content, output)
    assert (tmp_path / output).read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_the_input_is_never_written_over(score, tmp_path):
    (tmp_path / "link.csv").symlink_to("in.csv")
    for output in ("in.csv", "link.csv"):
        with pytest.raises(DataError, match="the input"):
            score("in.csv", "text\nGood\n", output)
    assert (tmp_path / "in.csv").read_text() == "text\nGood\n"
