"""NLTK's labelled corpora, as `nltk:NAME`."""

from tonemeter.errors import DataError
from tonemeter.extras import needs_extra
from tonemeter.files.table import Table, labelled_table

PREFIX = "nltk:"
CORPORA = ("twitter_samples", "movie_reviews", "sentence_polarity")


def read_corpus(name: str) -> Table:
    if name not in CORPORA:
        raise DataError(f"NLTK's labelled corpora are {', '.join(CORPORA)}.")
    try:
        negative, positive = _texts(name, "negative"), _texts(name, "positive")
    except LookupError:
        raise DataError(f"It is not installed. Run: python -m nltk.downloader {name}") from None
    labels = ["negative"] * len(negative) + ["positive"] * len(positive)
    return labelled_table(negative + positive, labels, ["an NLTK corpus"])


def _texts(name: str, label: str) -> list[str]:
    with needs_extra("train"):
        import nltk.corpus

    corpus = getattr(nltk.corpus, name)
    if name == "twitter_samples":
        return list(corpus.strings(f"{label}_tweets.json"))
    files = [corpus.raw(file) for file in corpus.fileids(label[:3])]
    return files if name == "movie_reviews" else "".join(files).strip("\n").split("\n")
