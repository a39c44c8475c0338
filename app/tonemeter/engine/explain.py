"""Word weights: how far the score falls when one word is taken out."""

import math

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.head import Sums, blank_sums, copy_state, run_head
from tonemeter.engine.native.jit import allocator, hot_kernel, subroutine
from tonemeter.engine.ngrams.counts import fill_slots
from tonemeter.engine.ngrams.explain import Removal, add_features, new_removal, sum_without
from tonemeter.engine.ngrams.features import (
    Featurizer,
    extract,
    is_word_known,
    look_up,
    read_tokens,
    workspace_for,
)
from tonemeter.engine.plan import Plan
from tonemeter.engine.results import rounded
from tonemeter.engine.sequence.explain import WHOLE_TEXT, pool_change
from tonemeter.engine.sequence.recurrence import pool, read_text, stride_of, write_state
from tonemeter.engine.text.listing import code_points
from tonemeter.engine.workspace import Workspace

# Offsets are in code points, but for the first `byte`. `effect` is the fall in log-odds.
WEIGHED = np.dtype(
    [("start", "i8"), ("end", "i8"), ("weight", "f8"), ("effect", "f8"), ("byte", "i8")]
)


@hot_kernel
def weigh_words(
    data: bytes, length: int, featurizer: Featurizer, plan: Plan, states: Array
) -> Array:
    """For one text. A transformer's `states` are the text's, and then one without each token."""
    stride = stride_of(plan.network) * (plan.network.layers > 0)
    work = workspace_for(featurizer, length, stride)
    words = _list_words(data, featurizer, work)
    window = np.empty((WHOLE_TEXT + 2) * stride, np.float32)
    room = window, blank_sums(plan), blank_sums(plan), new_removal()
    _weigh_each(data, featurizer, plan, states, work, room, words)
    return words


@allocator
def _list_words(data: bytes, featurizer: Featurizer, work: Workspace) -> Array:
    """All words, of the message or not, as yet without weight. Some are several tokens."""
    count = read_tokens(data, 0, featurizer, work)[0]
    words, size, byte, point = np.zeros(count, WEIGHED), 0, 0, 0
    for token in work.tokens[:count]:
        if token.start >= byte:
            word = words[size]
            word.start, word.byte = point + code_points(data, byte, token.start), token.start
            word.end = point = word.start + code_points(data, token.start, token.end)
            byte, size = token.end, size + 1
    return words[:size]


@subroutine
def _weigh_each(
    data: bytes,
    featurizer: Featurizer,
    plan: Plan,
    states: Array,
    work: Workspace,
    room: tuple[Array, Sums, Sums, Removal],
    words: Array,
) -> None:
    (window, whole, rest, removal), network = room, plan.network
    extracted = extract(data, 0, featurizer, work)
    totals, count = look_up(featurizer, work, extracted), extracted.tokens
    if extracted.other_language or not totals.known_words:
        return
    fill_slots(work, totals.occurrences, featurizer.salt)
    add_features(plan, work.features, totals.features, 1.0, whole)
    if network.layers:
        read_text(network, work, count)
        total, weights = pool(network, work.states, 0, count)
        write_state(network, total, weights, whole.values, plan.columns)
    score, log_odds = _score(plan, states, 0, whole)
    ends, word, first = (count, extracted.ngrams, totals.occurrences), 0, 0
    removal.cursors[1], removal.cursors[2] = ends[:2]
    while first < count:
        last, known = first, 0
        while last < count and work.tokens[last].start == work.tokens[first].start:
            last, known = last + 1, known + is_word_known(work, last)
        sum_without(plan, work, featurizer.salt, ends, (first, last - 1), removal, whole, rest)
        if network.layers:
            more, more_weight = pool_change(network, work, count, first, last, window)
            weight = max(weights + more_weight, np.float32(0))
            write_state(network, total + more, weight, rest.values, plan.columns)
        left = _score(plan, states, 1 + first, rest) if totals.known_words > known else (0.0, 0.0)
        while words[word].byte != work.tokens[first].start:
            word += 1
        words[word].weight = rounded(score - left[0])
        words[word].effect = rounded(log_odds - left[1])
        first = last


@subroutine
def _score(plan: Plan, states: Array, number: int, sums: Sums) -> tuple[float, float]:
    """The score, and the log-odds of positive against negative."""
    copy_state(plan, states, number, sums.values)
    run_head(plan, sums)
    start = plan.wires[plan.answers]
    negative = np.float64(sums.values[start])
    positive = np.float64(sums.values[start + plan.labels - 1])
    return positive - negative, math.log(positive / negative)
