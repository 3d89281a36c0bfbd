"""Everything besides the data and the learners that a run's result depends on."""

from dataclasses import asdict, dataclass, field
from typing import Any

from kappaplus.evaluation.metrics import Goal
from kappaplus.evaluation.options import DEFAULT_WINDOW
from kappaplus.evaluation.schedule_options import ScheduleOptions


@dataclass(frozen=True)
class Settings:
    schedule: ScheduleOptions = field(default_factory=ScheduleOptions)
    seed: int = 1
    window: int = DEFAULT_WINDOW
    fading: float | None = None
    logged: tuple[str, ...] = ()  # names for the columns of Block.predictions
    breakdown: bool = False
    goal: Goal = field(default_factory=Goal)
    probabilities: bool = False  # whether learners give them even if the goal does not ask
    information: bool = False  # whether results that give only classes are blended too

    def as_json(self) -> dict[str, Any]:
        """For a checkpoint. What its first format did not hold is here only if it is set."""
        always = {name: getattr(self, name) for name in ("seed", "window", "fading", "breakdown")}
        newer = asdict(self.goal) | {"probabilities": self.probabilities or None}
        chosen = {name: str(value) for name, value in newer.items() if value is not None}
        return self.schedule.settings() | always | {"logged": [*self.logged]} | chosen
