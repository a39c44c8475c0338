"""The parts of an e-mail, from the least to the most its writer's own."""

from tonemeter.arrays import Array
from tonemeter.engine.native.jit import inline

QUOTED, SIGNATURE, COURTESY, THANKS, MESSAGE = 0.0, 0.25, 0.5, 0.75, 1.0


@inline
def demote(tokens: Array, start: int, end: int, rank: float) -> None:
    for number in range(start, end):
        tokens[number].weight = min(tokens[number].weight, rank)
