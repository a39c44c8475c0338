import csv
import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tonemeter.errors import DataError
from tonemeter.files.labelled import read_labelled
from tonemeter.files.options import ReadOptions

ROWS = [
    ("Works well, and the café liked it", "positive"),
    ("None", "negative"),
    ("N/A", "negative"),
    ("007", "positive"),
    ('She said "never again"; twice', "negative"),
    ("First line, \nsecond line, is great", "positive"),
]
OBJECTS = [{"text": text, "label": label} for text, label in ROWS]
LINES = "".join(json.dumps(row) + "\n" for row in OBJECTS)


def table(header=("text", "label"), rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows] if header else rows)
    return out.getvalue()


def coded(negative, positive):
    return [(text, positive if label == "positive" else negative) for text, label in ROWS]


@pytest.fixture
def read(tmp_path):
    def save_and_read(name, content, **choices):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labelled(str(tmp_path / name), ReadOptions(**choices))

    return save_and_read


def pairs(data):
    return list(zip(data.texts, data.labels, strict=True))


SAVED = {
    "plain.csv": table(),
    "bom.csv": table(("Text", " LABEL ")).encode("utf-8-sig"),
    "excel.txt": table(delimiter="\t").encode("utf-16"),
    "french.csv": table(("Review", "Sentiment"), delimiter=";").encode("cp1252"),
    "bars.csv": table(delimiter="|"),
    "titled.csv": "Feedback export, May\n\n" + table() + "\n,\n",
    "summed.csv": table(rows=[*coded(0, "1e+00"), ("Total", 3)]),
    "hinted.csv": "sep=;\n" + table(delimiter=";"),
    "headless.csv": table(None, [(at, label, text) for at, (text, label) in enumerate(ROWS, 70)]),
    "foreign.csv": table(("Kommentar", "Stimmung")),
    "zipped.csv.gz": gzip.compress(table().encode()),
    "short.csv": table(rows=coded("neg ", " POS")),
    "floats.csv": table(rows=coded("0.0", "1.0")),
    "signed.csv": table(rows=coded(-1, "+1")),
    "four.csv": table(rows=coded(0, 4)),
    "booleans.csv": table(rows=coded(False, True)),
    "stars.csv": table(("body", "stars"), coded(1, 5)),
    "rows.jsonl": LINES + "\n",
    "nameless": LINES,
    "list.json": json.dumps(OBJECTS, indent=2),
    "list.jsonl": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"count": 6, "data": OBJECTS}),
    "envelope.json": json.dumps({"message": "All is well", "result": {"items": OBJECTS}}),
    "keyed.json": json.dumps({f"r{n}": row for n, row in enumerate(OBJECTS)}),
    "doccano.jsonl": "\n".join(json.dumps({"text": t, "label": ["x", y]}) for t, y in ROWS),
    "objects.json": json.dumps(
        [{"text": t, "stars": y, "labels": {"a": 1}} for t, y in coded(1, 5)]
    ),
    "label_studio.json": json.dumps(
        [
            {
                "data": {"text": text},
                "annotations": [{"result": [{"value": {"choices": [label.title()]}}]}],
                "predictions": [{"result": [{"value": {"choices": ["Neutral"]}}]}],
            }
            for text, label in ROWS
        ]
    ),
    "columns.json": json.dumps({key: [row[key] for row in OBJECTS] for key in OBJECTS[0]}),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_rows(read, name):
    assert pairs(read(name, SAVED[name])) == ROWS


def test_a_spreadsheet_with_a_title_and_another_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Answers")
    for row in [["Survey"], [], ["Comment", "Label"], *coded(0, 1), [42, 1]]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    assert pairs(read_labelled(str(tmp_path / "book.xlsx"))) == [*ROWS, ("42", "positive")]


def test_a_folder_of_parquet_parts_split_by_label(tmp_path):
    pq.write_to_dataset(pa.Table.from_pylist(OBJECTS), tmp_path, partition_cols=["label"])
    (tmp_path / "_SUCCESS").touch()
    assert sorted(pairs(read_labelled(str(tmp_path)))) == sorted(ROWS)


@pytest.mark.parametrize(
    "names", [("pos/1.txt", "neg/1.txt"), ("a.pos", "a.neg"), ("Positive.txt", "neg.txt")]
)
def test_a_folder_or_a_file_for_each_class(tmp_path, names):
    for name, text in zip(names, ("Good, really", "Bad, really"), strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert set(pairs(read_labelled(str(tmp_path)))) == {
        ("Good, really", "positive"),
        ("Bad, really", "negative"),
    }


def test_a_space_after_each_separator_is_not_text(read):
    content = 'id, text, label\n1, Fine, pos\n2, "Poor, really", neg\n3, Good, pos\n4, Bad, neg\n'
    assert read("rows.csv", content).texts == ["Fine", "Poor, really", "Good", "Bad"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("id,kind,answer,stars\n1,bug,So bad,1\n2,feedback,So good,5\n", ["So bad", "So good"]),
        (
            'text,rating\n"On May 3, 2024\nit broke",1\nFine,5\n',
            ["On May 3, 2024\nit broke", "Fine"],
        ),
        ('{"text": NaN, "label": "pos"}\n{"text": "Fine", "label": "pos"}\n', ["Fine"]),
        ('{"columns": ["text", "label"], "data": [["Fine", "pos"]]}', ["Fine"]),
    ],
)
def test_data_that_looks_like_structure_stays_data(read, content, texts):
    assert read("rows.csv", content).texts == texts


