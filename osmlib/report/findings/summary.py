"""The answers on the first page."""

import pandas as pd

from osmlib.report.findings.claims import in_words
from osmlib.runs.catalogue import CONTROLS


def answers(verdicts: pd.DataFrame, contrasts: pd.DataFrame) -> str:
    without_controls = verdicts[~verdicts["stream"].isin(CONTROLS.values())]
    lead = contrasts.loc[contrasts["claim"] == "1", "effect"].max()
    at_most = f" At best, a choosier strategy lowers the mean log loss by {lead:.3f}." if lead > 0 else ""
    return "\n\n".join(
        [
            "**Is asking at random good enough when the labeller is often away?** The 2018 paper says yes. "
            f"That {in_words(verdicts, '1')}.{at_most}",
            f"**Does it matter how often the labeller answers?** The paper says yes. That {in_words(verdicts, '4')}.",
            "**Does it help to replace a model's words when a monitor detects drift?** The 2019 paper says yes. "
            f"That {in_words(without_controls, '12')}.",
            "**Is an expert who knows next week's words the best help?** The paper says yes. "
            f"On reviews that the expert has not seen, that {in_words(without_controls, '8h')}.",
        ]
    )
