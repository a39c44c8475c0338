"""A summary, as `--json` gives it. An aspect counts once for each row that mentions it."""

from msgspec import Struct, field

from tonemeter.prediction import LABELS, Label


class AspectCounts(Struct, frozen=True):
    """`examples` are the quotations of its complaints if they outnumber its praise."""

    name: str
    mentions: int
    negative: int
    neutral: int
    positive: int
    examples: list[str] = []
    complaints: list[str] = []
    praise: list[str] = []

    def quotations(self, side: str) -> list[str]:
        return self.complaints if side == "negative" else self.praise


class Counts(Struct, frozen=True):
    """`aspects` are ranked by their negative mentions."""

    rows: int
    sentiments: dict[str, int]
    aspects: list[AspectCounts]

    @property
    def read(self) -> int:
        return sum(self.sentiments[label] for label in LABELS)

    def share(self, sentiment: str) -> float:
        """Of the rows that were read."""
        return self.sentiments[sentiment] / max(1, self.read)

    def leading(self, side: str, most: int) -> list[AspectCounts]:
        ranked = sorted(self.aspects, key=lambda aspect: -getattr(aspect, side))
        return [aspect for aspect in ranked[:most] if getattr(aspect, side)]


class Group(Counts, frozen=True):
    name: str


class Difference(Struct, frozen=True):
    """A group's share of negative rows, or of complaints of an `aspect`, and the other rows'."""

    group: str
    aspect: str | None
    share: float
    elsewhere: float
    description: str


class Summary(Counts, frozen=True, omit_defaults=True):
    """`unread` says why the `unknown` rows are so. `trend` is by the file's dates, if any."""

    model: str
    version: str
    headline: str
    unread: dict[str, int]
    by: str | None = None
    groups: list[Group] | None = None
    differences: list[Difference] = field(default_factory=list)
    period: str | None = None
    trend: list[Group] | None = None


class Mention(Struct, frozen=True):
    """A row's text, or the part of it, around an aspect."""

    line: int
    sentiment: Label
    before: str
    aspect: str
    after: str
