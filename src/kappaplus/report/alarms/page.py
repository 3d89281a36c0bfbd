"""The alarm test as a page, a section of another page, and a summary."""

from kappaplus.analysis.alarms.result import AlarmTest
from kappaplus.report.alarms import charts, tables, wording
from kappaplus.report.page import Page, Part, Section
from kappaplus.report.table import counted, percent


def alarm_section(test: AlarmTest) -> Section:
    """The whole test, for another command's page."""
    parts = [_answer(test), *_evidence(test), *_detection(test)]
    return Section("Does a drift detector find drift?", parts)


def alarm_summary(test: AlarmTest) -> list[Part]:
    """For a terminal or a notebook."""
    parts = [_answer(test), tables.alarm_table(test), *_when(test), *_detection(test)]
    sweep = tables.sweep_table(test)
    return [*parts, sweep.caption, sweep] if test.sweep else parts


def alarm_page(test: AlarmTest, dataset: str) -> Page:
    facts = [
        (percent(test.accuracy), "with the detector"),
        (percent(test.random_accuracy), "with random times"),
        (percent(test.plain_accuracy), "with no detector"),
        (f"{test.alarms:,}", "alarm" if test.alarms == 1 else "alarms"),
    ]
    if test.drift_test.accuracy is not None:
        facts.insert(2, (percent(test.drift_test.accuracy), "with the drift shuffled away"))
    blocks = [charts.block_chart(test)] if test.block_sweep else []
    sections = [
        Section("Against random alarms", _evidence(test)),
        Section("Drift or runs", [wording.drift_sentence(test), *blocks]),
        Section("Where it fired", [*_when(test), charts.error_chart(test)]),
        Section("Against the known drifts", _detection(test)),
        Section("Alarm probability", [tables.sweep_table(test)] if test.sweep else []),
        Section("Method", _method(test)),
    ]
    answer, evidence = wording.answer(test)
    lead = f"{evidence} {wording.gain_sentence(test)}".strip()
    return Page(f"Alarm test on {dataset}", answer, sections, lead, facts)


def _answer(test: AlarmTest) -> str:
    return f"{wording.alarm_sentence(test)} {wording.gain_sentence(test)}"


def _evidence(test: AlarmTest) -> list[Part]:
    trials = [charts.trials_chart(test)] if test.alarms else []
    sweep = [charts.sweep_chart(test)] if test.sweep else []
    return [*trials, *sweep, tables.alarm_table(test)]


def _when(test: AlarmTest) -> list[Part]:
    return [wording.when_sentence(test)] if test.alarms else []


def _detection(test: AlarmTest) -> list[Part]:
    scores = test.detection
    if scores is None:
        return []
    if not scores.drifts:
        return ["The stream has no known drift, so every alarm counts as false."] * bool(
            test.alarms
        )
    return [wording.detection_sentence(scores), tables.detection_table(test.detector, scores)]


def _method(test: AlarmTest) -> list[Part]:
    effect = "replaces the learner with one that has learned the rows of the last warning"
    late = f", with labels {test.delay.in_words()} late" if test.delay else ""
    return [
        f"An alarm {'refits the model' if test.refits else effect}. Each trial cuts the detector's "
        "signals after every alarm, shuffles the pieces and starts them at a random row. The "
        "p-value is the share of runs, the detector's own included, that score at least as well as "
        f"the detector. The score is over {counted(test.scored, 'row')}{late}.",
        "The second test cuts the stream into blocks that are long enough to hold its runs and "
        "seasons, shuffles them, and runs the learner and the detector afresh. Whatever changes "
        "more slowly than a block is lost, and counts as drift. The p-value is the share of "
        "copies whose gain for each alarm is at least four fifths of that on the stream; the last "
        "fifth allows for the dependence that the seams break.",
    ]
