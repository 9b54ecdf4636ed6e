"""Builds the book: computes its runs, executes the notebooks, and hands them to Jupyter Book."""

import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import joblib
import nbformat

from osmlib.errors import BuildError, InputError
from osmlib.project import project_path
from osmlib.report import publishing
from osmlib.report.chapter import EXHIBITS, STAGE_VARIABLE
from osmlib.report.pdf import find_chromium, print_pdf
from osmlib.report.request import Request
from osmlib.runs.executing import check, execute
from osmlib.runs.experiments import EXPERIMENTS
from osmlib.runs.experiments.papers import PAPERS
from osmlib.runs.grid import distinct, has_own_part
from osmlib.runs.store import Store
from osmlib.runs.study import ACQUISITION, AVAILABILITY, Study, check_parts
from osmlib.settings.runs import RunSettings
from osmlib.stream.weeks import Stream

log = logging.getLogger("osmlib")
BEYOND_NOTEBOOKS = ("05_beyond_the_papers", "06_frugal", "07_advice")
# CPU seconds a run, for a week and for a review: rough figures from benchmarks/speed.py, for the estimate of the time.
COSTS = {AVAILABILITY.name: (1.6e-3, 3e-6), ACQUISITION.name: (3e-3, 4e-5)}


def build_book(out: Path, parameters: Mapping[str, Any], pdf: bool = False) -> Path:
    """Build into `out`, and return the first page. The book that is there stays until the new one is complete."""
    request = Request(parameters)
    for experiment in PAPERS.values():
        for _, run in experiment.runs("simulated", request.run_parameters):
            check_parts(run)
    chromium = find_chromium() if pdf else None
    publishing.check_destination(out)
    _compute(request)

    with tempfile.TemporaryDirectory(prefix="osmlib-book-") as folder:
        stage, results = Path(folder, "book"), Path(folder, "results")
        shutil.copytree(project_path("book"), stage)
        shutil.copy(project_path("_config.yml"), stage)
        _execute_notebooks(request, stage)
        log.info("Building the pages")
        html = _sphinx(stage, "html")
        if chromium:
            print_pdf(chromium, _sphinx(stage, "singlehtml") / "00_summary.html", html / "book.pdf")
        shutil.copytree(stage / EXHIBITS, results, ignore=shutil.ignore_patterns("*.png"))
        publishing.write_results(request, results)
        publishing.publish({"html": html, "results": results}, out)
    return out / "html" / "index.html"


def _compute(request: Request) -> None:
    """Run here what the notebooks will ask for, to show one bar a study and to fail before any of it starts."""
    jobs: dict[tuple[str, str], tuple[Stream, Study, list[RunSettings]]] = {}
    for name in EXPERIMENTS:
        for subject, arms in request.plan(name):
            study, runs = EXPERIMENTS[name].study, [run for _, run in arms]
            if isinstance(subject.source, Stream):
                check(subject.source, runs)
                jobs.setdefault((subject.outline.name, study.name), (subject.source, study, []))[2].extend(runs)
            else:
                subject.source.look_up(runs, "weeks", request.execution)

    seconds, missing = 0.0, []
    for stream, study, runs in jobs.values():
        store, (a_week, a_review) = Store(stream), COSTS[study.name]
        runs = [run for run in distinct(runs) if not has_own_part(run) and store.get(run) is None]
        seconds += len(runs) * (a_week * len(stream) + a_review * stream.outline.reviews)
        missing.append((stream, runs))
    if count := sum(len(runs) for _, runs in missing):
        minutes = max(1, round(seconds / joblib.effective_n_jobs(request.execution.n_jobs) / 60))
        estimate = f"{'over' if request.sources.beyond else 'roughly'} {minutes} min on this machine's cores"
        log.info("Computing %d runs, %s. Finished runs are kept if you interrupt.", count, estimate)
    for stream, runs in missing:
        for _ in execute(stream, runs, request.execution):
            pass


def _execute_notebooks(request: Request, stage: Path) -> None:
    parameters = stage.parent / "parameters.yaml"
    parameters.write_text(json.dumps(request.parameters, default=str, ensure_ascii=False), encoding="utf-8")
    # The environment's own kernel goes before any of the same name that the user has installed.
    environment = os.environ | {STAGE_VARIABLE: str(stage), "JUPYTER_PATH": str(Path(sys.prefix, "share", "jupyter"))}
    has_beyond = request.has_beyond

    def run(source: Path) -> None:
        target = stage / source.name
        if source.stem in BEYOND_NOTEBOOKS and not has_beyond:
            notebook = nbformat.read(source, 4)
            title = notebook.cells[0].source.partition("\n")[0]
            note = "This chapter was not computed for these reviews. `osmlib book --beyond` adds it."
            notebook.cells = [nbformat.v4.new_markdown_cell(f"{title}\n\n{note}")]
            nbformat.write(notebook, target)
            return
        log.info("Running %s", source.name)
        # papermill reads braces in a path as a template.
        paths = [str(path).replace("{", "{{").replace("}", "}}") for path in (source, target)]
        _call(
            source.name,
            ["-m", "papermill", *paths, "-f", str(parameters), "--no-request-save-on-cell-execute"],
            environment,
        )
        notebook = nbformat.read(target, 4)
        notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", ())]
        nbformat.write(notebook, target)

    pool = ThreadPoolExecutor(min(4, joblib.effective_n_jobs(request.execution.n_jobs)))
    try:
        list(pool.map(run, sorted(project_path("notebooks").glob("[0-9]*.ipynb"))))
    finally:
        pool.shutdown(cancel_futures=True)


def _sphinx(stage: Path, builder: str) -> Path:
    command = [
        "-c",
        "from jupyter_book.cli.main import main; main()",
        "build",
        str(stage),
        "--builder",
        builder,
        "-W",
        "-n",
        "--keep-going",
        "-q",
    ]
    _call("Jupyter Book", command, os.environ)
    return stage / "_build" / builder


def _call(name: str, arguments: list[str], environment: Mapping[str, str]) -> None:
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        output = (done.stdout + done.stderr).strip()
        last = output.rpartition("\n")[2]
        if last.startswith(("InputError: ", "NotRecorded: ")):
            raise InputError(last.partition(": ")[2])
        raise BuildError(f"{name} failed, and the previous book is untouched.\n{output[-4000:]}")
