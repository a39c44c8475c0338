"""Speed and memory of `tonemeter predict --input`, on all cores."""

import sys
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

import corpus
import tonemeter
from harness import HERE, TONEMETER, interleaved, print_table, run_command
from speed_python import rate

MILLION = 1_000_000


def run(data: Path) -> None:
    distinct = [
        " ".join(text.split()) for text in corpus.read(data, "papers/sentiment140_train").texts
    ]
    tweets = list(islice(cycle(distinct), MILLION))
    with TemporaryDirectory() as name:
        folder = Path(name)

        def score(source: str, output: str) -> tuple[float, float]:
            return run_command(
                *TONEMETER, "predict", "--input", folder / source, "--output", folder / output
            )

        (folder / "in.txt").write_text("\n".join(tweets) + "\n", "utf-8")
        peer = sys.executable, HERE / "peer_command.py", folder / "in.txt", folder / "out.csv"
        contenders = {
            "tonemeter": lambda: MILLION / score("in.txt", "out.csv")[0],
            "`summarize`": lambda: (
                MILLION / run_command(*TONEMETER, "summarize", folder / "in.txt")[0]
            ),
            "fastText": lambda: MILLION / run_command(*peer)[0],
        }
        print_table("Tweets a second", {"a million, text to CSV": interleaved(contenders)})

        model, table, rows, peaks = tonemeter.load(), pa.table({"text": tweets}), {}, []

        def command(millions: int) -> float:
            (folder / "out.parquet").unlink(missing_ok=True)
            seconds, peak = score("in.parquet", "out.parquet")
            peaks.append(peak)
            return millions * MILLION / seconds

        for millions in (1, 10):
            pq.write_table(pa.concat_tables([table] * millions), folder / "in.parquet")
            in_process = rate(model.predict_proba, [tweets], MILLION)
            rates = interleaved(
                {"command": partial(command, millions), "`predict_proba`": in_process}
            )
            rows[f"{millions} million"] = rates | {"peak MB": max(peaks)}
            peaks.clear()
        print_table("Parquet to Parquet, tweets a second", rows, against=None)