def test_a_label_called_none_is_not_a_missing_label(read):
    data = read("rows.csv", "text,label\na,NONE\nb,\n", labels="none=neutral", text_columns=["1"])
    assert pairs(data) == [("a", "neutral")]


def test_fasttext_lines_and_the_labels_option(read):
    content = "__label__2 Great, really\n__label__1 Poor\n"
    data = read("rows.ft.txt", content, labels="1=negative,2=pos")
    assert pairs(data) == [("Great, really", "positive"), ("Poor", "negative")]


@pytest.mark.parametrize("last", ["the end", 'a 5" nail', 'size 5"', '"quoted" words'])
@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_stray_quote_swallows_no_rows(read, last, separator):
    rows = [('"never closed', "negative"), ("in between", "positive"), (last, "negative")]
    rows.append(('"Not" valid', "positive"))
    content = "".join(separator.join(row) + "\n" for row in [("text", "label"), *rows])
    assert pairs(read("rows.csv", content)) == rows


def test_skipped_rows_are_counted_with_their_lines(read):
    data = read("rows.csv", 'text,label\n"a\nb",pos\n,neg\nc,\nd,e,neg\nf,neg\n')
    assert data.texts == ["a\nb", "f"]
    assert "1, no text: line 4" in data.account()
    assert "1, no label: line 5" in data.account()
    assert "columns: line 6" in data.account()


def test_another_encoding_can_be_named(read):
    content = "text,label\nочень плохо,neg\n".encode("koi8-r")
    assert read("rows.csv", content, encoding="koi8-r").texts == ["очень плохо"]


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        ("text,label\na,0\nb,1\nc,2\n", r"--labels '0=\?,1=\?,2=\?'"),
        ("text,label\na,urgent\nb,neg\n", r"neg=negative,urgent=\?"),
        ("text,label\na,positif\nb,négatif\n", "--labels"),
        ("text,stars\na,2\nb,3\nc,4\n", "--labels"),
        ("text,is_negative\na,0\nb,1\n", "--labels"),
        ("text,verified\na,0\nb,1\n", "--label-column"),
        ("review,comment,label\na b,c d,pos\n", "--text-column review"),
        ("text,label,sentiment\na,pos,neg\n", "--label-column label"),
        ('text,id,label\n"never closed,1\nb,2,pos\n'.replace("2,pos", "2,"), "no labels"),
        ("text,label\nisn’t good,neg\n".encode() + b"bad \xff,neg\n", "UTF-8, but line 3"),
        ("Report,May,\nname,review,city\nAl,So good,Rome\n", "--header-row 2"),
        ('{"a": [{"text": "x"}], "b": [{"text": "y"}]}', "--sheet a"),
        ("text,label\n", "no rows"),
        ("", "empty"),
        ('{"text": "a", "label": "pos"}\n{"text": \n', "line 2"),
        (gzip.compress(b"text,label\na,pos\n")[:-9], "gzip"),
    ],
)
def test_what_is_unclear_is_refused_with_the_remedy(read, content, remedy):
    with pytest.raises(DataError, match=f"rows.csv: .*{remedy}"):
        read("rows.csv", content)


def test_ranges_of_labels(read):
    content = "text,nps\n" + "".join(f"text {n},{n}\n" for n in (0, 6, 6.5, 7, 10))
    data = read("rows.csv", content, labels="0-6=negative,7-8=neutral,9-10=positive")
    assert (data.labels, len(data.skipped)) == (["negative", "negative", "neutral", "positive"], 1)
    with pytest.raises(DataError, match="6 both negative and neutral"):
        read("rows.csv", content, labels="0-6=negative,6-8=neutral")


@pytest.mark.parametrize("labels", [None, "0=positive,1=negative", "pos=positive,neg=negative"])
def test_hugging_faces_class_names_and_unlabelled_rows(tmp_path, labels):
    features = {"info": {"features": {"label": {"names": ["pos", "neg"], "_type": "ClassLabel"}}}}
    rows = pa.table({"text": ["Good", "Bad", "Who knows"], "label": [0, 1, -1]})
    pq.write_table(
        rows.replace_schema_metadata({"huggingface": json.dumps(features)}), tmp_path / "a"
    )
    data = read_labelled(str(tmp_path / "a"), ReadOptions(labels=labels))
    assert pairs(data) == [("Good", "positive"), ("Bad", "negative")]


@pytest.mark.system
@pytest.mark.parametrize(
    ("name", "each"),
    [("twitter_samples", 5000), ("movie_reviews", 1000), ("sentence_polarity", 5331)],
)
def test_nltk_corpora(name, each):
    labels = read_labelled(f"nltk:{name}").labels
    assert labels.count("positive") == labels.count("negative") == each
