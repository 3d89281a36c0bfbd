"""The tables and the figure of a grid that compares detectors."""

from collections.abc import Iterator
from functools import partial

from kappaplus.experiments.grid.detection import FIGURES, pooled
from kappaplus.experiments.grid.summary import Layer, Summary
from kappaplus.report.grid.charts import heat_map
from kappaplus.report.grid.tables import by_dataset, measure_column, stem
from kappaplus.report.page import Part
from kappaplus.report.table import Column, Table

_HEADINGS = {
    "delay": ("Delay", 0),
    "missed": ("Missed", 1),
    "false_alarms": ("False alarms", 1),
    "f1": ("F1", 2),
    "mtfa": ("MTFA", 0),
    "mtr": ("MTR", 1),
}
_CHANCE = "In brackets is what as many alarms at random times would get."


def detection_parts(summary: Summary, layer: Layer) -> Iterator[Part]:
    """What the page shows."""
    yield _main_table(summary, layer)
    found = {pair: one.detection for pair, one in layer.averages.items() if one.detection}
    scores = {pair: f1 for pair, one in found.items() if (f1 := one["f1"][0]) is not None}
    if scores:
        name, caption = (
            stem("f1_by_dataset", summary, layer),
            "The mean over seeds; darker is better.",
        )
        yield heat_map(name, "F1 of detection", caption, scores, (0, 1), "{:.2f}")
    if any(average.alarm_verdict for average in layer.averages.values()):
        verdicts = {pair: one.alarm_verdict for pair, one in layer.averages.items()}
        yield by_dataset(
            stem("alarm_verdicts", summary, layer), summary.datasets, summary.detecting, verdicts,
            Column,
            "A detector is better if it beats both random alarms and its own gain on copies of the "
            "stream without drift. A verdict is mixed if the seeds disagree.",
        )  # fmt: skip


def detection_tables(summary: Summary, layer: Layer) -> Iterator[Table]:
    """Each figure on each dataset, for the files."""
    for key, (heading, digits) in _HEADINGS.items():
        figures = {
            pair: one.detection[key] for pair, one in layer.averages.items() if one.detection
        }
        if figures:
            yield by_dataset(
                stem(f"detection_{key}", summary, layer), summary.datasets, summary.detecting,
                figures, partial(Column, kind="number", digits=digits, pair="chance"),
                f"{heading}. {_CHANCE}",
            )  # fmt: skip


def _main_table(summary: Summary, layer: Layer) -> Table:
    columns = [
        Column("learner", "Method", "name"),
        measure_column(summary.metric, summary.metric),
        Column("alarms", "Alarms", "number", 1),
        *(
            Column(key, title, "number", digits, "chance")
            for key, (title, digits) in _HEADINGS.items()
        ),
    ]
    rows = []
    for name in summary.learners:
        averages = [layer.averages.get((dataset, name)) for dataset in summary.datasets]
        complete = [average for average in averages if average]
        if name not in summary.baselines and len(complete) == len(averages):
            detection = pooled([one.detection for one in complete if one.detection])
            score = _mean([one.mean(summary.metric) for one in complete])
            figures = [detection[key] if detection else None for key in FIGURES if key in _HEADINGS]
            rows.append([name, score, _mean([one.alarms for one in complete]), *figures])
    return Table(
        stem("detection", summary, layer), columns, rows,
        "Means over datasets and seeds; detections count on the datasets whose drifts are known. "
        f"Delay and MTFA, the mean time between false alarms, are in rows. {_CHANCE}",
    )  # fmt: skip


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if len(known) == len(values) else None
