"""Where a group differs from the other rows by more than chance.

Each share is tested by a G-test. Bonferroni's correction keeps the chance that anything is pointed
out, when nothing differs, under one in twenty.
"""

import math
from itertools import product

from tonemeter.summary.names import spelling_of, stem_of
from tonemeter.summary.shapes import Counts, Difference, Group

SIGNIFICANT = 0.05
_TESTED_ASPECTS, _SHOWN = 10, 12
_FEWEST = 5  # rows that are expected, or seen, in the rarest cell that counts


def _p_value(hits: int, rows: int, all_hits: int, all_rows: int) -> float:
    seen = hits, rows - hits, all_hits - hits, all_rows - rows - all_hits + hits
    margins = product((rows, all_rows - rows), (all_hits, all_rows - all_hits))
    expected = [n * m / all_rows for n, m in margins]
    if min(map(max, seen, expected)) < _FEWEST:
        return 1.0
    g = 2 * sum(n * math.log(n / e) for n, e in zip(seen, expected, strict=True) if n)
    return math.erfc(math.sqrt(max(0, g) / 2))


def find_differences(
    whole: Counts, groups: list[Group], complaints: list[dict[str, int]]
) -> list[Difference]:
    """`complaints` has each group's negative mentions, by aspect. The clearest come first."""
    totals: dict[str | None, int] = {None: whole.sentiments["negative"]}
    totals |= {aspect.name: aspect.negative for aspect in whole.aspects[:_TESTED_ASPECTS]}
    tests: list[tuple[float, int, Difference]] = []
    for group, mentions in zip(groups, complaints, strict=True):
        for aspect, total in totals.items() if 0 < group.read < whole.read else ():
            hits = mentions.get(aspect, 0) if aspect else group.sentiments["negative"]
            share, elsewhere = hits / group.read, (total - hits) / (whole.read - group.read)
            if aspect is None or (share > elsewhere and not _is_own_name(aspect, group)):
                p = _p_value(hits, group.read, total, whole.read)
                tests.append((p, len(tests), _difference(group.name, aspect, share, elsewhere)))
    limit = SIGNIFICANT / max(1, len(groups) * len(totals))
    return [difference for p, _, difference in sorted(tests) if p < limit][:_SHOWN]


def _is_own_name(aspect: str, group: Group) -> bool:
    """That people mention a product only in its own reviews is no news."""
    return stem_of(aspect) == stem_of(spelling_of(group.name))


def _difference(group: str, aspect: str | None, share: float, elsewhere: float) -> Difference:
    what = f"complain of {aspect}" if aspect else "are negative"
    words = f"{group}: {_percent(share)} of rows {what}, against {_percent(elsewhere)} elsewhere."
    return Difference(group, aspect, round(share, 4), round(elsewhere, 4), words)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 else f"{share:.1%}"
