"""From rows to their summary, a batch at a time."""

import heapq
from collections import Counter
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
from tonemeter.prediction import UNKNOWN
from tonemeter.summary import dates
from tonemeter.summary.aspects import Aspects, Mentions
from tonemeter.summary.differences import find_differences
from tonemeter.summary.excerpts import Excerpts
from tonemeter.summary.shapes import Counts, Group, Mention, Summary
from tonemeter.summary.tally import BLANK, SENTIMENTS, Tally, Totals

LISTED, LISTED_IN_GROUP = 50, 10  # of the most negative aspects, and of the most positive

_LINE_BYTES = 110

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
        self._model, self._rows, self._targets = model, rows, targets
        self._aspects, self._excerpts = Aspects(keeps_empty=bool(targets)), Excerpts(kept)
        self._whole, self._unread = Tally(), Counter[str]()
        self._by, self._trend, self._period = _splits(rows, by)
        self._tallies = list(filter(None, dict.fromkeys([self._whole, self._by, self._trend])))

    def run(self, threads: int = 1) -> Summary:
        with closing(in_order(self._score, self._rows.chunks, threads)) as scored:
            for batch in scored:
                self._add(*batch)
        return self._summary()

    def mentions(self) -> dict[str, list[Mention]]:
        """For each aspect of the summary, the negative ones first."""
        return {self._aspects.name(number): self._excerpts.of(number) for number in self._listed()}

    def _score(self, chunk: Chunk) -> _Scored:
        texts, finds = self._rows.texts(chunk.rows), self._model.gives_aspects and not self._targets
        results = self._model.predict_columns(texts, aspects=finds, targets=self._targets)
        return chunk, texts, results, [tally.cells_of(chunk.rows) for tally in self._tallies]

    def _add(
        self, chunk: Chunk, texts: pa.Array, results: Results, cells: list[pa.DictionaryArray]
    ) -> None:
        text_of: Callable[[int], str] = cache(lambda row: texts[row].as_py())
        found = np.empty(0, ASPECT) if results.found is None else results.found
        mentions = self._aspects.add(found, len(texts), text_of)
        places = np.array([SENTIMENTS.index(name) for name in results.layout.sentiments])
        for tally, values in zip(self._tallies, cells, strict=True):
            tally.add(values, places[results.choices], mentions)
        self._note_unread(chunk, texts, results)
        self._aspects.quote(mentions, _merits(mentions, texts, results), text_of)
        self._excerpts.add(mentions, chunk.lines, text_of)
        if self._aspects.is_crowded:
            common = self._aspects.forget_rare()
            self._excerpts.keep_only(common)
            for tally in self._tallies:
                tally.keep_only(np.array(list(common)))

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

    def _listed(self) -> list[int]:
        return list(_ranked(self._whole.totals([0]).aspects, LISTED))

    def _counts(self, totals: Totals, most: int, quoted: bool) -> Counts:
        ranked = _ranked(totals.aspects, most).items()
        aspects = [self._aspects.counts(number, counts, quoted) for number, counts in ranked]
        return Counts(sum(totals.sentiments.values()), totals.sentiments, aspects)

    def _group(self, name: str, totals: Totals) -> Group:
        counts = self._counts(totals, LISTED_IN_GROUP, quoted=False)
        return Group(counts.rows, counts.sentiments, counts.aspects, name)

    def _summary(self) -> Summary:
        totals = self._whole.totals([0])
        totals.sentiments[UNKNOWN] = self._unread.total()  # with the malformed lines
        whole = self._counts(totals, LISTED, quoted=True)
        summary = Summary(
            whole.rows,
            whole.sentiments,
            whole.aspects,
            model=self._model.name,
            version=self._model.version,
            headline=_headline(whole),
            unread=dict(self._unread.most_common()),
        )
        if self._by:
            summary = self._with_groups(summary, self._by)
        if self._trend:
            with suppress(DataError):  # dates that nobody asked for may be ambiguous
                periods, period = self._trend.groups(self._period)
                trend = [self._group(*pair) for pair in periods.items() if pair[0] != BLANK]
                summary = replace(summary, period=period, trend=trend)
        return summary

    def _with_groups(self, summary: Summary, tally: Tally) -> Summary:
        totals, period = tally.groups(self._period)
        groups = [self._group(*pair) for pair in totals.items()]
        names = {number: self._aspects.name(number) for number in self._listed()}
        complaints = [
            {names[n]: counts[0] for n, counts in group.aspects.items() if n in names}
            for group in totals.values()
        ]
        differences = find_differences(summary, groups, complaints)
        return replace(summary, by=period or tally.column, groups=groups, differences=differences)


def _splits(rows: Rows, by: str | None) -> tuple[Tally | None, Tally | None, str | None]:
    """The tally for `--by`; the one by date, which may be the same; and any period asked for."""
    fields = rows.sample.of_each_row
    others = [name for name in fields if name not in rows.text_columns]
    dated = [name for name in others if dates.holds_dates(fields[name])]
    trend = Tally(dated[0], is_dates=True) if dated else None
    if not by:
        return None, trend, None
    if simplified(by) in dates.PERIODS and not match_column(rows.sample, by):
        if not trend:
            raise DataError(f"--by {by}: no column holds dates. The others are {listed(others)}.")
        return trend, trend, simplified(by)
    column = find_column(rows.sample, by, "--by")
    tally = Tally(column, is_dates=column in dated)
    return tally, tally if tally.is_dates else trend, None


def _ranked(aspects: dict[int, list[int]], most: int) -> dict[int, list[int]]:
    """The most negative aspects and the most positive, in the order of their negative mentions."""
    order = sorted(aspects, key=lambda number: (-aspects[number][0], -sum(aspects[number])))
    kept = {*order[:most], *heapq.nlargest(most, aspects, key=lambda number: aspects[number][-1])}
    return {number: aspects[number] for number in order if number in kept}


def _merits(mentions: Mentions, texts: pa.Array, results: Results) -> Array:
    """How well each would quote: it is sure, its text agrees, and that is about a line long."""
    found, rows = mentions.found, mentions.found["text"]
    lengths = pc.binary_length(texts).fill_null(0).to_numpy()[rows]
    scores = results.probabilities[rows, -1] - results.probabilities[rows, 0]
    agreement, oddness = scores * (found["choice"] - 1), np.abs(np.log(lengths / _LINE_BYTES))
    return np.asarray(1 + found["confidence"] + 0.3 * agreement - 0.08 * oddness)


def _headline(whole: Counts) -> str:
    if not whole.read:
        return f"None of the {whole.rows:,} rows could be read."
    negative, positive = (f"{whole.share(side):.0%}" for side in ("negative", "positive"))
    sentences = [f"Of {whole.read:,} texts, {negative} are negative and {positive} positive."]
    for verb, side in (("complain most of", "negative"), ("praise", "positive")):
        if names := [aspect.name for aspect in whole.leading(side, 3)]:
            *others, last = names
            sentences.append(f"People {verb} {', '.join(others)}{' and ' * bool(others)}{last}.")
    return " ".join(sentences)
