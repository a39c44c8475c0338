"""Examples of what the open sets lack: tickets, idioms, letters, emoji and long reviews."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import emoji
import numpy as np
from msgspec.structs import replace

from tonemeter.errors import DataError
from tonemeter.prediction import LABELS, Label
from tonemeter_training.distillation.data.examples import RATINGS, Example, Rating, probabilities
from tonemeter_training.distillation.data.templates import Templates

SOURCE = "templates"
SECTIONS = (*LABELS, "gratitude", "opening", "closing")  # those that are used by name

_ASPECT = re.compile(r"\*([^*]+)\*")
_SHORT = 90  # characters
_SURE = 0.8
_UNRATED_EMOJI = 0.4
_CONTEXTS = 12  # texts that each emoji follows
_TILT, _VERDICT = 0.9, 0.55  # how a review's sentences lean its way, and how they add up


def _marked(text: str, label: Label) -> Example:
    """A template's text, without the asterisks around its aspects."""
    spans = [(m.start() - 2 * n, m.end() - 2 * n - 2) for n, m in enumerate(_ASPECT.finditer(text))]
    aspects = [(*span, *RATINGS[label]) for span in spans if label != "neutral"]
    return Example(text.replace("*", ""), SOURCE, RATINGS[label], aspects)


def _joined(parts: list[Example], separator: str, rating: Rating | None) -> Example:
    aspects, at = [], 0
    for part in parts:
        aspects += [(at + start, at + end, p, n) for start, end, p, n in part.rated_aspects or ()]
        at += len(part.text) + len(separator)
    return Example(separator.join(part.text for part in parts), SOURCE, rating, aspects)


class Generator:
    def __init__(self, templates: Templates, rated: list[Example]) -> None:
        self._templates, self._rng = templates, random.Random(0)
        self._rated = [example for example in rated if len(example.text) < 3 * _SHORT]
        self._by_label = probabilities(np.array([example.rating for example in self._rated]))
        is_sure = self._by_label >= np.minimum(_SURE, self._by_label.max(axis=0))
        self._sure = {
            label: [self._rated[n] for n in np.flatnonzero(column)]
            for label, column in zip(LABELS, is_sure.T, strict=True)
        }

    def _sentence(self, label: Label) -> Example:
        text = self._templates.write(label)
        ending = self._rng.choice("....!" if label != "neutral" else ".")
        return _marked(text if text.endswith(("?", "!")) else text + ending, label)

    def message(self) -> Example:
        """An opinion or a request, perhaps with more of the same, and with plain statements."""
        rng = self._rng
        [label] = rng.choices(LABELS, [4, 2.5, 3])
        others = rng.choices([label, "neutral"], k=rng.choice([0] * 8 + [1, 1, 2, 3]))
        parts = [self._sentence(kind) for kind in (label, *others)]
        if rng.random() < 0.12:  # a real text, so that the templates' words are not all there is
            parts.append(rng.choice(self._sure[rng.choice([label, "neutral"])]))
        rng.shuffle(parts)
        whole = _joined(parts, " ", RATINGS[label])
        return replace(whole, text=whole.text.rstrip(".!")) if rng.random() < 0.4 else whole

    def letter(self) -> Example:
        """A text with a greeting or a farewell, which change nothing. Some lack punctuation."""
        rng = self._rng
        if rng.random() < 0.04:
            return _marked(self._templates.write("gratitude"), "positive")
        body = self.message() if rng.random() < 0.5 else rng.choice(self._sure["negative"])
        sections = rng.choice(
            [("opening", ""), ("", "closing"), ("", "closing"), ("opening", "closing")]
        )
        before, after = (self._templates.write(name) if name else "" for name in sections)
        if rng.random() < 0.15:
            before, after = (re.sub(r"[,.!\n]", " ", text) for text in (before, after))
        return _joined([Example(before), body, Example(after)], " ", body.rating)

    def entries(self, ratings: dict[str, float]) -> Iterator[Example]:
        """Words and symbols alone; and symbols after neutral texts, and after those that agree."""
        symbols = {symbol: _UNRATED_EMOJI for symbol in emoji.EMOJI_DATA if len(symbol) == 1}
        for entry, value in (symbols | ratings).items():
            polarity = float(np.clip(2.2 * value, -4.5, 4.5))
            neutrality = max(-3.5, 2 - 2.2 * abs(value))
            alone = Example(entry, SOURCE, (polarity, neutrality), [])
            yield from [alone] * (2 if entry.isalpha() or abs(value) < 1 else _CONTEXTS)
            for _ in range(_CONTEXTS if abs(value) >= 1 and not entry.isalpha() else 0):
                plain = self._rng.choice(self._sure["neutral"])
                agreeing = self._rng.choice(self._sure["positive" if value > 0 else "negative"])
                yield _joined([plain, alone], " ", (0.8 * polarity, neutrality / 2))
                yield _joined([agreeing, alone], " ", agreeing.rating)

    def reviews(self, source: str, count: int) -> Iterator[Example]:
        """Long texts: a source's sentences, drawn to lean one way, and rated by their sum."""
        rows = np.flatnonzero([example.source == source for example in self._rated])
        if not len(rows):
            raise DataError(f"review_sources: no short rated text has the source {source}.")
        polarity = np.array([self._rated[row].rating for row in rows])[:, 0]
        evidence = polarity * (1 - self._by_label[rows, 1])
        draws = np.random.default_rng(len(rows))
        for sign in (-1, 1):
            leaning = np.exp(sign * _TILT * np.tanh(evidence / 2))
            leaning[evidence > 1] *= (1 + np.sum(evidence < -1)) / (1 + np.sum(evidence > 1))
            for drawn in draws.choice(len(rows), (count // 2, 14), p=leaning / leaning.sum()):
                some = drawn[: draws.integers(3, len(drawn) + 1)]
                verdict = np.clip(_VERDICT * evidence[some].sum() * (4 / len(some)) ** 0.3, -5, 5)
                least_neutral = self._by_label[rows[some], 1].min()
                neutrality = -1 - np.log1p(np.abs(evidence[some]).sum()) + least_neutral * 5
                rating = float(verdict), float(neutrality)
                yield _joined([self._rated[row] for row in rows[some]], " ", rating)


def read_lexicon(path: Path) -> dict[str, float]:
    """Lines of an entry, a tab, and a rating from -4 to 4."""
    lines = (line.split("\t") for line in path.read_text("utf-8").split("\n") if "\t" in line)
    return {entry: float(rating) for entry, rating, *_ in lines}
