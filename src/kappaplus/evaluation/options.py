"""The options that steer a run. Nothing heavy is imported, for the sake of ``--help``."""

import os
from dataclasses import dataclass

from kappaplus.common.errors import InputError
from kappaplus.recipes.options import Options, option

DEFAULT_WINDOW = 1000

_SCORING = ("audit", "evaluate", "score")
_LEARNING = ("audit", "evaluate", "alarms", "reproduce")


@dataclass(frozen=True)
class RunOptions(Options):
    window: int | None = option(
        None, "N", "The rows behind each point of a curve; by default, 1,000.", _SCORING,
        at_least=1, at_most=1_000_000,
    )  # fmt: skip
    fading: float | None = option(
        None, "F", "Instead of a window, fade curves by this factor a row, such as 0.999.",
        _SCORING, at_least=0.5, below=1,
    )  # fmt: skip
    seed: int = option(
        1, "N", "The seed of whatever is random and has none of its own.", _LEARNING, at_least=0
    )
    jobs: int | None = option(
        None, "N", "Cores to use; by default, all. It changes no result.", (*_LEARNING, "grid"),
        at_least=1,
    )  # fmt: skip

    def check(self) -> None:
        if self.window and self.fading:
            raise InputError("Give either --window or --fading: curves use one or the other.")

    @property
    def cores(self) -> int:
        """The jobs asked for, or by default every core that this process may use."""
        if self.jobs:
            return self.jobs
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    @property
    def window_rows(self) -> int:
        return self.window or DEFAULT_WINDOW
