import pytest

from support import REVIEWS, run

HOSTILE = "<script>document.title='run'</script> awful terrible horrible $\\x$"


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    data = folder / "rows.csv"
    data.write_text(REVIEWS.read_text("utf-8") + f"{HOSTILE},positive\n", "utf-8")
    run("evaluate", "general", data, "--report", folder / "evaluate.html")
    methods = "--methods=ngram-stack,frequency-svm,rf"
    run("compare", data, methods, "--holdout=0.3", "--report", folder / "compare.html")
    return folder


def test_a_report_quotes_texts_as_text_and_fetches_nothing(pages):
    html = (pages / "evaluate.html").read_text("utf-8")
    assert "&lt;script&gt;" in html
    assert "<script" not in html
    assert html.count("src=") == html.count('src="data:') == 3


@pytest.mark.system
def test_every_chart_shows_in_a_browser(pages, browser):
    with browser.new_page() as page:
        page.goto((pages / "compare.html").as_uri())
        assert (
            page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5
        )
        assert "--method ngram-stack" in page.inner_text(".verdict")
