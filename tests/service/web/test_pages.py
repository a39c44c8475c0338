import json
import subprocess

import pytest
from playwright.sync_api import expect

from support import serving

pytestmark = pytest.mark.system


def test_the_playground_by_keyboard_on_a_phone(server, browser):
    text = "😍 It's <b>lovely</b> $(x). Awful staff."
    with browser.new_page(viewport={"width": 340, "height": 700}, color_scheme="dark") as page:
        page.goto(server.url)
        expect(page.locator("#result")).to_be_visible()
        page.keyboard.press("Control+A")
        page.keyboard.insert_text(text)
        expect(page.locator("#words")).to_have_text(text)
        expect(page.locator("#words mark.negative", has_text="Awful")).to_be_visible()
        expect(page.locator("#sentences li")).to_have_count(2)
        page.keyboard.press("Tab")
        page.keyboard.press("f")
        expect(page.locator(".bar")).to_have_count(13)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        answer = json.loads(subprocess.check_output(page.inner_text("#curl"), shell=True))
        assert (answer["model"], answer["sentences"][0]["text"]) == ("fbsem", text[:-13])


def test_the_playground_asks_for_the_key(browser):
    with serving(TONEMETER_API_KEY="sesame") as server, browser.new_page() as page:
        page.goto(server.url)
        expect(page.locator("#error")).to_contain_text("needs an API key")
        page.get_by_label("API key").fill("sesame")
        expect(page.locator("#sentiment")).to_be_visible()
        assert "sesame" not in page.inner_text("#curl")


def test_the_docs_run_their_example_without_the_internet(server, browser):
    with browser.new_page() as page:
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(f"{server.url}/docs")
        page.get_by_text("/predict", exact=True).click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"sentiment": "positive"')
        assert all(url.startswith((server.url, "data:")) for url in fetched)
