"""Short, varied quotations."""

import re

LONGEST = 150
SHOWN, CANDIDATES = 3, 10

_SENTENCE_END = re.compile(r"[.!?]+(?:\s|$)|\n|<br ?/?>")
_ALIKE = 0.4  # the share of their words that two quotations may have in common


def quote(text: str, start: int, end: int) -> str:
    """The sentence around a span, cut at words if it is long."""
    room = max(0, LONGEST - (end - start)) // 2
    *earlier, before = _SENTENCE_END.split(text[max(0, start - room) : start])
    if start > room and not earlier:
        before = "…" + before.partition(" ")[2]
    after = text[end : end + 2 * room - len(before) + 1]
    if stop := _SENTENCE_END.search(after):
        after = after[: stop.end()].partition("<br")[0]
    elif end + len(after) < len(text):
        after = after.rpartition(" ")[0] + "…"
    return " ".join((before + text[start:end] + after).split())


def varied(candidates: list[tuple[float, str]]) -> list[str]:
    """The best few that are unlike each other. Those cut short or of few words come last."""

    def merit(candidate: tuple[float, str]) -> float:
        return candidate[0] - 0.1 * candidate[1].count("…") - 0.3 * (len(candidate[1].split()) < 5)

    chosen: dict[str, set[str]] = {}
    for _, text in sorted(candidates, key=merit, reverse=True):
        words = set(re.findall(r"\w+", text.lower()))
        if all(len(words & other) <= _ALIKE * len(words | other) for other in chosen.values()):
            chosen[text] = words
    return list(chosen)[:SHOWN]
