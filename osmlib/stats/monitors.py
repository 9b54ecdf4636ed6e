"""How well a drift monitor's alarms match a stream's known change points."""

from collections.abc import Sequence

import pandas as pd

GRACE_WEEKS = 8


def detections(alarms: Sequence[int], changes: Sequence[int]) -> dict[str, float]:
    """The first alarm within eight weeks of a change finds it. An alarm outside those weeks is false.

    >>> detections(alarms=[5, 27, 28], changes=[26, 52])
    {'changes': 2, 'found': 1, 'delay': 1.0, 'false_alarms': 1}
    """
    following = [[alarm - change for alarm in alarms if 0 <= alarm - change < GRACE_WEEKS] for change in changes]
    delays = [min(lags) for lags in following if lags]
    false = sum(all(not 0 <= alarm - change < GRACE_WEEKS for change in changes) for alarm in alarms)
    delay = float(pd.Series(delays, dtype=float).mean())
    return {"changes": len(changes), "found": len(delays), "delay": delay, "false_alarms": false}
