"""How to read a table. Nothing heavy is imported here, so that ``--help`` stays quick."""

from dataclasses import dataclass
from typing import Any

from kappaplus.common.errors import InputError
from kappaplus.recipes.options import STREAM_COMMANDS, Names, option
from kappaplus.recipes.spans import Span, check_spans
from kappaplus.streams.format_options import FormatOptions

_SCORE = ("score",)


@dataclass(frozen=True)
class ReadOptions(FormatOptions):
    """Columns go by name."""

    target: str | None = option(None, "COL", "The label column; by default, the last.")
    drop: Names = option((), "COL", "Columns to leave out.")
    nominal: Names = option((), "COL", "Columns whose numbers are categories.")
    keep: Names = option(
        (), "COL", "Columns to take as they are: never set aside, each spelling its own value."
    )
    entity: str | None = option(
        None, "COL", "The column that says whose row it is. Each has its own previous label."
    )
    time: str | None = option(
        None, "COL", "The column that says when each row was predicted; by default, a plain date."
    )
    label_time: str | None = option(None, "COL", "The column that says when each label arrived.")
    weight: str | None = option(
        None, "COL", "The column of each row's weight in learning.", ("audit", "evaluate")
    )
    limit: int | None = option(
        None, "N", "Read only this many rows.", (*STREAM_COMMANDS, "grid"), at_least=1
    )
    positive: str | None = option(
        None, "LABEL", "The event class of two; by default 1, true or yes.",
        ("audit", "evaluate", "score", "grid"),
    )  # fmt: skip
    labels: Any = option(
        None, "FILE", "A second table that holds the labels, and perhaps their times.", _SCORE
    )
    key: str | None = option(None, "COL", "The column by which --labels match rows.", _SCORE)
    assume: str | None = option(
        None, "LABEL", "The label of a row that has none by --after.", _SCORE
    )
    after: Span | None = option(
        None, "SPAN", "How long to wait for a label before --assume. Younger rows are pending.",
        _SCORE,
    )  # fmt: skip

    # These make the table a log, whose features are not read.
    predictions: Names = ()  # columns of classes, or of the event's probability
    probabilities: Names = ()  # prefixes, each of one model's columns of probabilities

    identifiers: bool = False  # whether to fill Block.identifiers when no entity is named
    seed: int = 1  # for a generator whose spec gives none

    # Declared with the schedule's options. They tell what will be asked of the stream.
    delay: Any = None
    warm_up: Any = None
    last: Any = None

    def __post_init__(self) -> None:
        check_spans(self, "delay", "warm_up", "last", "after")
        super().__post_init__()

    def check(self) -> None:
        if (self.labels is None) != (self.key is None):
            raise InputError("--labels and --key go together: a table, and the column to match by.")
        if (self.assume is None) != (self.after is None):
            raise InputError("--assume and --after go together: a label, and how long to wait.")
        if self.after == 0:
            raise InputError("--after must be more than 0.")

    @property
    def is_log(self) -> bool:
        return bool(self.predictions or self.probabilities)

    def has_duration(self) -> bool:
        spans = self.delay, self.warm_up, self.last, self.after
        return any(span is not None and Span.coerce(span).rows is None for span in spans)

    def needs_end(self) -> bool:
        """Whether a row's part depends on how far it is from the last, so a pipe must end first."""
        return self.last is not None or self.after is not None
