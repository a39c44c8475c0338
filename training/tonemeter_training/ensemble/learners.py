"""The scikit-learn models that members are made of, and how to read each as weights."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from tonemeter.arrays import Array
from tonemeter_training.features.views import as_stored

Learner = Any
HIDDEN = 16  # units of an MLP
_TOLERANCE = 0.1  # liblinear's own default for its dual solvers


def class_weight(balanced: bool) -> str | None:
    return "balanced" if balanced else None


def logistic(c: float, balanced: bool = False) -> Learner:
    """One-versus-rest logistic regression, by the solver that is fastest on sparse rows."""
    weights = class_weight(balanced)
    return OneVsRestClassifier(
        LogisticRegression(C=c, solver="liblinear", dual=True, tol=_TOLERANCE, class_weight=weights)
    )


def svm(c: float, balanced: bool = False) -> Learner:
    return LinearSVC(C=c, dual=True, tol=_TOLERANCE, class_weight=class_weight(balanced))


def multinomial(c: float, balanced: bool = False) -> Learner:
    """Maximum entropy with a Gaussian prior."""
    return LogisticRegression(C=c, max_iter=300, class_weight=class_weight(balanced))


def perceptron(rows: int, hidden: int, epochs: int) -> Learner:
    """An MLP with one hidden layer, whose epoch is about a hundred steps on any data."""
    batch = int(np.clip(rows // 100, 4, 1024))
    return MLPClassifier(
        (hidden,), batch_size=batch, max_iter=epochs, learning_rate_init=2e-3, alpha=1e-4
    )


def lr_and_mlp(is_dense: bool, rows: int, hidden: int = HIDDEN) -> tuple[Learner, Learner]:
    """FBSEM's pair for one feature set, which its baselines use too."""
    c, epochs = (1.0, 15) if is_dense else (4.0, 3)
    return multinomial(c), perceptron(rows, hidden, epochs)


def calibrate(outputs: Array, labels: Array, balanced: bool = False) -> Learner:
    """A map from out-of-fold outputs to probabilities, with a light prior for tiny sets."""
    return multinomial(10.0, balanced).fit(outputs.astype(np.float64), labels)


def _parts(learner: Learner) -> list[Learner]:
    is_wrapper = isinstance(learner, OneVsRestClassifier | OneVsOneClassifier)
    return list(learner.estimators_) if is_wrapper else [learner]


def first_layer(learner: Learner) -> tuple[Array, Array]:
    """The weights and bias that a fitted learner applies to its input."""
    if isinstance(learner, MLPClassifier):
        return learner.coefs_[0], learner.intercepts_[0]
    if isinstance(learner, MultinomialNB):  # differences from the first class are all that count
        logs, priors = learner.feature_log_prob_, learner.class_log_prior_
        return (logs[1:] - logs[0]).T, priors[1:] - priors[0]
    parts = _parts(learner)
    return np.vstack([p.coef_ for p in parts]).T, np.hstack([p.intercept_ for p in parts])


def round_weights(learner: Learner) -> None:
    """Round a fitted learner's first weights to those that a bundle will hold."""
    if isinstance(learner, MLPClassifier):
        learner.coefs_[0] = as_stored(learner.coefs_[0])
    elif isinstance(learner, MultinomialNB):
        logs = learner.feature_log_prob_
        logs[1:] = logs[0] + as_stored(logs[1:] - logs[0])
    else:
        for part in _parts(learner):
            part.coef_ = as_stored(part.coef_)


def margins(learner: Learner, rows: Any) -> Array:
    """A fitted learner's raw outputs, with a single column for two classes."""
    if isinstance(learner, MultinomialNB):
        logs = learner.predict_joint_log_proba(rows)
        return np.asarray(logs[:, 1:] - logs[:, :1])
    return np.column_stack([part.decision_function(rows) for part in _parts(learner)])


def softmax_form(weights: Array, bias: Array) -> tuple[Array, Array]:
    """A last layer with a column for each class, where scikit-learn keeps one for two."""
    if len(bias) > 1:
        return weights, bias
    return np.hstack([np.zeros_like(weights), weights]), np.append(0, bias)
