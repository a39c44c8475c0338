"""fastText scoring a text file into a CSV file on all cores: `python peer_command.py IN OUT`."""

import csv
import io
import sys
from itertools import islice
from multiprocessing import get_context

import peers

model = peers.load_fasttext()
LABELS = [f"__label__{label}" for label in ("negative", "neutral", "positive")]


def score(lines: list[str]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    answers = model.predict(list(map(peers.prepare, lines)), k=3)
    for line, names, shares in zip(lines, *answers, strict=True):
        found = dict(zip(names, shares.tolist(), strict=True))
        low, middle, high = map(found.get, LABELS)
        numbers = (f"{n:.6f}" for n in (high - low, found[names[0]], low, middle, high))
        writer.writerow([line[:-1], names[0][9:], *numbers])
    return out.getvalue()


if __name__ == "__main__":
    with (
        open(sys.argv[1]) as source,
        open(sys.argv[2], "w") as out,
        get_context("fork").Pool() as pool,
    ):
        out.writelines(pool.imap(score, iter(lambda: list(islice(source, 10_000)), [])))
