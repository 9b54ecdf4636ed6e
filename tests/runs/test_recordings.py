import json

import pandas as pd
import pytest
from making import small_stream

import osmlib
from osmlib.project import project_path
from osmlib.runs.catalogue import RECIPES
from osmlib.runs.experiments import RECORDED_STREAMS, recorded_runs
from osmlib.runs.grid import expand
from osmlib.runs.recorder import record_stream
from osmlib.runs.recordings import MANIFEST, Recording
from osmlib.runs.study import ACQUISITION, AVAILABILITY
from osmlib.settings.executing import ExecutionSettings

LOCALLY = ExecutionSettings(n_jobs=1)


@pytest.mark.parametrize("name", RECORDED_STREAMS)
def test_every_run_of_the_published_book_is_recorded(name):
    recording = osmlib.recorded(name)
    assert [run.changed() for run in recorded_runs(name) if not recording.has(run)] == []


def test_the_recordings_stay_small():
    assert sum(file.stat().st_size for file in project_path("data").rglob("*")) < 25e6


def test_a_run_that_was_not_recorded_says_so(monkeypatch):
    monkeypatch.delenv("OSMLIB_STREAMS", raising=False)
    with pytest.raises(ValueError, match=r'"budget": 0\.2.*was not recorded for yelp, and its reviews are not at hand'):
        osmlib.availability_study(osmlib.recorded("yelp"), "random", 1, budget=0.2)


def test_a_recording_gives_the_live_tables_and_can_be_added_to(tmp_path):
    stream, grid, swaps = (
        small_stream(),
        {"strategies": "random", "availabilities": [0.5, 1]},
        {"sizes": 100, "trigger": [4]},
    )
    runs = expand(AVAILABILITY, grid)
    record_stream(stream, runs[:1], tmp_path, False, LOCALLY)
    record_stream(stream, runs + expand(ACQUISITION, swaps), tmp_path, True, LOCALLY)
    for study, options in [
        (osmlib.availability_study, grid),
        (osmlib.acquisition_study, swaps),
        (osmlib.acquisition_study, swaps | {"table": "terms"}),
    ]:
        pd.testing.assert_frame_equal(study(Recording(tmp_path), **options), study(stream, **options), rtol=1e-6)

    manifest = json.loads((tmp_path / MANIFEST).read_text())
    (tmp_path / MANIFEST).write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(ValueError, match="newer osmlib"):
        osmlib.availability_study(Recording(tmp_path), **grid)


@pytest.mark.parametrize(
    ("name", "study", "options", "tolerance"),
    [
        ("amazon", osmlib.availability_study, {"strategy": "random", "availability": [0.05, 1]}, 1e-4),
        ("yelp", osmlib.availability_study, {"strategy": "random", "availability": 0.3, "seed": 9}, 1e-4),
        ("tripadvisor", osmlib.availability_study, {"strategy": "random", "availability": 0.1}, 1e-4),
        (
            "mild",
            osmlib.acquisition_study,
            {"variants": ["baseline", "oracle_dfs"], "size": 1000, "trigger": "schedule"},
            1e-4,
        ),
        (
            "amazon-late",
            osmlib.availability_study,
            {"learner": "frugal", "strategy": "random", "availability": 0.01, "refit_every": 4},
            5e-3,
        ),
    ],
)
def test_the_recordings_have_not_gone_stale(streams_folder, name, study, options, tolerance):
    stream, recording = RECIPES[name].make(name, streams_folder), osmlib.recorded(name)
    assert stream.fingerprint == recording.fingerprint
    assert study(recording, **options)["log_loss"].tolist() == pytest.approx(
        study(stream, **options)["log_loss"].tolist(), abs=tolerance
    )
