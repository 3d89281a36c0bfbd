"""The tables of the alarm test."""

from kappaplus.analysis.alarms.result import AlarmTest, DriftScores
from kappaplus.evaluation.metrics import METRICS
from kappaplus.report.evaluation.wording import name
from kappaplus.report.table import Column, Table, counted


def alarm_table(test: AlarmTest) -> Table:
    columns = [
        Column("alarms_from", "Refitted by" if test.refits else "Restarted by"),
        Column("alarms", "Alarms", "number"),
        _score(test),
        Column("gain", "Gain", "percent", 2),
        Column("range", "95% of trials", "percent", 2, pair="interval", optional=True),
        Column("p_value", "p", "number", 3),
    ]
    detector, drift = name(test.detector), test.drift_test
    random_gain = test.random_accuracy - test.plain_accuracy
    rows = [
        [test.detector, test.alarms, test.accuracy, test.gain, None, test.p_value],
        ["Random times", test.alarms, test.random_accuracy, random_gain, test.random_range, None],
        ["Nothing", 0, test.plain_accuracy, 0.0, None, None],
    ]
    first = "the first " if test.truncated else ""
    caption = (
        f"{name(test.learner)} on {first}{counted(test.rows, 'row')}, with "
        f"{counted(test.trials, 'random trial')}"
    )
    if drift.accuracy is not None and drift.plain_accuracy is not None:
        gain = drift.accuracy - drift.plain_accuracy
        rows.append(
            [f"{detector}, no drift", drift.alarms, drift.accuracy, gain, None, drift.p_value]
        )
        caption += f" and {counted(drift.copies, 'copy', 'copies')} with the drift shuffled away"
    return Table("alarms", columns, rows, caption + ".", reference={1, 2, 3})


def sweep_table(test: AlarmTest) -> Table:
    columns = [
        Column("rho", "Alarm probability ρ", "number", 4),
        _score(test),
        Column("shuffled_accuracy", "Shuffled %", "percent", 2),
    ]
    rows = [[point.rho, point.accuracy, point.shuffled_accuracy] for point in test.sweep]
    return Table("sweep", columns, rows, "Restarts at random, on the stream and a shuffled copy.")


def detection_table(detector: str, scores: DriftScores) -> Table:
    columns = [
        Column("alarms_from", "Alarms of"),
        Column("detected", "Detected", "number", 1),
        Column("missed", "Missed", "number", 1),
        Column("false_alarms", "False alarms", "number", 1),
        Column("delay", "Delay, rows", "number", 1),
        Column("f1", "F1", "number", 3),
        Column("mtfa", "MTFA", "number", optional=True),
        Column("mtr", "MTR", "number", 1, optional=True),
    ]
    rows = [
        [source, *(getattr(found, column.key) for column in columns[1:])]
        for source, found in ((detector, scores.detector), ("Random times", scores.chance))
    ]
    caption = (
        "The first alarm after a drift detects it, and every other is false. MTFA is the mean "
        "number of rows between false alarms; with none, it and MTR are lower bounds."
    )
    return Table("detection", columns, rows, caption, reference={1})


def _score(test: AlarmTest) -> Column:
    return Column(test.metric, f"{METRICS[test.metric].title} %", "percent", 2)
