"""When labels arrive and which rows count, as options. Nothing heavy is imported here."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from kappaplus.common.errors import InputError
from kappaplus.recipes.options import Options, option
from kappaplus.recipes.spans import Span, check_spans

if TYPE_CHECKING:
    from kappaplus.streams.stream import Stream

_SCORING = ("audit", "evaluate", "score")
_SETTINGS = ("delay_spread", "label_share", "warm_up", "last", "assume", "after")


@dataclass(frozen=True)
class ScheduleOptions(Options):
    delay: Span = option(0, "SPAN", "Reveal each label this late: rows, or a time such as 2d.")
    delay_spread: Literal["uniform", "exponential"] | None = option(
        None, "KIND", "Random delays, with --delay as their mean: uniform or exponential.",
        ("evaluate",),
    )  # fmt: skip
    label_share: float | None = option(
        None, "F", "Score every row, but reveal only this share of the labels, at random.",
        ("evaluate",), above=0, at_most=1,
    )  # fmt: skip
    warm_up: Span | None = option(
        None, "SPAN", "Learn from every row, but score only after this many rows or this time.",
        (*_SCORING, "alarms"),
    )  # fmt: skip
    last: Span | None = option(
        None, "SPAN", "Learn from every row, but score only the last rows, or days as in 7d.",
        _SCORING,
    )  # fmt: skip

    # Declared with the options of the run and of reading.
    seed: int = 1
    assume: Any = None
    after: Span | None = None

    # Where --last starts counting back from: the rows in all, or the last time and its remainder.
    end: int | tuple[float, int] | None = None

    def __post_init__(self) -> None:
        check_spans(self, "delay", "warm_up", "last", "after")
        super().__post_init__()

    def check(self) -> None:
        if self.after is not None:
            object.__setattr__(self, "after", Span.coerce(self.after))
        if self.last == 0:
            raise InputError("--last 0 would leave no row to score.")
        if self.delay_spread and not self.delay:
            raise InputError("--delay-spread needs --delay, which gives the mean.")
        if self.delay and self.after and (self.delay.rows is None) != (self.after.rows is None):
            raise InputError("Give --delay and --after both in rows, or both as durations.")

    def fitted(self, stream: "Stream") -> Self:
        """These options, with what a schedule must know in advance about the stream."""
        from kappaplus.streams.memory import last_time, row_count

        if self.last is None or self.end is not None:
            return self
        if self.last.rows is None:
            stream.schema.clock.check_duration("--last", self.last, "time" in stream.schema.roles)
        if not stream.repeatable:
            raise InputError(
                f"--last must find the end first, and {stream.name} is read only once."
            )
        return replace(self, end=last_time(stream) if self.last.rows is None else row_count(stream))

    def settings(self) -> dict[str, Any]:
        """As JSON: the delay, and each other option that is set."""
        given = {name: value for name in _SETTINGS if (value := getattr(self, name)) is not None}
        if self.assume is not None:
            given["assume"] = str(self.assume)
        if self.end is not None:  # once a log has grown, other rows are its last
            given["last_row"] = self.end if isinstance(self.end, int) else list(self.end)
        return {"delay": self.delay, **given}

    def in_words(self) -> str:
        """For the end of a sentence: ", with labels 48 rows late", or nothing."""
        labels = "labels" if self.label_share is None else f"{100 * self.label_share:g}% of labels"
        if self.delay:
            average = " on average" if self.delay_spread else ""
            return f", with {labels} {self.delay.in_words()} late{average}"
        return "" if self.label_share is None else f", with {labels} revealed"
