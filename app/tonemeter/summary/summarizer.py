"""From rows to their summary, a batch at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from tonemeter.arrays import Array
from tonemeter.engine import ABSTAINED, ASPECT, Results
from tonemeter.errors import DataError
from tonemeter.files.detection.columns import find_column, listed, match_column, simplified
from tonemeter.files.rows import Rows, in_order
from tonemeter.files.table import Chunk
from tonemeter.model import Model
from tonemeter.prediction import LABELS, UNKNOWN
from tonemeter.summary import dates
from tonemeter.summary.aspects import MOST_KNOWN, Aspects, Mentions
from tonemeter.summary.differences import find_differences
from tonemeter.summary.shapes import Counts, Group, Mention, Summary
from tonemeter.summary.tally import BLANK, SENTIMENTS, Tally

LISTED, LISTED_IN_GROUP = 50, 10  # of the most negative aspects, and of the most positive

_QUOTED_SHARE = 1e-4  # of the rows: an aspect that is rarer so far is not worth quoting
_AROUND = 300  # characters, each side of a mention that is kept

_Scored = tuple[Chunk, pa.Array, Results, list[pa.DictionaryArray]]


class Summarizer:
    """With `targets`, those are the aspects. It keeps the first `kept` mentions of each."""

    def __init__(
        self,
        model: Model,
        rows: Rows,
        by: str | None = None,
        targets: Sequence[str] = (),
        kept: int = 0,
    ) -> None:
        self._model, self._rows, self._targets, self._kept = model, rows, targets, kept
        self._aspects, fields = Aspects(keeps_empty=bool(targets)), rows.sample.values
        excluded = {*rows.text_columns, *rows.sample.repeated}
        others = [name for name in fields if name not in excluded]
        dated = [name for name in others if dates.holds_dates(fields[name])]
        is_period = simplified(by) in dates.PERIODS and not match_column(rows.sample, by or "")
        if is_period and not dated:
            raise DataError(f"--by {by}: no column holds dates. The others are {listed(others)}.")
        self._period = simplified(by) if is_period else None
        column = dated[0] if is_period else by and find_column(rows.sample, by, "--by")
        self._whole, self._by = Tally(), Tally(column, column in dated) if column else None
        self._trend = self._by if column in dated else Tally(dated[0], True) if dated else None
        self._tallies = [
            tally for tally in dict.fromkeys([self._whole, self._by, self._trend]) if tally
        ]
        self._unread, self._seen, self._uses = Counter[str](), 0, Counter[int]()
        self._mentions: defaultdict[int, list[Mention]] = defaultdict(list)
        self._leading: list[int] = []

    def run(self, threads: int = 1) -> Summary:
        with closing(in_order(self._score, self._rows.chunks, threads)) as scored:
            for batch in scored:
                self._add(*batch)
        return self._summary()

    def mentions(self) -> dict[str, list[Mention]]:
        """For each aspect of the summary, the negative ones first."""
        numbers, counts = self._whole.totals([0])[1:]
        return {
            self._aspects.counts(number, row, False).name: sorted(
                self._mentions[number], key=lambda m: LABELS.index(m.sentiment)
            )
            for number, row in _ranked(numbers, counts, LISTED)
        }

    def _score(self, chunk: Chunk) -> _Scored:
        texts, finds = self._rows.texts(chunk.rows), self._model.gives_aspects and not self._targets
        results = self._model.predict_columns(texts, aspects=finds, targets=self._targets)
        return chunk, texts, results, [tally.cells_of(chunk.rows) for tally in self._tallies]

    def _add(
        self, chunk: Chunk, texts: pa.Array, results: Results, cells: list[pa.DictionaryArray]
    ) -> None:
        text_of: Callable[[int], str] = cache(lambda row: texts[row].as_py())
        mentions = self._aspects.number(
            np.empty(0, ASPECT) if results.found is None else results.found, text_of
        )
        places = np.array([SENTIMENTS.index(name) for name in results.layout.sentiments])
        for tally, values in zip(self._tallies, cells, strict=True):
            tally.add(values, places[results.choices], mentions)
        self._note_unread(chunk, texts, results)
        self._seen += len(texts)
        numbers, places, uses = np.unique(mentions.numbers, return_inverse=True, return_counts=True)
        self._uses.update(dict(zip(numbers.tolist(), uses.tolist(), strict=True)))
        is_common = (
            np.array([self._uses[n] for n in numbers.tolist()])[places]
            >= _QUOTED_SHARE * self._seen
        )
        self._aspects.quote(mentions, _merits(mentions, texts, results) * is_common, text_of)
        self._keep(mentions, chunk, text_of)
        if len(self._aspects) > MOST_KNOWN:
            self._uses = Counter(dict(self._uses.most_common(MOST_KNOWN // 10)))
            self._aspects.keep_only(set(self._uses))
            self._mentions = defaultdict(
                list, {n: m for n, m in self._mentions.items() if n in self._uses}
            )
            for tally in self._tallies:
                tally.keep_only(np.array(list(self._uses)))

    def _note_unread(self, chunk: Chunk, texts: pa.Array, results: Results) -> None:
        unread = texts.filter(results.choices == ABSTAINED).fill_null("")
        empty = pc.equal(pc.utf8_trim_whitespace(unread), "").true_count
        foreign = results.count_warnings().get("other_language", 0)
        self._unread += {
            "no text": empty,
            "not in English": foreign,
            "no known word": len(unread) - empty - foreign,
        }
        self._unread += Counter(reason for _, reason in chunk.malformed)

    def _keep(self, mentions: Mentions, chunk: Chunk, text_of: Callable[[int], str]) -> None:
        found = (
            zip(mentions.numbers.tolist(), mentions.found.tolist(), strict=True)
            if self._kept
            else ()
        )
        for number, (row, start, end, _, choice, *_) in found:
            if len(self._mentions[number]) < self._kept:
                text, first = text_of(row), max(0, start - _AROUND)
                before, after = "…" * (first > 0) + text[first:start], text[end : end + _AROUND]
                after += "…" * (end + _AROUND < len(text))
                self._mentions[number].append(
                    Mention(chunk.lines[row], LABELS[choice], before, text[start:end], after)
                )

    def _counts(self, tally: Tally, values: list[int], most: int) -> tuple[Counts, dict[str, int]]:
        """With the complaints of every aspect, listed or not, that the summary could list."""
        sentiments, numbers, counts = tally.totals(values)
        aspects = [
            self._aspects.counts(n, row, tally is self._whole)
            for n, row in _ranked(numbers, counts, most)
        ]
        leading = np.isin(numbers, self._leading)
        found = zip(numbers[leading].tolist(), counts[leading].tolist(), strict=True)
        complaints = {self._aspects.counts(n, row, False).name: row[0] for n, row in found}
        return Counts(sum(sentiments.values()), sentiments, aspects), complaints

    def _groups(self, tally: Tally) -> tuple[list[Group], list[dict[str, int]], str | None]:
        members, period = tally.groups(self._period)
        counted = {
            name: self._counts(tally, values, LISTED_IN_GROUP) for name, values in members.items()
        }
        groups = [Group(c.rows, c.sentiments, c.aspects, name) for name, (c, _) in counted.items()]
        return groups, [complaints for _, complaints in counted.values()], period

    def _summary(self) -> Summary:
        self._leading = [number for number, _ in _ranked(*self._whole.totals([0])[1:], LISTED)]
        whole, _ = self._counts(self._whole, [0], LISTED)
        sentiments = whole.sentiments | {UNKNOWN: self._unread.total()}  # with the malformed lines
        whole = Counts(sum(sentiments.values()), sentiments, whole.aspects)
        about = (
            self._model.name,
            self._model.version,
            _headline(whole),
            dict(self._unread.most_common()),
        )
        summary = Summary(whole.rows, whole.sentiments, whole.aspects, *about)
        if self._by:
            groups, complaints, period = self._groups(self._by)
            differences = find_differences(whole, groups, complaints)
            summary = replace(
                summary, by=period or self._by.column, groups=groups, differences=differences
            )
        if self._trend:
            with suppress(DataError):  # dates that nobody asked for may be ambiguous
                groups, _, period = self._groups(self._trend)
                summary = replace(
                    summary, period=period, trend=[g for g in groups if g.name != BLANK]
                )
        return summary


def _ranked(numbers: Array, counts: Array, most: int) -> list[tuple[int, list[int]]]:
    """The most negative aspects and the most positive, in the order of their negative mentions."""
    order = np.lexsort([-counts.sum(axis=1), -counts[:, 0]])
    is_listed = np.isin(order, [*order[:most], *np.argsort(-counts[:, -1], kind="stable")[:most]])
    return list(
        zip(numbers[order[is_listed]].tolist(), counts[order[is_listed]].tolist(), strict=True)
    )


def _merits(mentions: Mentions, texts: pa.Array, results: Results) -> Array:
    """How well each would quote: it is sure, its text agrees, and that is about a line long."""
    found, rows = mentions.found, mentions.found["text"]
    lengths = pc.binary_length(texts).fill_null(0).to_numpy()[rows]
    scores = results.probabilities[rows, -1] - results.probabilities[rows, 0]
    return np.asarray(
        1
        + found["confidence"]
        + 0.3 * scores * (found["choice"] - 1)
        - 0.08 * np.abs(np.log(lengths / 110))
    )


def _headline(whole: Counts) -> str:
    if not whole.read:
        return f"None of the {whole.rows:,} rows could be read."
    shares = (
        f"{whole.share('negative'):.0%} are negative and {whole.share('positive'):.0%} positive"
    )
    sentences = [f"Of {whole.read:,} texts, {shares}."]
    for verb, side in (("complain most of", "negative"), ("praise", "positive")):
        if names := [aspect.name for aspect in whole.leading(side, 3)]:
            sentences.append(
                f"People {verb} {' and '.join(filter(None, [', '.join(names[:-1]), names[-1]]))}."
            )
    return " ".join(sentences)
