import subprocess

import numpy as np
import pytest

from support import REVIEWS, run

HOSTILE = (
    "<script>document.title='run'</script> awful terrible horrible $\\x$" + " awful" * 80 + " END"
)
UNREAD = "".join(f"Das war leider nicht gut {n},negative\n" for n in range(20))


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    data = folder / "rows.csv"
    data.write_text(REVIEWS.read_text("utf-8") + f"{HOSTILE},positive\n" * 2 + UNREAD, "utf-8")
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
        assert "tonemeter train" in page.inner_text(".verdict")


@pytest.mark.system
def test_every_column_is_printed_on_a4(pages, browser):
    with browser.new_page() as page:
        page.goto((pages / "compare.html").as_uri())
        last_cells = page.locator("table tbody tr:first-child > :last-child").all_inner_texts()
        page.pdf(path=pages / "compare.pdf", format="A4", margin={"left": "2cm", "right": "2cm"})
    printed = subprocess.check_output(
        ["pdftotext", "-layout", pages / "compare.pdf", "-"], text=True
    )
    assert all(f"{title}\n" in printed for title in ("MB", "precision"))
    assert all(cell in printed for cell in last_cells)


@pytest.mark.system
@pytest.mark.parametrize("name", ["evaluate.html", "compare.html"])
def test_nothing_is_cut_on_a_phone(pages, browser, name):
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:
        page.goto((pages / name).as_uri())
        edges = "cells => cells.map(c => c.getBoundingClientRect().left + c.scrollWidth)"
        assert max(page.eval_on_selector_all("td, tbody th, p, img", edges)) <= 390


@pytest.mark.system
def test_the_figures_follow_from_the_matrix_and_a_mistake_opens(pages, browser):
    with browser.new_page() as page:
        page.goto((pages / "evaluate.html").as_uri())

        def numbers(table):
            rows = page.locator(f"{table} tbody tr").all_inner_texts()
            return np.array([row.split()[1:] for row in rows], float)

        matrix, classes = numbers(".confusion"), numbers("#classes")
        assert matrix[0, 3] == 20
        assert classes[:, 1] == pytest.approx(100 * matrix.diagonal() / matrix.sum(0)[:3], abs=0.05)
        assert classes[:, 2] == pytest.approx(100 * matrix.diagonal() / matrix.sum(1), abs=0.05)
        macro_f1 = float(page.inner_text('.chosen [data-title="Macro-F1"]'))
        assert macro_f1 == pytest.approx(classes[:, 3].mean(), abs=0.1)
        assert "20 are not in English" in page.inner_text(".verdict")
        assert "Rows 242, 243" in page.inner_text(".mistakes")
        assert "END" not in page.inner_text(".mistakes")
        page.click("summary")
        assert page.inner_text(".mistakes").count("END") == 1
