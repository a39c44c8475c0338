"""The compiled path from bytes to probabilities. Other packages import from here alone.

`runner` packs texts for the kernel in `scoring`, which takes each through `text/`, `ngrams/` and
`head` to a row of `results`. `plan` lays out a bundle for it, and `workspace` the work on one text.
Training counts the same features through `corpus`.
"""

from tonemeter.engine import corpus
from tonemeter.engine.rendering import Renderer
from tonemeter.engine.results import ABSTAINED, Results
from tonemeter.engine.runner import Query, Runner, available_cores
from tonemeter.engine.sequence.aspects import ASPECT
from tonemeter.engine.sequence.recurrence import PRIOR_WEIGHT
from tonemeter.engine.text import word_lists
from tonemeter.engine.text.sentences import sentence_spans
from tonemeter.engine.transformer import wordpieces

__all__ = [
    "ABSTAINED",
    "ASPECT",
    "PRIOR_WEIGHT",
    "Query",
    "Renderer",
    "Results",
    "Runner",
    "available_cores",
    "corpus",
    "sentence_spans",
    "word_lists",
    "wordpieces",
]
