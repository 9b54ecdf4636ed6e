"""What a book or a notebook was asked for: its checked parameters, its streams, and their results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from osmlib.errors import InputError, unknown
from osmlib.reviews.corpora import PRESETS
from osmlib.reviews.sources import source_files
from osmlib.runs.catalogue import CONTROLS, RECIPES, SIMULATED
from osmlib.runs.experiments import EXPERIMENTS
from osmlib.runs.experiments.experiment import Scale
from osmlib.runs.experiments.papers import PAPERS
from osmlib.runs.grid import PLURALS, values_of
from osmlib.runs.recordings import Recording, recorded, reviews_folder
from osmlib.runs.studies import Source, collect
from osmlib.settings.everything import Settings, SourceSettings
from osmlib.settings.executing import ExecutionSettings
from osmlib.settings.preparing import StreamSettings
from osmlib.settings.runs import RunSettings
from osmlib.stats.claims import Evidence
from osmlib.stats.pairing import warm_up
from osmlib.stream.outline import Outline
from osmlib.stream.preparing import prepare

# A book's figures tell runs apart by these alone, so any other list would be averaged away unseen.
WIDENING = ("strategy", "availability", "variant", "size", "seed")


@dataclass(frozen=True)
class Subject:
    """A stream in a book, and how large a grid it gets."""

    source: Source
    scale: Scale
    about: str
    is_control: bool = False

    @property
    def outline(self) -> Outline:
        return self.source.outline

    @property
    def drifts(self) -> bool:
        return bool(self.outline.change_points) and not self.is_control


class Request:
    """Making one checks every parameter, and reads no reviews."""

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self.parameters = {name: value for name, value in parameters.items() if value is not None}
        for name in parameters:
            if name not in Settings.model_fields and name not in PLURALS:
                raise unknown("parameter", name, [*Settings.model_fields, *PLURALS])
        rest = dict(self.parameters)

        def take(group: Any) -> dict[str, Any]:
            return {name: rest.pop(name) for name in list(rest) if name in group.model_fields}

        self.sources = SourceSettings.checked(**take(SourceSettings))
        self.execution = ExecutionSettings.checked(**take(ExecutionSettings))
        self._options = self._preset_options() | take(StreamSettings)
        self._is_cut = bool(StreamSettings.checked(**self._options).changed())
        self.run_parameters = rest
        self.left_out: list[str] = []
        self.subjects: dict[str, Subject] = {}
        self._check()

    def _preset_options(self) -> dict[str, Any]:
        if (preset := self.sources.preset) is None:
            return {}
        if preset not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        if len(self.sources.data or ()) != 1:
            raise InputError(f"The preset {preset} needs data: the one folder that holds its files.")
        return PRESETS[preset].settings

    def _check(self) -> None:
        for name in self.sources.streams or ():
            if name not in RECIPES:
                raise InputError(f"{unknown('stream', name, RECIPES)} Give your own reviews as data.")
        for name, value in self.run_parameters.items():
            if len(values_of(name, value)) > 1 and PLURALS.get(name, name) not in WIDENING:
                raise InputError(f"A book or notebook takes one value of {name}. To compare several, call the study.")
        for experiment in PAPERS.values():
            experiment.runs("own", self.run_parameters)
        if self.sources.data:
            source_files(self._files)

    @cached_property
    def _files(self) -> Any:
        data = list(self.sources.data or ())
        if self.sources.preset:
            return PRESETS[self.sources.preset].files(data[0])
        return data[0] if len(data) == 1 else data

    @cached_property
    def own(self) -> Subject | None:
        """The user's reviews, prepared."""
        if not self.sources.data:
            return None
        stream = prepare(self._files, name=self.sources.preset, **self._options)
        if stream.outline.name in (self.sources.streams or ()):
            stream.outline.name += " (yours)"
        return self.subjects.setdefault(stream.outline.name, Subject(stream, "own", "Your reviews"))

    def streams_of(self, *experiments: str) -> dict[str, Subject]:
        return {subject.outline.name: subject for name in experiments for subject, _ in self.plan(name)}

    @property
    def has_beyond(self) -> bool:
        return self.sources.beyond or any(self.plan("learners_few"))

    def plan(self, name: str) -> Iterator[tuple[Subject, list[tuple[str, RunSettings]]]]:
        """Each stream that an experiment is run on, with its runs and their arms."""
        experiment, named = EXPERIMENTS[name], self.sources.streams
        runs_live = name in PAPERS or (self.sources.beyond and experiment.is_for_any_stream)
        defaults = () if self.sources.data else (*experiment.streams, *(SIMULATED if name in PAPERS else ()))
        subjects = [self.own] if self.own and runs_live else []
        for stream in named or defaults:
            if subject := self._subject(stream, stream in experiment.streams, runs_live):
                subjects.append(subject)
        for subject in subjects:
            runs = experiment.runs(subject.scale, self.run_parameters)
            if not subject.outline.change_points:
                runs = [(arm, run) for arm, run in runs if not experiment.needs_changes(arm)]
            source = subject.source
            if isinstance(source, Recording) and not named and not all(source.has(run) for _, run in runs):
                self._leave_out(subject.outline.name)
            elif runs:
                yield subject, runs

    def _subject(self, name: str, is_recorded: bool, runs_live: bool) -> Subject | None:
        recipe, folder = RECIPES[name], reviews_folder() if self.sources.streams else None
        if is_recorded and not self._is_cut:
            return self.subjects.setdefault(
                name, Subject(recorded(name), "recorded", recipe.about, name in CONTROLS.values())
            )
        if not (is_recorded or runs_live):
            return None
        if recipe.is_at_hand(folder) and (self.sources.streams or not is_recorded):
            if name not in self.subjects or isinstance(self.subjects[name].source, Recording):
                stream = recipe.make(name, folder, **self._options)
                scale: Scale = "simulated" if recipe.drift else "own"
                self.subjects[name] = Subject(stream, scale, recipe.about, name in CONTROLS.values())
            return self.subjects[name]
        if self._is_cut and self.sources.streams:
            raise InputError(
                f"{name} was not recorded with {', '.join(self._options)} set, and its reviews are not at hand. "
                "Set OSMLIB_STREAMS to the folder that holds them."
            )
        self._leave_out(name)
        return None

    def _leave_out(self, name: str) -> None:
        if name not in self.left_out:
            self.left_out.append(name)

    def results(self, name: str, table: str = "weeks") -> pd.DataFrame:
        """An experiment's table for all its streams, with the columns `stream` and `arm`.

        Weeks also get their `number`, and `settled`, which is false during the warm-up.
        """
        experiment, parts = EXPERIMENTS[name], []
        columns = list(
            dict.fromkeys([*experiment.study.columns, *(PLURALS.get(axis, axis) for axis in experiment.axes)])
        )
        for subject, runs in self.plan(name):
            arms, settings = zip(*runs, strict=True)
            outline = subject.outline
            part = collect(
                subject.source,
                settings,
                columns,
                table,
                self.execution,
                {"stream": [outline.name] * len(arms), "arm": arms},
            )
            if "week" in part:
                part["number"] = (part["week"] - np.datetime64(outline.first_monday)).dt.days // 7
                part["settled"] = part["number"] >= warm_up(len(outline.class_counts))
            parts.append(part)
        if not parts:
            return pd.DataFrame(columns=["stream", "arm", *columns, "week", "number", "settled"]).astype(
                {"settled": bool}
            )
        return pd.concat(parts, ignore_index=True)

    def evidence(self, scores: pd.DataFrame) -> dict[str, Evidence]:
        """What the claims are judged on, stream by stream."""
        if "replaced" in scores:
            # A swap during the warm-up still sets the variants apart after it.
            so_far = scores.groupby(["stream", "variant", "size", "seed"])["replaced"].cumsum()
            scores = scores.assign(replaced=so_far)
        settled = dict(iter(scores[scores["settled"]].groupby("stream", sort=False)))
        return {
            name: Evidence(part, self.subjects[name].drifts, settled.get(CONTROLS.get(name)))
            for name, part in settled.items()
        }
