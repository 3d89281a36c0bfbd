"""How to read a table. Nothing heavy is imported here, so that ``--help`` stays quick."""

from dataclasses import dataclass

from kappaplus.recipes.options import STREAM_COMMANDS, Names, Options, option


@dataclass(frozen=True)
class ReadOptions(Options):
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
    time: str | None = option(None, "COL", "The column that says when each row was predicted.")
    label_time: str | None = option(None, "COL", "The column that says when each label arrived.")
    limit: int | None = option(
        None, "N", "Read only this many rows.", (*STREAM_COMMANDS, "grid"), at_least=1
    )
    positive: str | None = option(
        None, "LABEL", "The event class of two; by default 1, true or yes.",
        ("audit", "evaluate", "score", "grid"),
    )  # fmt: skip

    # These make the table a log, whose features are not read.
    predictions: Names = ()  # columns of classes, or of the event's probability
    probabilities: Names = ()  # prefixes, each of one model's columns of probabilities

    identifiers: bool = False  # whether to fill Block.identifiers when no entity is named
    seed: int = 1  # for a generator whose spec gives none
