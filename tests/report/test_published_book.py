"""The published book, in a real browser."""

import json
from urllib.parse import unquote, urlsplit

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from making import page_text
from playwright.sync_api import expect

from osmlib.project import project_path


def pages(published):
    return [page for page in sorted((published / "html").rglob("*.html")) if "_static" not in page.parts]


def watched(browser, root, **options):
    """A page, and the list of what goes wrong on it. A request to anywhere but `root` is stopped, and counts."""
    page, faults = browser.new_context(**options).new_page(), []

    def route(route):
        if route.request.url.startswith(root):
            return route.continue_()
        faults.append(f"outside request: {route.request.url}")
        return route.abort()

    page.route("**/*", route)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    # Leaving a page cancels the request for its icon, if that is still on the way.
    page.on("requestfailed", lambda request: request.failure == "net::ERR_ABORTED" or faults.append(request.url))
    page.on("response", lambda response: response.status >= 400 and faults.append(f"{response.status}: {response.url}"))
    return page, faults


@pytest.mark.parametrize("from_folder", [False, True])
def test_every_page_opens_cleanly_and_fits_a_phone(published, site, browser, from_folder):
    root = f"{(published / 'html').as_uri()}/" if from_folder else site
    page, faults = watched(browser, root, viewport={"width": 390, "height": 800}, color_scheme="dark")
    for file in pages(published):
        if file.name != "index.html":
            page.goto(root + file.relative_to(published / "html").as_posix())
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, file.name
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)"), file.name
    assert faults == [] and page.evaluate("document.documentElement.dataset.theme") == "dark"


def test_no_link_is_broken_and_every_figure_is_whole(published):
    soups = {page: BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser") for page in pages(published)}
    figures = []
    for page, soup in soups.items():
        for link in (urlsplit(anchor["href"]) for anchor in soup.select("a[href]")):
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            assert link.scheme or target.exists(), (page.name, link.path)
            assert link.scheme or not link.fragment or soups[target].find(id=link.fragment), (page.name, link.fragment)
        figures += soup.select("article figure")
        assert not soup.select(".cell_output .output.stderr, .cell_output .output.traceback"), page.name
    assert len(figures) > 20
    for figure in figures:
        assert len(figure.img["alt"]) > 40 and figure.select(".caption-number") and figure.select("a.download")


def test_the_published_book_can_answer_everything_and_names_no_local_path(published):
    for page in (published / "html").glob("0*.html"):
        text = page_text(page)
        assert "None of this book's streams" not in text and "had to be left out" not in text and " nan" not in text
        assert ":name:" not in text and "\\" not in text
        assert str(project_path("")) not in page.read_text(encoding="utf-8")
    assert json.loads((published / "results" / "manifest.json").read_text())["format_version"] == 1
    runs = pd.read_parquet(published / "results" / "grid.parquet").query("stream == 'yelp'")
    assert runs.groupby(["strategy", "availability", "seed"]).ngroups == 76 * 3


def test_the_search_finds_a_page(site, browser):
    page, faults = watched(browser, site)
    page.goto(f"{site}00_summary.html")
    page.locator(".search-button-field:visible").click()
    page.locator("input[type=search]:visible").fill("Platt")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results a", has_text="Glossary").first).to_be_visible(timeout=30_000)
    assert faults == []


def test_the_menu_opens_on_a_phone(site, browser):
    page, _ = watched(browser, site, viewport={"width": 390, "height": 800})
    page.goto(f"{site}index.html")
    page.locator(".primary-toggle:visible").click()
    page.locator("#pst-primary-sidebar-modal").get_by_role("link", name="Scorecard").click()
    expect(page.locator("article h1")).to_contain_text("Scorecard")


def test_the_chooser_draws_the_recorded_curve(published, site, browser):
    page, faults = watched(browser, site)
    page.goto(f"{site}08_curves.html")
    for name, value in {"stream": "yelp", "strategy": "variable", "availability": "0.4"}.items():
        page.select_option(f"select[name={name}]", value)
    assert page.locator("#curves polyline").count() == 4
    page.get_by_role("button", name="Forget earlier curves").click()
    assert page.locator("#curves polyline").count() == 2

    runs = pd.read_parquet(published / "results" / "grid.parquet").query(
        "stream == 'yelp' and strategy == 'variable' and availability == 0.4"
    )
    expected = runs.groupby([runs["week"].dt.year, (runs["week"].dt.month - 1) // 2])["log_loss"].mean().mean()
    label, _, shown = page.locator("#curves li").last.inner_text().rpartition(" ")
    assert label.startswith("paper, variable, α = 0.4") and float(shown) == pytest.approx(expected, abs=1e-3)
    assert faults == []
