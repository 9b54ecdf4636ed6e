"""Books on a reader's own reviews."""

import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from making import page_text, run_osmlib

import osmlib
from osmlib.errors import BuildError
from osmlib.project import project_path
from osmlib.report import building, publishing

SMALL_GRID = ["-p", "availabilities", "[0.1, 1]", "-p", "sizes", "500"]
HOSTILE = ["=1+1", "<img src=x onerror=alert(1)> *a* $\\frac{$ {b} `c` |"]


def odd_reviews():
    """Twelve thin weeks with no drift, one of them empty, and no neutral review for two months."""
    reviews = osmlib.simulate("none", weeks=12, reviews_per_week=30).drop(columns="category")
    return reviews[
        ((reviews["stars"] != 3) | (reviews["date"] > "2020-03-10"))
        & ~reviews["date"].between("2020-02-03", "2020-02-09")
    ]


def test_every_chapter_builds_on_an_odd_stream_and_says_what_it_cannot_answer(tmp_path):
    odd_reviews().to_csv(tmp_path / "odd.csv", index=False)
    run_osmlib(
        "book",
        "--data",
        "odd.csv",
        "--beyond",
        *SMALL_GRID,
        *(["--pdf"] if shutil.which("chromium") else []),
        cwd=tmp_path,
    )
    html = tmp_path / "_build" / "html"
    texts = {page.name[:2]: page_text(page) for page in html.glob("0*.html")}
    assert len(texts) == 9 and not any(" nan" in text for text in texts.values())
    assert "there was no alarm at all" in texts["03"] and "There is no diagram to draw" in texts["04"]
    assert not list(html.glob("_images/ranks-2019*"))
    assert "starved of labels" in texts["04"] and "No drift is imposed" in texts["06"]
    assert "rests on only 1 scored week" in texts["07"]
    assert not shutil.which("chromium") or (html / "book.pdf").stat().st_size > 300_000


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment in which osmlib is a built wheel, unpacked as pip would."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=project_path(""), check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    return {"PYTHONPATH": str(folder / "site")}


def test_from_a_wheel_users_text_stays_text_and_an_edit_shows(tmp_path, installed):
    where = subprocess.check_output(
        [sys.executable, "-c", "from osmlib.project import *; print(project_path('data'))"],
        env=installed,
        cwd=tmp_path,
        text=True,
    )
    assert where.startswith(installed["PYTHONPATH"])
    reviews, file = osmlib.simulate("topic", weeks=10, reviews_per_week=40), tmp_path / "=<b>$x_1$*{a}.csv"
    reviews = reviews.assign(
        category=reviews["category"].map(dict(zip(["cameras", "restaurants"], HOSTILE, strict=True)))
    )
    schedule = pd.Series([["2020-01-06", "2020-02-09", HOSTILE[0]], ["2020-02-10", "2020-03-15", HOSTILE[1]]]).to_json(
        orient="values"
    )
    pages = []
    for stars in (reviews["stars"], reviews["stars"].where(reviews.index % 4 > 0, 1)):
        reviews.assign(stars=stars).to_csv(file, index=False)
        options = ["-p", "schedule", schedule, "-p", "strategies", "random", "-p", "variants", "[default, baseline]"]
        run_osmlib("book", "--data", file, *options, *SMALL_GRID, cwd=tmp_path, **installed)
        pages.append(page_text(tmp_path / "_build/html/02_oracle_availability.html"))
    assert pages[0] != pages[1] and f"{file.stem}: over all strategies" in pages[1]
    for page in (tmp_path / "_build/html").glob("0*.html"):
        source = page.read_text(encoding="utf-8")
        assert "<b>$" not in source and "<img src=x" not in source and str(tmp_path) not in source
    assert pd.read_csv(tmp_path / "_build/results/streams.csv")["Stream"].tolist() == [f"'{file.stem}"]
    assert "--beyond" in page_text(tmp_path / "_build/html/07_advice.html")


def publish(folder, content):
    (folder / "new").mkdir(exist_ok=True)
    for old in (folder / "new").iterdir():
        old.unlink()
    (folder / "new" / content).write_text(content)
    publishing.publish({"html": folder / "new", "results": folder / "new"}, folder / "out")


def test_publishing_replaces_the_book_and_keeps_the_users_files(tmp_path):
    publish(tmp_path, "first")
    (tmp_path / "out/results/notes").write_text("mine")
    publish(tmp_path, "second")
    assert sorted(file.name for file in tmp_path.glob("out/results/[!.]*")) == ["notes", "second"]


def test_a_folder_that_is_not_a_book_is_not_replaced(tmp_path):
    (tmp_path / "out/html").mkdir(parents=True)
    (tmp_path / "out/html/index.html").write_text("mine")
    with pytest.raises(ValueError, match="not from an earlier book"):
        publish(tmp_path, "first")
    assert (tmp_path / "out/html/index.html").read_text() == "mine"


def test_a_failed_build_leaves_the_previous_book_and_the_finished_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("OSMLIB_HOME", str(tmp_path / "cache"))
    publish(tmp_path, "first")
    odd_reviews().to_csv(tmp_path / "odd.csv", index=False)
    call = building._call
    monkeypatch.setattr(
        building, "_call", lambda name, arguments, environment: call(name, ["-c", "1 / 0"], environment)
    )
    with pytest.raises(BuildError, match="ZeroDivisionError"):
        building.build_book(
            tmp_path / "out", {"data": tmp_path / "odd.csv", "availabilities": 1, "sizes": 500, "n_jobs": 1}
        )
    assert [file.name for file in tmp_path.glob("out/html/[!.]*")] == ["first"]
    assert len(list(tmp_path.glob("cache/runs/*"))) > 10
