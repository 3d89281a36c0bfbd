"""Finds a column that splits the stream into entities, each with its own runs of labels."""

import re
from collections.abc import Hashable

import numpy as np

from kappaplus.analysis.diagnosis.counting import clearly_fewer, covering
from kappaplus.analysis.diagnosis.result import Finding
from kappaplus.common.arrays import IntMatrix, Ints
from kappaplus.common.limits import MAX_CLASSES
from kappaplus.compiled import kernel
from kappaplus.streams.stream import NO_LABEL, Block, Schema

# A value's latest labels are packed into one integer, each plus 1, so that 0 is "none yet".
BITS = MAX_CLASSES.bit_length()
DEPTH = 63 // BITS
LATEST = (1 << BITS) - 1
KEPT = (1 << BITS * (DEPTH - 1)) - 1

# Rows whose value was seen before, and the errors on them of three guesses at the label.
ROWS, OWN_LATEST, OWN_OLDEST, STREAM_LATEST = range(4)

_NAMES_AN_ENTITY = re.compile(
    r"(?i:(^|[\W_])(id|key|uid|uuid)$|customer|client|user|account|patient|device|station)"
    r"|[a-z](Id|ID)$"
)


class EntitySearch:
    """Runs No-Change within the values of each candidate column, beside the stream's own."""

    def __init__(self) -> None:
        self._histories: list[Ints] = []
        self._tallies: list[Ints] = []
        self._latest = NO_LABEL

    def update(self, labels: Ints, identifiers: IntMatrix) -> None:
        while len(self._histories) < identifiers.shape[1]:
            self._histories.append(np.zeros(0, np.int64))
            self._tallies.append(np.zeros(4, np.int64))
        latest = self._latest
        for column, tally in enumerate(self._tallies):
            values = np.array(identifiers[:, column])
            histories = covering(self._histories[column], int(values.max()) + 1)
            self._histories[column] = histories
            self._latest = _count_errors(labels, values, latest, histories, tally)

    def finding(self, schema: Schema, majority: float, sample: Block) -> Finding | None:
        """``sample`` is labelled rows, most of which follow each other in the stream."""
        candidates = [
            (tally, int(np.count_nonzero(histories)), name)
            for tally, histories, name in zip(
                self._tallies, self._histories, schema.identifiers, strict=False
            )
        ]
        likely = [c for c in candidates if _looks_like_entity(*c, schema, majority)]
        likely = [c for c in likely if not _is_measurement(c[2], schema, sample)]
        if not likely:
            return None
        tally, values, name = max(likely, key=lambda c: c[0][STREAM_LATEST] - c[0][OWN_LATEST])
        own, overall = (1 - tally[[OWN_LATEST, STREAM_LATEST]] / tally[ROWS]).tolist()
        message = (
            f"Within each of the {values:,} values of {name}, repeating the previous label is "
            f"right {own:.1%} of the time, against {overall:.1%} across the stream. If {name} "
            f"tells customers, devices or places apart, the fair baseline is the stronger one: "
            f"run again with --entity {name}."
        )
        details = {"column": str(name), "values": values, "accuracy": own, "no_change": overall}
        return Finding("entity_column", "serious", f"{name} looks like an entity", message, details)


def _looks_like_entity(
    tally: Ints, values: int, name: Hashable, schema: Schema, majority: float
) -> bool:
    """A merely predictive input also repeats its labels, but an old one serves it as well as the
    latest. So do entities whose label never changes, which only their name or number gives away.
    """
    rows, own, oldest, overall = tally.tolist()
    if not clearly_fewer(own, overall, 0.8):
        return False
    if clearly_fewer(own, oldest, 0.85):
        return True
    quantity = any(feature.name == name and not feature.nominal for feature in schema.features)
    identifies = bool(_NAMES_AN_ENTITY.search(str(name))) or (values >= 1_000 and not quantity)
    return identifies and values >= 10 and clearly_fewer(own, rows * (1 - majority), 0.8)


def _is_measurement(name: Hashable, schema: Schema, sample: Block) -> bool:
    """A price also keeps its label for a while, if the label depends on it and on a level that
    moves. But then the label follows the column up and down, or has runs across its values."""
    if _NAMES_AN_ENTITY.search(str(name)) or sample.identifiers is None:
        return False
    codes, labels = sample.identifiers[:, schema.identifiers.index(name)], sample.labels
    moves = np.flatnonzero(np.diff(codes) != 0)
    before, after = labels[moves], labels[moves + 1]
    features = schema.features[: sample.x.shape[1]]
    column = next((i for i, feature in enumerate(features) if feature.name == name), None)
    if column is None:  # a log's columns are not read as numbers
        shares = np.bincount(labels) / len(labels)
        return clearly_fewer(
            (before != after).sum(), len(moves) * (1 - float(shares @ shares)), 0.8
        )
    if features[column].nominal:
        return False
    commonest = np.bincount(labels).argmax()
    rose = sample.x[moves + 1, column] > sample.x[moves, column]
    into, out_of = (rose[(before != after) & (side == commonest)] for side in (after, before))
    return min(len(into), len(out_of)) > 0 and bool(abs(into.mean() - out_of.mean()) > 0.5)


@kernel
def _count_errors(labels: Ints, values: Ints, latest: int, histories: Ints, tally: Ints) -> int:
    """Returns the stream's latest label."""
    for row in range(len(labels)):
        label, value = labels[row], values[row]
        if label == NO_LABEL:
            continue
        if value >= 0:
            history = oldest = histories[value]
            if history:
                while oldest > LATEST:
                    oldest >>= BITS
                tally[ROWS] += 1
                tally[OWN_LATEST] += history & LATEST != label + 1
                tally[OWN_OLDEST] += oldest != label + 1
                tally[STREAM_LATEST] += latest != label
            histories[value] = (history & KEPT) << BITS | label + 1
        latest = label
    return latest
