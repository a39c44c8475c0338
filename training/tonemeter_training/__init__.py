"""From labelled texts to bundles. Each method is a scikit-learn estimator on raw texts."""

from tonemeter_training.methods.adapted import AdaptedClassifier
from tonemeter_training.methods.combiner import CombinerClassifier
from tonemeter_training.methods.fbsem import FBSEMClassifier
from tonemeter_training.methods.frequency import FrequencyClassifier
from tonemeter_training.methods.ngram_stack import NgramStackClassifier
from tonemeter_training.methods.single import NgramClassifier

__all__ = [
    "AdaptedClassifier",
    "CombinerClassifier",
    "FBSEMClassifier",
    "FrequencyClassifier",
    "NgramClassifier",
    "NgramStackClassifier",
]
