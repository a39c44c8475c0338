import csv
import gzip
import io
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from support import REVIEWS, eventually, serving

CSV = b"id,review\n1,The bag was awful\n2,Great food\n"


def parquet(table):
    pq.write_table(table, out := io.BytesIO(), store_schema=False)
    return out.getvalue()


def zipped(size):
    with zipfile.ZipFile(
        out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(size))
    return out.getvalue()


def send(server, task, content, name="rows.csv", **query):
    return server.http.post(f"/files/{task}", params={"name": name, **query}, content=content)


def test_a_files_columns_are_shown_with_the_likely_one(server):
    found = send(server, "inspect", CSV, name="../-my rows.csv").json()
    assert (found["columns"]["id"], found["text_column"]) == (["1", "2"], "review")
    assert send(server, "inspect", b"review,comment\na b,c d\n").json()["text_column"] is None


def test_of_sheets_that_could_each_be_the_table_the_first_is_shown_and_none_is_scored(server):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        for name in ("May", "June"):
            book.add_worksheet(name).write_column(0, 0, ["review", "Great food"])
    found = send(server, "inspect", out.getvalue()).json()
    assert (found["sheet"], found["sheets"]) == ("May", ["May", "June"])
    assert "May, June" in send(server, "score", out.getvalue()).json()["detail"]


def test_a_summary_follows_its_progress(server):
    *progress, last = map(json.loads, send(server, "summarize", CSV).text.splitlines())
    assert progress == [{"rows": 0}]
    assert [aspect["name"] for aspect in last["result"]["summary"]["aspects"]] == ["bag", "food"]
    assert last["result"]["mentions"]["bag"] == [
        {
            "line": 2,
            "sentiment": "negative",
            "before": "The ",
            "aspect": "bag",
            "after": " was awful",
        }
    ]


def test_the_scored_file_has_every_row_and_its_aspects(server):
    rows = list(csv.DictReader(send(server, "score", CSV, output="csv").text.splitlines()))
    assert [(row["id"], row["sentiment"]) for row in rows] == [("1", "negative"), ("2", "positive")]
    assert json.loads(rows[1]["aspects"])[0]["text"] == "food"


REPEATED = pa.DictionaryArray.from_arrays([0] * 3000, ["word " * 20_000])


@pytest.mark.parametrize(
    ("content", "query", "status", "cause"),
    [
        (lambda: b"", {}, 422, "empty"),
        (lambda: CSV, {"text_column": "nope"}, 422, "no column nope"),
        (lambda: CSV, {"output": "doc"}, 422, "output"),
        (lambda: CSV, {"model": "nope"}, 404, "general"),
        (lambda: CSV, {"model": "lr-svm", "targets": "bag"}, 422, "general"),
        (lambda: [bytes(1 << 20)] * 51, {}, 413, "50 MiB"),
        (lambda: gzip.compress(bytes(251 << 20), 1), {}, 422, "unpacked"),
        (lambda: zipped(251 << 20), {}, 422, "unpacked"),
        (lambda: parquet(pa.table({"text": REPEATED})), {}, 422, "unpacked"),
        (lambda: parquet(pa.table({"text": ["a"] * 1_000_001})), {}, 422, "1,000,000 rows"),
    ],
)
def test_a_refusal_names_the_cause(server, content, query, status, cause):
    answer = send(server, "score", content(), **query)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_uploads_need_the_key_and_a_place_and_leave_nothing(tmp_path):
    variables = {"TONEMETER_API_KEY": "sesame", "TMPDIR": str(tmp_path)}
    with serving("--queue-size=1", "--access-log", **variables) as server:
        assert send(server, "inspect", CSV).status_code == 401
        server.http.headers = {"Authorization": "Bearer sesame"}
        with server.begin_upload(
            CSV, 10**6, "/files/inspect?name=a", "Authorization: Bearer sesame"
        ):
            eventually(lambda: list(tmp_path.glob("tonemeter-*")))
            assert send(server, "inspect", CSV).status_code == 429
        for task in ("summarize", "score"):
            eventually(lambda: not list(tmp_path.glob("tonemeter-*")))
            assert send(server, task, REVIEWS.read_bytes(), name="secret.csv").is_success
        eventually(lambda: not list(tmp_path.glob("tonemeter-*")))
        assert "secret" not in server.log.read_text()
        assert "Traceback" not in server.log.read_text()
