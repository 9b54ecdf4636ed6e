"""Controls for JupyterLab that run either study and keep earlier curves for comparison."""

import html
import io
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import matplotlib as mpl
import pandas as pd

from osmlib.acquisition.recommenders import VARIANTS
from osmlib.acquisition.triggers import TRIGGERS
from osmlib.availability.strategies import STRATEGIES
from osmlib.errors import InputError
from osmlib.learning.learners import LEARNERS
from osmlib.report.style import CYCLE, PRIOR, STYLE, date_axis, grid
from osmlib.runs.catalogue import RECIPES
from osmlib.runs.experiments.beyond import FREE_QUERIES, KEEP_EVERY_LABEL, LABELLERS, RARELY
from osmlib.runs.grid import PLURALS
from osmlib.runs.recordings import recorded, reviews_folder
from osmlib.runs.studies import Source, run_study
from osmlib.runs.study import ACQUISITION, AVAILABILITY, PAPER_AVAILABILITIES, PAPER_SIZES
from osmlib.stats.pairing import warm_up
from osmlib.stream.preparing import prepare

OWN_FILE = "your file"
ORACLES = LABELLERS | FREE_QUERIES
NOTEBOOKS = {AVAILABILITY.name: "02_oracle_availability.ipynb", ACQUISITION.name: "03_feature_acquisition.ipynb"}
STUDIES = {AVAILABILITY.name: AVAILABILITY, ACQUISITION.name: ACQUISITION}
PLURAL_OF = {singular: plural for plural, singular in PLURALS.items() if singular not in ("learner", "trigger")}


@dataclass(frozen=True)
class Curve:
    label: str
    scores: pd.DataFrame
    command: str


