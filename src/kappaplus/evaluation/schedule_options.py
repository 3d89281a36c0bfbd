"""When labels arrive, as options. Nothing heavy is imported, for the sake of ``--help``."""

from dataclasses import dataclass

from kappaplus.recipes.options import Options, option


@dataclass(frozen=True)
class ScheduleOptions(Options):
    delay: int = option(0, "N", "Reveal each label this many rows late.", at_least=0)
