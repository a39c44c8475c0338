"""Users' lists of words to ignore."""

from collections.abc import Sequence
from pathlib import Path

from tonemeter.errors import DataError
from tonemeter_training.features.vocabulary import tokenized


def read_lines(path: Path) -> list[str]:
    """Without comments, which start with `# `."""
    return [line for line in path.read_text("utf-8-sig").splitlines() if not line.startswith("# ")]


def read_words(path: Path) -> set[str]:
    """The words of a list, as the tokeniser spells them."""
    return {word for words in tokenized(read_lines(path)) for word in words}


def ignored_words(entries: Sequence[str]) -> set[str]:
    """Words and their possessives, from single words and from .txt files that list some."""
    words = set()
    for entry, tokens in zip(entries, tokenized(entries), strict=True):
        if entry.endswith(".txt"):
            words |= read_words(Path(entry))
        elif len(tokens) == 1:
            words.add(tokens[0])
        else:
            raise DataError(f"ignored: {entry} is not one word. List each word to ignore alone.")
    return with_possessives(words)


def with_possessives(words: set[str]) -> set[str]:
    return words | {f"{word}'s" for word in words}
