"""How far to move from a base's answers: multinomial regression whose prior is to stay put.

    logits = the base's + a scaling of them + members' logits, each by a weight that is not negative
             + a shift for each class, which depends a little on the base's logits and its state

Each term has a Gaussian prior at zero. So a few rows move only the boundaries between classes, and
a member counts as far as its out-of-fold answers bear it out. The spreads were chosen on `dev`.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize
from scipy.special import log_softmax

from tonemeter.arrays import Array

_SHIFT, _BY_LOGITS, _BY_STATE = 0.7, 0.3, 0.6  # the last is shared among the state's values
_SCALING, _MEMBER = 0.4, 0.3
_LEAST_STATE_SPREAD, _LEAST_MARGIN_SPREAD = 0.05, 0.3


@dataclass(frozen=True)
class Inputs:
    """For some rows. The base's logits are `state @ head[:-1] + head[-1]`."""

    state: Array
    margins: list[Array]


def fit_correction(head: Array, seen: Inputs, truth: Array, weights: Array) -> tuple[Array, Array]:
    """The weights and bias of a layer on the state and the margins, side by side."""
    size, terms = head.shape[1], _Terms(head, seen)
    logits, shifts, scaled = terms.of(seen)
    wanted, free = np.eye(size)[truth] * weights[:, None], shifts.shape[1] * size

    def corrected(numbers: Array, logits: Array, shifts: Array, scaled: Array) -> Array:
        return np.asarray(
            logits + shifts @ numbers[:free].reshape(-1, size) + scaled @ numbers[free:]
        )

    def loss(numbers: Array) -> tuple[float, Array]:
        logs = log_softmax(corrected(numbers, logits, shifts, scaled), axis=1)
        errors = np.exp(logs) * weights[:, None] - wanted
        slopes = np.append(shifts.T @ errors, np.tensordot(errors, scaled))
        return numbers @ numbers / 2 - np.sum(wanted * logs), slopes + numbers

    bounds = [(None, None)] * (free + 1) + [(0, None)] * len(seen.margins)
    best = optimize.minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-8).x

    # All is linear in the inputs, so its answers to each unit, and to none, give the layer.
    ends = np.cumsum([part.shape[1] for part in (seen.state, *seen.margins)])
    state, *margins = np.hsplit(np.eye(ends[-1] + 1, ends[-1]), ends[:-1])
    table = corrected(best, *terms.of(Inputs(state, margins)))
    return table[:-1] - table[-1], table[-1]


class _Terms:
    """Each term, centred and scaled by the rows that are fitted, so that its prior is standard."""

    def __init__(self, head: Array, seen: Inputs) -> None:
        self._head, self._state = _centred(head), seen.state
        self._logits = seen.state @ self._head[:-1] + self._head[-1]
        self._members = list(map(_as_logits, seen.margins))

    def of(self, inputs: Inputs) -> tuple[Array, Array, Array]:
        """The base's logits; what a class's shift depends on; and the logits that get a weight."""
        logits = inputs.state @ self._head[:-1] + self._head[-1]
        state = (inputs.state - self._state.mean(0)) / (self._state.std(0) + _LEAST_STATE_SPREAD)
        shifts = [
            np.full((len(logits), 1), _SHIFT),
            _BY_LOGITS * logits / self._logits.std(),
            _BY_STATE * state / np.sqrt(state.shape[1]),
        ]
        members = (
            (_as_logits(margins) - seen.mean(0))
            / np.sqrt(seen.var(0).mean() + _LEAST_MARGIN_SPREAD**2)
            for margins, seen in zip(inputs.margins, self._members, strict=True)
        )
        scaled = [_SCALING * logits, *(_MEMBER * member for member in members)]
        return logits, np.hstack(shifts), np.stack(scaled, axis=2)


def _centred(logits: Array) -> Array:
    return np.asarray(logits - logits.mean(axis=1, keepdims=True))


def _as_logits(margins: Array) -> Array:
    """From an SVM's, of which two classes have only one."""
    return np.hstack([-margins, margins]) if margins.shape[1] == 1 else _centred(margins)
