"""The kernel that scores texts."""

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle.networks import ASPECT_OUTPUTS
from tonemeter.engine.head import Sums, blank_sums, copy_state, run_head
from tonemeter.engine.native.intrinsics import clear
from tonemeter.engine.native.jit import hot_kernel, inline
from tonemeter.engine.ngrams.features import Featurizer, extract, look_up, workspace_for
from tonemeter.engine.ngrams.rows import add_rows, fetch_first_rows
from tonemeter.engine.plan import Plan
from tonemeter.engine.results import FEW_KNOWN_WORDS, OTHER_LANGUAGE, write_row
from tonemeter.engine.sequence.aspects import Search, list_aspects
from tonemeter.engine.sequence.recurrence import pool, read_text, stride_of, write_state
from tonemeter.engine.workspace import Workspace

_ONE = np.float32(1)


def _score_texts(
    data: bytes,
    count: int,
    longest: int,
    featurizer: Featurizer,
    plan: Plan,
    states: Array | None,
    search: Search | None,
    rows: Array,
) -> int:
    """Fill a row for each text, given a transformer's `states`. Returns the number of aspects."""
    work = workspace_for(featurizer, longest, stride_of(plan.network) * (plan.network.layers > 0))
    return _score_each(data, count, featurizer, plan, states, search, rows, work, blank_sums(plan))


# The common case is compiled apart: each argument costs time, and so does code that is not run.
score_plainly, score_texts = hot_kernel(_score_texts), hot_kernel(_score_texts)


@inline
def _score_each(
    data: bytes,
    count: int,
    featurizer: Featurizer,
    plan: Plan,
    states: Array | None,
    search: Search | None,
    rows: Array,
    work: Workspace,
    sums: Sums,
) -> int:
    """Each step's fetches from memory arrive during a step of the neighbouring text."""
    network = plan.network
    extracted, start, logits, aspects = extract(data, 0, featurizer, work), 0, 0, 0
    for text in range(count):
        totals, is_foreign = look_up(featurizer, work, extracted), extracted.other_language
        answers = totals.known_words > 0 and not is_foreign
        fetch_first_rows(plan, work.features, totals.features)
        if network.layers and answers:
            read_text(network, work, extracted.tokens)
            total, weights = pool(network, work.states, 0, extracted.tokens)
            write_state(network, total, weights, sums.values, plan.columns)
            if states is not None:
                copy_state(plan, states, text, sums.values)
            if search is not None and (search.finds or len(search.targets)):
                place = text, start, logits, extracted.tokens
                aspects = list_aspects(data, network, work, search, place, aspects)
        start, logits = extracted.next_text, logits + ASPECT_OUTPUTS * extracted.tokens
        extracted = extract(data, start, featurizer, work)
        clear(sums.rows, plan.columns)
        clear(sums.norm_sums, len(plan.blocks))
        add_rows(plan, work.features, totals.features, _ONE, sums)
        run_head(plan, sums)
        is_little_known = 2 * totals.known_words < totals.words
        warnings = OTHER_LANGUAGE if is_foreign else FEW_KNOWN_WORDS * is_little_known
        write_row(plan, sums.values, answers, warnings, rows[text])
    return aspects
