"""Opens a TemporalEnsemble that version 0.1.0 saved.

Its networks, neighbours, rule and referee carry over as they were. BlindEnsemble learns the labels
that the old label expert still kept, and trees are grown on the rows that the networks kept, in
place of the forest.
"""

from typing import Any

import numpy as np

from kappaplus.learners.batch import ARRIVAL, Batch
from kappaplus.learners.blind.ensemble import BlindEnsemble
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.temporal.expert import WIDE
from kappaplus.learners.temporal.inputs import BINS, HASHED
from kappaplus.learners.temporal.memory import (
    FIRST_COLUMN,
    LAGS,
    MISS,
    NUMBER,
    PAST,
    UNKNOWN_MISS,
    VIEWS,
    places_of,
)
from kappaplus.learners.temporal.stack import dismiss
from kappaplus.storage.migration import Saved
from kappaplus.streams.stream import Schema

# The new opinion that takes the place of each old one. Six of the label expert's become one.
_HEIRS = [1, 2, 3, 0, 4, 0, 0, 0, 0, 0, 5, *range(6, 16)]
_FOREST = range(20, 21)


def upgrade_first_version(saved: Saved, sizes: Layout) -> None:
    _upgrade_labels(saved, sizes)
    _upgrade_memory(saved, sizes)
    for expert, views in ("experts.2", 1), ("experts.3", VIEWS):
        saved.take(f"{expert}.encoder")
        saved.start_new(f"{expert}.inputs", f"{expert}.reach")
        _narrow_inputs(saved, f"{expert}.network.layers.0", views, sizes)
    for expert in "experts.4", "experts.5":
        saved.start_new(f"{expert}.scales.memory", f"{expert}.scales.outlier")
    saved.start_new("experts.6", "sleep", "bounds", "opinions", "waiting_awake", "room", "planned")
    _upgrade_stack(saved)


def _upgrade_labels(saved: Saved, sizes: Layout) -> None:
    ring, known = saved["experts.0.seasonal.ring"], saved["experts.0.seasonal.known"]
    ages = np.arange(ring.shape[1])[::-1]
    entities, ages = (
        each.T.ravel() for each in np.broadcast_arrays(np.flatnonzero(known)[:, None], ages)
    )
    positions = known[entities] - 1 - ages
    labels = ring[entities, -positions % ring.shape[1]].astype(np.int64) - 1
    kept = (positions >= 0) & (labels >= 0)
    entities, rows = entities[kept], np.arange(np.count_nonzero(kept))
    events = np.c_[np.full(len(rows), ARRIVAL), labels[kept]].ravel()
    schema, x = Schema([], classes=sizes.schema.classes), np.zeros((len(rows), 0))
    blind = BlindEnsemble()
    blind.run(
        Batch(schema, len(rows), x, np.ones(len(rows)), entities, 0 * rows, rows.repeat(2), events)
    )
    saved.start_new("experts.0")
    prefix = "0.model."
    for name, array in blind.state().items():
        if name.startswith(prefix) and name != f"{prefix}waiting":
            saved[f"experts.0.blind.{name.removeprefix(prefix)}"] = array


def _upgrade_memory(saved: Saved, sizes: Layout) -> None:
    """The network that saw the past kept all that the shared memory now does."""
    old: dict[str, Any] = {name.removeprefix("experts.3."): each for name, each in saved.items()}
    saved.start_new("memory")
    for view in range(VIEWS):
        for name in "seen", "mean", "variance", "scale":
            saved[f"memory.scales.{view}.{name}"] = old[f"encoder.scales.{view}.{name}"]
    saved["memory.zeros"] = old["encoder.scales.0.zeros"]
    saved["memory.means"] = old["encoder.means"].transpose(0, 2, 1)[:, :WIDE]
    saved["memory.waiting"] = _described(old["waiting"], int(saved["memory.width"]))
    learned, capacity = int(old["learned"]), len(old["labels"])
    numbers = np.arange(max(0, learned - capacity), learned)
    slots = numbers % capacity
    values = _described(old["descriptions"][slots], int(saved["memory.width"]))
    values[:, NUMBER], values[:, PAST : PAST + LAGS - 1] = numbers, old["pasts"][slots, : LAGS - 1]
    saved["memory.arrived"], saved["memory.rows.seen"] = old["learned"], np.asarray(len(slots))
    saved["memory.rows.capacity"] = np.asarray(capacity)
    saved["memory.rows.values"], saved["memory.rows.labels"] = values, old["labels"][slots]
    saved["memory.rows.weights"] = np.ones(len(slots))


def _described(views: np.ndarray, width: int) -> np.ndarray:
    values = np.full((len(views), width), np.nan)
    values[:, :FIRST_COLUMN], values[:, MISS] = 0.0, UNKNOWN_MISS
    places = places_of(np.arange(views.shape[2]))
    values[:, places] = views[:, 0]
    for view in range(1, VIEWS):
        values[:, places[:WIDE] + view] = views[:, view, :WIDE]
    return values


def _narrow_inputs(saved: Saved, layer: str, views: int, sizes: Layout) -> None:
    """Columns beyond `WIDE` keep the input for a missing value, and that for their value."""
    each = 1 + BINS + views
    kept = list(range(1 + HASHED + each * min(len(sizes.features), WIDE)))
    for column, feature in list(enumerate(sizes.features))[WIDE:]:
        first = 1 + HASHED + each * column
        kept += first, first + 1 + (1 if feature.nominal else BINS)
    for name in "weights", "averaged", "energy", "visits":
        saved[f"{layer}.{name}"] = saved[f"{layer}.{name}"][kept]
    saved[f"{layer}.inputs"] = np.asarray(len(kept))


def _upgrade_stack(saved: Saved) -> None:
    weights, advice = saved["stack.weights"].copy(), saved["waiting_advice"]
    dismiss(_FOREST, weights, saved["stack.covariance"].copy())  # the trees must earn their place
    saved.start_new("stack")
    heirs = np.eye(max(_HEIRS) + 1)[:, _HEIRS]
    saved["stack.filter.weights"] = (heirs @ weights[: 2 * len(_HEIRS)].reshape(-1, 2)).ravel()
    saved["waiting_advice"] = np.einsum("no,toc->tnc", heirs, advice)
