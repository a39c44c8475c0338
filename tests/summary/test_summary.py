"""The texts are made up and model-labelled."""

import csv
import datetime
import json
import random
import re

import pytest

from support import run
from tonemeter.errors import DataError
from tonemeter.files.options import ReadOptions
from tonemeter.files.rows import open_rows
from tonemeter.summary import Summarizer, aspects
from tonemeter.summary.names import spelling_of, stem_of
from tonemeter.summary.quotations import quote

BAGS = ["The bag was damaged.", "My BAGS were ruined, awful.", "Terrible bag, and the bags smell."]
FOOD = "The food was delicious."


@pytest.fixture
def save(tmp_path):
    def write(rows, header=("text", "group")):
        with (tmp_path / "rows.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return tmp_path / "rows.csv"

    return write


@pytest.fixture
def summarize(save, general):
    def run_on(rows, by=None, targets=(), batch=10**6):
        with open_rows([str(save(rows))], ReadOptions()) as found:
            return Summarizer(general, found.in_batches(batch), by, targets).run(2)

    return run_on


def test_aspects_are_merged_counted_by_row_and_ranked(summarize):
    summary = summarize([(text, "") for text in [*BAGS, *[FOOD] * 5, "This thing is awful."] * 2])
    bag, *_, food = summary.aspects
    assert (bag.name, bag.mentions, bag.negative, food.name, food.positive) == (
        "bag",
        6,
        6,
        "food",
        10,
    )
    assert sorted(bag.examples) == sorted(BAGS)
    assert food.examples == [FOOD]
    assert re.search(r"complain most of bag\b.* People praise food\.$", summary.headline)


@pytest.mark.parametrize(
    "same",
    ["bag|The Bags|my bag's", "battery|batteries", "movie|movies", "dish|dishes", "price|prices",
     "bus|buses", "check-in|check in|checkin", "menu|menus", "potato|potatoes", "child|children"],
)  # fmt: skip
def test_spellings_of_one_thing_are_merged(same):
    assert len({stem_of(spelling_of(text)) for text in same.split("|")}) == 1


@pytest.mark.parametrize("pair", ["news|new", "glass|gla", "plane|plan", "ice|ic", "status|statu"])
def test_different_things_are_not(pair):
    assert len({stem_of(text) for text in pair.split("|")}) == 2


def test_a_quotation_is_the_sentence_and_is_short():
    text = "First one. " + "very " * 80 + "bad bag " + "indeed " * 80 + "end. Last one."
    cut = quote(text, text.index("bag"), text.index("bag") + 3)
    assert (cut[:5], cut[-7:], "bad bag" in cut, len(cut) < 160) == ("…very", "indeed…", True, True)
    assert quote("Fine. The bag tore!\nBye", 10, 13) == "The bag tore!"


def test_targets_are_the_aspects(summarize):
    summary = summarize([(FOOD, ""), ("This thing is awful.", "")], targets=["thing"])
    assert [(aspect.name, aspect.negative) for aspect in summary.aspects] == [("thing", 1)]


def test_rows_that_cannot_be_read_are_counted_with_the_reason(summarize):
    odd = [(" ", "a"), ("Das Essen war nicht gut", "a"), ("qzxv", "a"), ("one", "too", "many")]
    summary = summarize([(FOOD, "a")] * 6 + odd)
    assert (summary.rows, summary.sentiments["unknown"]) == (10, 4)
    assert list(summary.unread)[:3] == ["no text", "not in English", "no known word"]


def test_a_real_difference_is_pointed_out_and_chance_is_not(summarize):
    chance = random.Random(0)
    rows = [(chance.choice([BAGS[0], FOOD]), f"shop {number % 25}") for number in range(2000)]
    assert summarize(rows, "group").differences == []
    found = summarize(rows + [(BAGS[0], "SHOP 3")] * 150, "GROUP")
    assert {(d.group, d.aspect) for d in found.differences} == {("shop 3", None), ("shop 3", "bag")}
    assert (found.groups[0].name, found.groups[0].rows, len(found.groups)) == ("shop 3", 230, 25)


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%b %d, %Y", "%a %b %d %H:%M:%S +0000 %Y"],
)
@pytest.mark.parametrize(
    ("days", "first"), [(20, "2026-03-04"), (100, "2026-03-02"), (400, "2026-03")]
)
def test_dates_are_grouped_as_their_range_suits(summarize, form, days, first):
    dates = [datetime.datetime(2026, 3, 4, 9) + datetime.timedelta(day) for day in range(days)]
    summary = summarize([(FOOD, date.strftime(form)) for date in reversed(dates)], "group")
    assert (summary.groups[0].name, sum(group.rows for group in summary.groups)) == (first, days)


def test_a_period_can_be_asked_for_and_a_trend_needs_no_asking(summarize):
    rows = [(FOOD, "2026-03-30"), (BAGS[0], "2026-04-02"), (FOOD, "")]
    assert [group.name for group in summarize(rows, "month").groups] == [
        "2026-03",
        "2026-04",
        "(blank)",
    ]
    assert (summarize(rows).groups, len(summarize(rows).trend)) == (None, 2)


def test_ambiguous_dates_are_not_guessed(summarize):
    rows = [(FOOD, "01/02/2026"), (FOOD, "03/04/2026")]
    assert summarize(rows).trend is None
    with pytest.raises(DataError, match="day or the month first"):
        summarize(rows, "group")


def test_a_group_is_not_pointed_out_for_its_own_name(summarize):
    rows = [("The bag is awful.", "Bags"), ("The food is awful.", "other")] * 50
    assert [found.aspect for found in summarize(rows, "group").differences] == ["food"]


def test_rare_aspects_are_forgotten_and_common_ones_kept_exactly(summarize, monkeypatch):
    rows = [(text, "a") for n in range(400) for text in (f"The gadget{n} is terrible.", BAGS[0])]
    whole, sizes, number = summarize(rows, "group"), [], aspects.Aspects.add
    monkeypatch.setattr(aspects, "MOST_KNOWN", 50)
    monkeypatch.setattr(
        aspects.Aspects, "add", lambda self, *a: sizes.append(len(self)) or number(self, *a)
    )
    assert summarize(rows, "group", batch=20).aspects[0] == whole.aspects[0]
    assert 20 < max(sizes) <= 50


def test_the_command_prints_json_and_writes_a_page_that_holds_texts_as_text(save, tmp_path):
    hostile = "The bag<script>alert(1)</script> is awful & \x1b[2J torn."
    path = save([(hostile, "<img src=x>"), (FOOD, "b")] * 3)
    printed = run("summarize", path, "--by=group", "--json", "--report", tmp_path / "r.html").stdout
    summary, html = json.loads(printed), (tmp_path / "r.html").read_text("utf-8")
    assert summary["sentiments"] == {"negative": 3, "neutral": 0, "positive": 3, "unknown": 0}
    assert {"name", "rows", "sentiments", "aspects"} == set(summary["groups"][0])
    assert "&lt;img src=x&gt;" in html
    assert not any(markup in html for markup in ("<script", "<img", "<link", "://"))
    assert "\x1b" not in run("summarize", path, "--by=group").stdout


def test_a_model_without_aspects_still_counts(save):
    done = run("summarize", save([(FOOD, "")]), "--model=lr-svm")
    assert "100% positive" in done.stdout
    assert "gives no aspects" in done.stderr
