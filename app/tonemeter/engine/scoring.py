"""The kernel that scores texts."""

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.head import Sums, blank_sums, run_head
from tonemeter.engine.native.intrinsics import clear
from tonemeter.engine.native.jit import hot_kernel, inline
from tonemeter.engine.ngrams.features import Featurizer, extract, look_up, workspace_for
from tonemeter.engine.ngrams.rows import add_rows, fetch_first_rows
from tonemeter.engine.plan import Plan
from tonemeter.engine.results import FEW_KNOWN_WORDS, OTHER_LANGUAGE, write_row
from tonemeter.engine.workspace import Workspace

_ONE = np.float32(1)


@hot_kernel
def score_texts(
    data: bytes, count: int, longest: int, featurizer: Featurizer, plan: Plan, answers: Array
) -> None:
    """Fill a row of `answers` for each text."""
    work = workspace_for(featurizer, longest)
    _score_each(data, count, featurizer, plan, work, blank_sums(plan), answers)


@inline
def _score_each(
    data: bytes,
    count: int,
    featurizer: Featurizer,
    plan: Plan,
    work: Workspace,
    sums: Sums,
    answers: Array,
) -> None:
    """Each step's fetches from memory arrive during a step of the neighbouring text."""
    extracted = extract(data, 0, featurizer, work)
    for text in range(count):
        totals, is_foreign = look_up(featurizer, work, extracted), extracted.other_language
        fetch_first_rows(plan, work.features, totals.features)
        extracted = extract(data, extracted.next_text, featurizer, work)
        clear(sums.rows, plan.columns)
        clear(sums.norm_sums, len(plan.blocks))
        add_rows(plan, work.features, totals.features, _ONE, sums)
        run_head(plan, sums)
        warnings = (
            OTHER_LANGUAGE
            if is_foreign
            else FEW_KNOWN_WORDS * (2 * totals.known_words < totals.words)
        )
        write_row(
            plan, sums.values, totals.known_words > 0 and not is_foreign, warnings, answers[text]
        )
