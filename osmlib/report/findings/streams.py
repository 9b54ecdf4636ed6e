"""What the book says of its streams and settings."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from osmlib.report.request import WIDENING, Request, Subject
from osmlib.report.text import CannotAnswer, bullets, escape, listing
from osmlib.runs.grid import distinct, identity, names_in_tables
from osmlib.runs.recordings import Recording
from osmlib.runs.study import study_of
from osmlib.stream.ngrams import tokens
from osmlib.stream.outline import CLASSES

Subjects = Mapping[str, Subject]
ALWAYS_SHOWN = {
    "availability": ("learner", "window", "features", "strategy", "budget", "confidence", "availability"),
    "acquisition": ("window", "sgd_alpha", "variant", "size", "trigger", "replace_share"),
}


def overview(subjects: Subjects) -> pd.DataFrame:
    rows = []
    for name, subject in subjects.items():
        outline, counts = subject.outline, subject.outline.weekly_counts()
        rows.append(
            {
                "Stream": name,
                "What it is": subject.about,
                "Weeks": len(counts),
                "Reviews": outline.reviews,
                "Median a week": round(counts.sum(axis=1).median()),
                "Negative / neutral / positive": " / ".join(
                    f"{counts[label].sum() / outline.reviews:.0%}" for label in CLASSES
                ),
            }
        )
    return pd.DataFrame(rows)


def accounts(subjects: Subjects) -> pd.DataFrame:
    tables = {name: subject.outline.account.table() for name, subject in subjects.items()}
    table = pd.concat(tables, names=["stream"]).reset_index("stream")
    return table.set_axis(["Stream", "Outcome", "Rows", "First lines"], axis=1)


def recognised(subjects: Subjects) -> str:
    own = [subject for subject in subjects.values() if subject.scale == "own"]
    return bullets(escape(line) for subject in own for line in subject.outline.account.recognised)


def origins(subjects: Subjects) -> pd.DataFrame:
    rows = []
    for name, subject in subjects.items():
        source, outline = subject.source, subject.outline
        versions = source.manifest["computed_with"] if isinstance(source, Recording) else []
        commits = ", ".join(dict.fromkeys(version["commit"][:8] for version in versions))
        origin = f"recorded at commit {commits}" if versions else "computed for this book"
        rows.append((name, str(outline.first_monday), str(outline.mondays[-1]), outline.fingerprint[:12], origin))
    return pd.DataFrame(rows, columns=["Stream", "First week", "Last week", "Fingerprint", "Results"])


def scope(subjects: Subjects) -> str:
    """Which streams a book rests on."""
    simulated = [name for name, subject in subjects.items() if subject.about.startswith("Simulated")]
    own = [name for name, subject in subjects.items() if subject.about == "Your reviews"]
    real = [name for name in subjects if name not in simulated + own]
    kinds = {
        "your reviews": own,
        "real reviews that are similar to the papers' corpora, but not the same": real,
        "simulated reviews": simulated,
    }
    return (
        "This book rests on "
        + "; and on ".join(f"{kind} ({listing(names)})" for kind, names in kinds.items() if names)
        + "."
    )


def prepared_text(*texts: str) -> pd.DataFrame:
    return pd.DataFrame({"Text": texts, "Tokens": [" · ".join(tokens(text)) for text in texts]})


def set_up(request: Request, *experiments: str) -> pd.DataFrame:
    """The settings of some experiments' runs. Those that are not the paper's are marked."""
    by_stream: dict[str, list] = {}
    for subject, arms in (planned for name in experiments for planned in request.plan(name)):
        by_stream.setdefault(subject.outline.name, []).extend(run for _, run in arms)
    runs = [run for of_stream in by_stream.values() for run in of_stream]
    if not runs:
        raise CannotAnswer("This study was not run on any of this book's streams.")
    rows = []
    for name, field in type(runs[0]).model_fields.items():
        values = list(dict.fromkeys(names_in_tables([getattr(run, name) for run in runs])))
        is_changed = name not in WIDENING and values != [field.default]
        if is_changed or name in ALWAYS_SHOWN[study_of(runs[0]).name]:
            shown = ", ".join(map(str, values if isinstance(values[0], str) else sorted(values)))
            rows.append((name, shown + f" (the paper: {field.default})" * is_changed, field.description))
    return pd.DataFrame(
        [*rows, ("seeds", _seeds(by_stream), "How often a run is repeated.")], columns=["Setting", "Value", "Meaning"]
    )


def _seeds(by_stream: Mapping[str, list]) -> str:
    streams: dict[str, list[str]] = {}
    for stream, runs in by_stream.items():
        repeats = Counter(identity(run.model_copy(update={"seed": 0})) for run in distinct(runs))
        streams.setdefault(" or ".join(map(str, sorted(set(repeats.values())))), []).append(stream)
    return "; ".join(f"{counts} on {', '.join(names)}" for counts, names in streams.items())
