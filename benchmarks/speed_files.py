"""Speed and memory of the commands that read files, on all cores; and of starting."""

import json
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

import corpus
from harness import CORES, HERE, TONEMETER, interleaved, print_table, run_command, serving

MILLION = 1_000_000
LARGEST = {"parquet": 10 * MILLION, "jsonl": MILLION, "xlsx": MILLION // 10}


def save(tweets: list[str], rows: int, path: Path) -> None:
    texts = islice(cycle(tweets), rows)
    if path.suffix == ".parquet":
        pq.write_table(pa.table({"id": range(rows), "text": list(texts)}), path)
    elif path.suffix == ".xlsx":
        with xlsxwriter.Workbook(
            path, {"strings_to_formulas": False, "strings_to_urls": False}
        ) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["id", *range(rows)])
            sheet.write_column(0, 1, ["text", *texts])
    else:
        objects = (json.dumps({"id": n, "text": text}) for n, text in enumerate(texts))
        path.write_text("\n".join(objects if path.suffix == ".jsonl" else texts) + "\n", "utf-8")


def commands(tweets: list[str], folder: Path) -> None:
    save(tweets, MILLION, source := folder / "in.txt")
    predict = *TONEMETER, "predict", "--input", source, "--output", folder / "out.csv"
    contenders = {
        "`predict --input`": predict,
        "with `--aspects`": (*predict, "--aspects"),
        "`summarize`": (*TONEMETER, "summarize", source),
        "fastText": (sys.executable, HERE / "peer_command.py", source, folder / "out.csv"),
    }
    rates = interleaved(
        {n: lambda c=c: MILLION / run_command(*c)[0] for n, c in contenders.items()}
    )
    print_table("Tweets a second", {"a million, text to CSV": rates})


def formats(tweets: list[str], folder: Path) -> None:
    costs = {}
    for kind, rows in ((kind, n) for kind, most in LARGEST.items() for n in (most // 10, most)):
        save(tweets, rows, source := folder / f"in.{kind}")
        cost = run_command(
            *TONEMETER, "predict", "--input", source, "--output", folder / f"out.{kind}"
        )
        costs[f"{kind}, {rows:,} rows"] = dict(zip(("seconds", "peak MB"), cost, strict=True))
    print_table("In and out", costs, against=None)


def uploads(tweets: list[str], folder: Path) -> None:
    with serving("tonemeter", cores=CORES) as server:

        def seconds(route: str) -> float:
            started = time.perf_counter()
            status, _ = server.call(f"/files/{route}?name=in.txt&output=csv", body)
            assert status == 200
            return time.perf_counter() - started

        costs = {}
        for rows in (1000, 200_000):
            save(tweets, rows, folder / "in.txt")
            body = (folder / "in.txt").read_bytes()
            routes = {
                f"`/files/{r}`": lambda r=r: seconds(r) for r in ("inspect", "summarize", "score")
            }
            costs[f"{rows:,} tweets"] = interleaved(routes)
    print_table("Seconds", costs, against=None)


def starts() -> None:
    def first() -> float:
        with TemporaryDirectory() as empty:
            return run_command("env", f"NUMBA_CACHE_DIR={empty}", *predict)[0]

    predict = *TONEMETER, "predict", "Good"
    program = sys.executable, "-c", "import tonemeter; tonemeter.load().predict('Good')"
    timers = {
        "the first `tonemeter predict`": first,
        "a later one": lambda: run_command(*predict)[0],
        "import, `load` and `predict`": lambda: run_command(*program)[0],
    }
    print_table("Seconds", {"one text": interleaved(timers)}, against=None)


def run(data: Path) -> None:
    tweets = [" ".join(t.split()) for t in corpus.read(data, "papers/sentiment140_train").texts]
    with TemporaryDirectory() as folder:
        for part in (commands, formats, uploads):
            part(tweets, Path(folder))
    starts()
