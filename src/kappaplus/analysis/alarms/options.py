"""The options of the alarm test. Nothing heavy is imported, for the sake of ``--help``."""

from dataclasses import dataclass

from kappaplus.recipes.options import Options, option

_ALARMS = ("alarms",)


@dataclass(frozen=True)
class AlarmOptions(Options):
    trials: int = option(
        199, "N", "Runs with alarms at random times; half as many have the drift shuffled away. "
        "The least p-value is 1 / (runs + 1).", _ALARMS, at_least=1, at_most=100_000,
    )  # fmt: skip
    tolerance: int | None = option(
        None, "N", "The rows after a known drift within which an alarm detects it; by default, "
        "a quarter of a typical concept.", _ALARMS, at_least=1,
    )  # fmt: skip
