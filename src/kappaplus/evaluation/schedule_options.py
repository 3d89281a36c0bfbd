"""When labels arrive, as options. Nothing heavy is imported, for the sake of ``--help``."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from kappaplus.recipes.options import Options, option
from kappaplus.recipes.spans import Span

if TYPE_CHECKING:
    from kappaplus.streams.stream import Stream


@dataclass(frozen=True)
class ScheduleOptions(Options):
    delay: Span = option(0, "SPAN", "Reveal each label this late: rows, or a time such as 2d.")

    seed: int = 1  # of the run

    def fitted(self, stream: "Stream") -> Self:
        """These options, with what a schedule must know in advance about the stream."""
        return self

    def settings(self) -> dict[str, Any]:
        """As JSON: the delay, and each other option that is set."""
        return {"delay": self.delay}

    def in_words(self) -> str:
        """For the end of a sentence: ", with labels 48 rows late", or nothing."""
        return f", with labels {self.delay.in_words()} late" if self.delay else ""
