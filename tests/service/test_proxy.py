"""The deployment page's own nginx configuration, in front of a server."""

import re
import subprocess

import httpx
import pytest

from support import REVIEWS, ROOT, eventually, free_port
from tonemeter.client import Client
from tonemeter.service.server import IDLE_SECONDS

pytestmark = pytest.mark.system

[SITE] = re.findall("```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text("utf-8"), re.S)


@pytest.fixture(scope="module")
def url(server, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    site = re.sub(r"10\.0\.0\.\d:8000", f"127.0.0.1:{server.port}", SITE)
    site = site.replace("listen 80", f"listen 127.0.0.1:{port}")
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    places = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    process = "daemon off; master_process off; pid pid; events {}"
    (folder / "conf").write_text(f"{process} http {{ access_log off; {places} {site} }}")
    with subprocess.Popen(["nginx", "-p", folder, "-c", "conf", "-e", "stderr"]) as nginx:
        try:
            url = f"http://127.0.0.1:{port}/sentiment/"
            eventually(lambda: httpx.get(f"{url}health/ready").is_success, 20)
            yield url
        finally:
            nginx.terminate()


def test_the_api_is_carried(url):
    with Client(url, retries=0) as client:
        assert client.predict("Good").sentiment == "positive"
    assert int(re.search(r"keepalive_timeout (\d+)s", SITE)[1]) < IDLE_SECONDS


def test_the_docs_can_be_tried(url, browser):
    with browser.new_page() as page:
        page.goto(f"{url}docs")
        page.click('[data-path="/models/{name}"]')
        with page.expect_response(f"{url}models/general") as answer:
            page.click("button.execute")
        assert answer.value.ok


def test_the_page_does_both_jobs(url, browser):
    with browser.new_page() as page:
        page.goto(url)
        page.wait_for_selector("#result")
        page.click("#file-tab")
        page.set_input_files("#file", REVIEWS)
        page.click("#columns button")
        assert "240 texts" in page.wait_for_selector("#summary >> text=texts").inner_text()
