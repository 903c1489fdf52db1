"""Trial tables and signal detection, for any task and any observer."""

from natstat_core.psychophysics.disagreement import excess_disagreement, z_score
from natstat_core.psychophysics.signal_detection import (
    accuracy,
    criterion,
    d_prime,
    false_alarm_rate,
    hit_rate,
)
from natstat_core.psychophysics.trial_tables import is_simulated, tally

__all__ = [
    "accuracy",
    "criterion",
    "d_prime",
    "excess_disagreement",
    "false_alarm_rate",
    "hit_rate",
    "is_simulated",
    "tally",
    "z_score",
]
