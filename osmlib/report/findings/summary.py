"""The answers on the first page."""

import pandas as pd

from osmlib.report.findings.claims import in_words


def answers(verdicts: pd.DataFrame) -> str:
    questions = {
        "Is asking at random good enough when the labeller is often away?": ("The 2018 paper says yes. That", "1"),
        "Does the labeller's availability matter?": ("The paper says yes. That", "4"),
        "Does it help to replace features when the topic drifts?": (
            "The 2019 paper says yes, even without an expert. That",
            "12",
        ),
        "Is an expert who sees next week's words the best help?": (
            "The paper says yes. On reviews that the expert has not seen, that",
            "8h",
        ),
    }
    return "\n\n".join(
        f"**{question}** {lead} {in_words(verdicts, claim)}." for question, (lead, claim) in questions.items()
    )
