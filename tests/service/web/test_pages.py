import json
import re
import shutil
import subprocess

import openpyxl
import pytest
from playwright.sync_api import expect

from support import FIXTURES, REVIEWS, serving

pytestmark = pytest.mark.system

PHONE = {"width": 340, "height": 700}
SLOW = {"timeout": 60_000}
DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([content], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def page(server, browser):
    with browser.new_page(viewport=PHONE, color_scheme="dark") as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.url)
        expect(page.locator("#result")).to_be_visible()
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert not errors


def test_a_text_by_keyboard_on_a_phone(page):
    text = "😍 It's <b>lovely</b> $(x). Awful staff."
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(text)
    expect(page.locator("#words")).to_have_text(text)
    expect(page.locator("#words mark.negative", has_text="Awful")).to_be_visible()
    expect(page.locator("#sentences li")).to_have_count(2)
    expect(page.locator("#aspects .negative")).to_contain_text("staff")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("f")
    expect(page.locator(".member")).to_have_count(13)
    answer = json.loads(subprocess.check_output(page.inner_text("#curl"), shell=True))
    assert (answer["model"], answer["sentences"][0]["text"]) == ("fbsem", text[:-13])


def test_figures_and_their_key_are_in_plain_sight_even_for_an_extreme_text(page):
    page.fill("#text", "Awful, terrible, horrible, rude and useless")
    expect(page.locator("#weights .negative").first).to_have_text(re.compile(r"−(?!0\.00)\d\.\d\d"))
    expect(page.locator(".member").first).to_have_text(re.compile("Combined answer.*>99%<1%<1%"))
    expect(page.locator("#legend")).to_have_text("negativeneutralpositive")


def test_another_language_and_an_empty_text_are_explained(page):
    page.fill("#text", "Das Essen war leider sehr schlecht")
    expect(page.locator("#verdict")).to_have_text("unknown This model reads only English.")
    page.fill("#text", " ")
    expect(page.locator("#status")).to_contain_text("Type or paste")
    expect(page.locator("#result")).to_be_hidden()


def test_a_huge_text_is_scored_without_being_drawn(page):
    page.fill("#text", "Lovely room.\n" * 73_000, **SLOW)
    expect(page.locator("#figures")).to_contain_text("up to 5,000 characters", **SLOW)
    assert page.evaluate("document.querySelectorAll('*').length") < 500


@pytest.mark.parametrize(
    "fail",
    [
        lambda route: route.abort(),
        lambda route: route.fulfill(status=502, content_type="text/html", body="<h1>Bad Gateway"),
    ],
)
def test_a_service_that_is_down_is_said_to_be(page, fail):
    page.route("**/predict", fail)
    page.fill("#text", "Good")
    expect(page.locator("#error")).to_contain_text("The service cannot be reached.")
    expect(page.locator("#result")).to_be_hidden()


def test_while_the_service_hangs_the_last_answer_is_not_shown(page):
    waiting = []
    page.route("**/predict", lambda route: waiting.append(route))
    page.fill("#text", "Good")
    expect(page.locator("#result")).to_be_hidden()
    expect(page.locator("#status")).to_have_text("Scoring…")
    waiting[0].continue_()
    expect(page.locator("#sentiment")).to_have_text("positive")


def test_models_come_and_go_and_a_long_name_leaves_room_for_bars(bundle, browser):
    with serving("--models", bundle.parent) as server, browser.new_page(viewport=PHONE) as page:
        page.goto(server.url)
        added = shutil.copytree(FIXTURES / "fbsem", bundle.with_name("support_tickets_" * 6))
        page.select_option("#model", added.name)
        expect(page.locator(".member")).to_have_count(13)
        assert min(bar.bounding_box()["width"] for bar in page.locator(".member .bar").all()) > 200
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        shutil.rmtree(added)
        expect(page.locator("#model option")).to_have_text(["mine"], **SLOW)
        expect(page.locator(".member")).to_have_count(3)


def test_a_key_is_judged_only_once_it_is_given(browser):
    with serving(TONEMETER_API_KEY="sesame") as server, browser.new_page() as page:
        page.goto(server.url)
        key, error = page.get_by_label("API key"), page.locator("#error")
        expect(error).to_contain_text("needs an API key")
        key.press_sequentially("ses", delay=300)
        expect(error).to_be_empty()
        for typed, said in (("ses", "refused"), ("“sesame”", "curly quote")):
            key.fill(typed)
            key.press("Enter")
            expect(error).to_contain_text(said)
        key.fill("sesame")
        key.press("Enter")
        expect(page.locator("#sentiment")).to_be_visible()
        assert "sesame" not in page.inner_text("#curl")


def test_a_file_from_drop_to_download(page, tmp_path):
    hostile = "The zip is awful <img src=x onerror=alert(1)>"
    page.evaluate(DROP, ["may.csv", REVIEWS.read_text("utf-8") + f"{hostile},negative\n" * 30])
    expect(page.locator("#text-column")).to_have_value("text", **SLOW)
    page.select_option("#by", "label")
    page.get_by_role("button", name="Summarize", exact=True).click()
    expect(page.locator("#progress")).to_be_visible()
    expect(page.locator(".headline")).to_contain_text("complain most of zip", **SLOW)
    expect(page.locator(".groups li")).to_have_count(3)
    page.locator("#complaints").get_by_role("button", name="zip", exact=True).click()
    expect(page.locator("#mentions li", has_text=hostile)).to_have_count(30)
    page.keyboard.press("Escape")
    assert page.locator("img").count() == 0
    for button, name in (
        ("Download scored", "may-scored.xlsx"),
        ("Save report", "may-summary.html"),
    ):
        with page.expect_download(**SLOW) as download:
            page.get_by_role("button", name=button).click()
        assert download.value.suggested_filename == name
        download.value.save_as(tmp_path / name)
    assert openpyxl.load_workbook(tmp_path / "may-scored.xlsx").active.max_row == 271
    page.goto((tmp_path / "may-summary.html").as_uri())
    assert page.locator("#complaints .bar").first.bounding_box()["width"] > 60


def test_a_workbook_opens_at_its_first_sheet_and_offers_the_others(page, tmp_path):
    book = openpyxl.Workbook()
    for sheet, text in ((book.active, "The bag is awful"), (book.create_sheet("June"), "Bad food")):
        sheet["A1"], sheet["A2"] = "review", text
    book.save(tmp_path / "months.xlsx")
    page.click("#file-tab")
    page.set_input_files("#file", tmp_path / "months.xlsx")
    expect(page.locator("#sheet option")).to_have_count(2, **SLOW)
    page.get_by_role("button", name="Summarize", exact=True).click()
    expect(page.locator(".headline")).to_contain_text("complain most of bag", **SLOW)
    page.select_option("#sheet", "June")
    expect(page.locator("#preview")).to_contain_text("Bad food", **SLOW)


def test_a_file_that_cannot_be_read_says_why(page):
    page.evaluate(DROP, ["rows.json", "[1, 2"])
    expect(page.locator("#error")).to_contain_text("rows.json: It is not valid JSON", **SLOW)


def test_the_docs_run_their_example_without_the_internet(server, browser):
    with browser.new_page() as page:
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(f"{server.url}/docs")
        page.get_by_text("/predict", exact=True).click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"sentiment": "positive"')
        assert all(url.startswith((server.url, "data:")) for url in fetched)