class Explorer(widgets.VBox):
    """Show it as a cell's last line. `curves` holds what is drawn, oldest first."""

    def __init__(self, data: str | None = None) -> None:
        self.curves: list[Curve] = []
        self._sources: dict[str, Source] = {}
        self._drawn_on: Source | None = None
        self.controls = _controls()
        if data:
            self.controls["stream"].value, self.controls["file"].value = OWN_FILE, str(data)
        self.picture, self.message, self._progress = (
            widgets.Image(layout={"max_width": "900px"}),
            widgets.HTML(),
            widgets.Output(),
        )
        forget = widgets.Button(description="Forget earlier curves", layout={"width": "auto"})
        forget.on_click(self._forget)
        for control in self.controls.values():
            control.observe(self.update, "value")
        panel = widgets.Box([*self.controls.values(), forget], layout={"flex_flow": "row wrap"})
        super().__init__([panel, self._progress, self.picture, self.message])
        self.update()

    def update(self, change: Any = None) -> None:
        chosen = {name: control.value for name, control in self.controls.items()}
        own = (
            ("learner", "strategy", "oracle", "availability", "budget")
            if chosen["study"] == AVAILABILITY.name
            else ("variant", "size", "trigger")
        )
        shown = {"study", "stream", "window", *own, *(["file"] if chosen["stream"] == OWN_FILE else [])}
        for name, control in self.controls.items():
            control.layout.display = None if name in shown else "none"
        self.message.value = "Computing…"
        # The output widget shows the progress bars, and would swallow an error that got past it.
        with self._progress:
            try:
                self._add(chosen, {name: chosen[name] for name in (*own, "window")})
            except (InputError, OSError) as error:
                self.message.value = f'<p role="alert">{html.escape(str(error))}</p>'
            self._progress.clear_output()

    def _add(self, chosen: dict[str, Any], settings: dict[str, Any]) -> None:
        source, origin = self._source(chosen["stream"], chosen["file"].strip())
        label = ", ".join(
            f"{name} {value}" for name, value in settings.items() if (name, value) != ("oracle", next(iter(ORACLES)))
        )
        settings |= ORACLES.get(settings.pop("oracle", None), {})
        if settings.get("learner") in KEEP_EVERY_LABEL:
            settings |= RARELY
        scores = run_study(STUDIES[chosen["study"]], source, settings | {"seed": 0})
        if source is not self._drawn_on:
            self.curves, self._drawn_on = [], source
            self._prior = run_study(
                AVAILABILITY, source, {"learner": "prior", "strategy": "random", "availability": 1.0}
            )
        parameters = origin | {PLURAL_OF.get(name, name): value for name, value in settings.items()} | {"seeds": 1}
        flags = [word for name, value in parameters.items() for word in ("-p", name, str(value))]
        command = shlex.join(["papermill", NOTEBOOKS[chosen["study"]], "out.ipynb", *flags])
        self.curves = [*(curve for curve in self.curves if curve.label != label), Curve(label, scores, command)][
            -len(CYCLE) :
        ]
        self._draw()

    def _source(self, name: str, file: str) -> tuple[Source, dict[str, str]]:
        """The stream, and the parameter that names it to a notebook."""
        if name == OWN_FILE:
            if not file:
                raise InputError("Type the path of your file or folder, and press Enter.")
            path = str(Path(file).expanduser().absolute())
            stream, known = prepare(path), self._sources.get(path)  # prepared each time, for the file may have changed
            self._sources[path] = known if known and known.fingerprint == stream.fingerprint else stream
            return self._sources[path], {"data": path}
        if name not in self._sources:
            recipe, folder = RECIPES[name], reviews_folder()
            self._sources[name] = recipe.make(name, folder) if recipe.is_at_hand(folder) else recorded(name)
        return self._sources[name], {"streams": name}

    def _forget(self, button: Any) -> None:
        if self.curves:
            self.curves = self.curves[-1:]
            self._draw()

    def _draw(self) -> None:
        assert self._drawn_on
        outline = self._drawn_on.outline
        settled = pd.Timestamp(outline.mondays[warm_up(len(outline.mondays))])
        with mpl.rc_context(STYLE):  # type: ignore[arg-type]
            figure, ((axes,),) = grid(1, 1, 3 + 0.2 * len(self.curves))
            axes.plot("week", "log_loss", data=self._prior, **PRIOR)
            for curve, shade in zip(self.curves, CYCLE, strict=False):
                scores = curve.scores
                label = f"{curve.label}: {scores.loc[scores['week'] >= settled, 'log_loss'].mean():.3f}"
                axes.plot(
                    "week",
                    "log_loss",
                    data=scores,
                    color=shade,
                    label=label,
                    linewidth=2 if curve is self.curves[-1] else 1,
                )
                if "alarm" in scores:
                    axes.plot(
                        "week", "log_loss", "v", data=scores[scores["alarm"]], color=shade, markersize=8, label=""
                    )
            axes.set(title=outline.name, xlabel="Week (a triangle marks an alarm)", ylabel="Log loss; lower is better")
            figure.legend(loc="outside lower left", title="Settings: mean log loss", alignment="left")
            date_axis(axes, outline.change_points)
            picture = io.BytesIO()
            figure.savefig(picture, format="png", dpi=110)
        self.picture.value = picture.getvalue()
        commands = html.escape("\n".join(curve.command for curve in self.curves))
        self.message.value = f'<p>To reproduce each curve:</p><pre style="line-height:1.4">{commands}</pre>'


def _controls() -> dict[str, Any]:
    def slider(options: Any, value: Any) -> Any:
        return widgets.SelectionSlider(options=options, value=value, continuous_update=False)

    streams = [name for name in RECIPES if name.startswith("simulated")] + [
        name for name in RECIPES if not name.startswith("simulated")
    ]
    controls = {
        "study": widgets.Dropdown(
            options={"2018: oracle availability": AVAILABILITY.name, "2019: feature acquisition": ACQUISITION.name}
        ),
        "stream": widgets.Dropdown(options=[*streams, OWN_FILE]),
        "file": widgets.Text(placeholder="path, then Enter", continuous_update=False),
        "learner": widgets.Dropdown(options=list(LEARNERS)),
        "strategy": widgets.Dropdown(options=list(STRATEGIES)),
        "oracle": widgets.Dropdown(options=list(ORACLES)),
        "availability": slider((0.0, *PAPER_AVAILABILITIES), 0.3),
        "budget": slider((0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5), 0.1),
        "variant": widgets.Dropdown(options=list(VARIANTS), value="baseline"),
        "size": slider(PAPER_SIZES, 1000),
        "trigger": widgets.Dropdown(options=list(TRIGGERS)),
        "window": slider((1, 2, 3, 5, 8, 13, 20), 5),
    }
    for name, control in controls.items():
        control.description = name
    return controls
