"""Where a predictor errs: by class, where the label changes, and by entity."""

import heapq
from collections.abc import Sequence
from operator import itemgetter

from kappaplus.evaluation.results import Breakdown, Evaluation
from kappaplus.report.chart import label
from kappaplus.report.evaluation.wording import ranked
from kappaplus.report.page import Part
from kappaplus.report.table import Column, Table, counted, percent

_LARGEST_MATRIX = 8  # classes; a larger matrix gives way to a list of its worst cells
_LISTED = 10
_RARE = 0.3  # of an equal share: 15% of rows, with two classes
_RAREST_SHOWN = 7


def error_parts(evaluation: Evaluation, breakdown: Breakdown, name: str) -> list[Part]:
    summary = f"{name} has a balanced accuracy of {percent(breakdown.balanced_accuracy)}."
    if breakdown.change_rows:
        summary += (
            f" On the {counted(breakdown.change_rows, 'row')} where the label changed, and "
            f"No-Change is always wrong, it scores {percent(breakdown.change_accuracy)}."
        )
    parts: list[Part] = [summary, _class_table(evaluation, breakdown)]
    if len(evaluation.classes) > _LARGEST_MATRIX:
        parts.append(_confusions_table(evaluation.classes, breakdown))
    if breakdown.worst_entities:
        parts.append(_entity_table(breakdown))
    return parts


def rare_class_table(evaluation: Evaluation) -> Table | None:
    """Each result's recall of each class, if one is rare: accuracy would hide its being missed."""
    counts = evaluation.class_counts
    seen = sorted((code for code, count in enumerate(counts) if count), key=counts.__getitem__)
    if not seen or counts[seen[0]] * len(seen) > _RARE * evaluation.scored:
        return None
    shown = seen[:_RAREST_SHOWN]
    columns = [Column("learner", "Recall of", "name")] + [
        Column(f"recall_{name}", label(name, 14), "percent", 1, optional=place > 1)
        for place, name in enumerate(evaluation.classes[code] for code in shown)
    ]
    scores = [*ranked(evaluation), evaluation.baseline_scores[evaluation.strongest_baseline]]
    rows = [[s.learner, *(s.recall[code] for code in shown)] for s in scores if s.recall]
    rows.append(["Share of rows", *(counts[code] / evaluation.scored for code in shown)])
    caption = "The percentage of each class's rows that is predicted right, the rarest class first."
    return Table("recall", columns, rows, caption, reference={len(rows) - 2, len(rows) - 1})


def _class_table(evaluation: Evaluation, breakdown: Breakdown) -> Table:
    """Recall and precision, beside the confusion matrix if that is small."""
    columns = [
        Column("label", "Label"),
        Column("rows", "Rows", "number"),
        Column("recall", "Recall", "percent", 1),
        Column("precision", "Precision", "percent", 1),
    ]
    figures = (evaluation.class_counts, breakdown.recall, breakdown.precision)
    rows = list(zip(evaluation.classes, *figures, strict=True))
    if len(rows) > _LARGEST_MATRIX:
        seen = [row for row in rows if row[2] is not None]
        lowest = heapq.nsmallest(_LISTED, seen, key=itemgetter(2))
        columns[0] = Column("label", "Label, lowest recall first")
        return Table("classes", columns, lowest, "Recall and precision are percentages.")
    columns += [Column(f"as_{c}", f"as {label(c, 14)}", "number") for c in evaluation.classes]
    return Table(
        "classes",
        columns,
        [(*row, *counts) for row, counts in zip(rows, breakdown.confusion, strict=True)],
        "Recall and precision are percentages. The rest is the confusion matrix: how many rows "
        "with each label were predicted as each class.",
        strong={(i, 4 + i) for i in range(len(rows))},
    )


def _confusions_table(classes: Sequence[str], breakdown: Breakdown) -> Table:
    cells = (
        (classes[i], classes[j], count)
        for i, counts in enumerate(breakdown.confusion)
        for j, count in enumerate(counts)
        if count and i != j
    )
    columns = [
        Column("label", "Label"),
        Column("prediction", "Most often mistaken for"),
        Column("rows", "Rows", "number"),
    ]
    commonest = heapq.nlargest(_LISTED, cells, key=itemgetter(2))
    return Table("confusions", columns, commonest, "The JSON output has the whole matrix.")


def _entity_table(breakdown: Breakdown) -> Table:
    columns = [
        Column("entity", "Worst entities"),
        Column("rows", "Rows", "number"),
        Column("accuracy", "Accuracy", "percent", 1),
        Column("no_change", "No-Change", "percent", 1),
    ]
    rows = [
        [getattr(entity, column.key) for column in columns] for entity in breakdown.worst_entities
    ]
    return Table("entities", columns, rows)
