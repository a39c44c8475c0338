"""The methods that compile to bundles, by the names that `--method` takes."""

from collections.abc import Callable
from functools import partial

from tonemeter_training.ensemble.classifier import TextClassifier
from tonemeter_training.methods.combiner import CombinerClassifier
from tonemeter_training.methods.fbsem import FBSEMClassifier
from tonemeter_training.methods.frequency import FrequencyClassifier
from tonemeter_training.methods.ngram_stack import NgramStackClassifier
from tonemeter_training.methods.single import NgramClassifier

DEFAULT_METHOD = "ngram-stack"

METHODS: dict[str, Callable[..., TextClassifier]] = {
    "ngram-stack": NgramStackClassifier,
    "lr-svm": partial(CombinerClassifier, members=("lr", "svm")),
    "lr-nb": partial(CombinerClassifier, members=("lr", "nb")),
    "svm-nb": partial(CombinerClassifier, members=("svm", "nb")),
    "fbsem": FBSEMClassifier,
    "lr": partial(NgramClassifier, learner="lr"),
    "svm": partial(NgramClassifier, learner="svm"),
    "nb": partial(NgramClassifier, learner="nb"),
    "maxent": partial(NgramClassifier, learner="maxent"),
    "frequency-lr": partial(FrequencyClassifier, learner="lr"),
    "frequency-svm": partial(FrequencyClassifier, learner="svm"),
}
