"""The alarm test in sentences. Each claim is chosen by the figures that stand beside it."""

from kappaplus.analysis.alarms.result import AlarmTest, DriftScores
from kappaplus.evaluation.metrics import METRICS
from kappaplus.report.evaluation.wording import name
from kappaplus.report.table import counted, number, percent

_MOST_OF_IT = 0.75  # of a gain
_NOTHING = 0.0005  # a gain that is not worth a word
_LISTED_ALARMS = 8


def alarm_sentence(test: AlarmTest) -> str:
    """The answer. It starts with the detector's name or a figure, so it can follow a comma."""
    return " ".join(answer(test)).strip()


def answer(test: AlarmTest) -> tuple[str, str]:
    """A headline, and what it should not be quoted without."""
    detector, drift = name(test.detector), test.drift_test
    if not test.alarms:
        return f"{detector} raised no alarm, so there is no timing to test.", ""
    ours, random = _apart(test.accuracy, test.random_accuracy)
    moved = (
        f"its {counted(test.alarms, 'alarm')} moved to random times "
        f"({ours} against {random}, p = {test.p_value:.3g})"
    )
    if test.timing_verdict != "better":
        relation = "does worse than" if test.timing_verdict == "worse" else "cannot be told from"
        return f"{detector} {relation} {moved}.", ""

    if drift.accuracy is None:
        claim = f"{detector} may find drift or only follow runs: the stream is too short to tell."
        evidence = f"It beats {moved}, which either would do."
    elif cause := _cause_other_than_drift(test):
        claim, evidence = (
            f"{_remaining(test)}: {cause}.",
            f"It beats {moved}, but that needs no drift.",
        )
    elif drift.passed:
        claim, evidence = f"{detector} finds drift.", f"It beats {moved}, and {_on_copies(test)}."
    else:
        claim = f"{detector} is not shown to find drift."
        doubt = _on_copies(test) if test.gain > 0 else "it gains nothing over no detector"
        evidence = f"It beats {moved}, but {doubt}."
    return claim, f"{evidence} {_trails(test)}".strip()


def gain_sentence(test: AlarmTest) -> str:
    """What alarms do at all, and how much of that needs a detector."""
    never = "Without triggered refits" if test.refits else "Never restarted"
    text = f"{never}, {name(test.learner)} scores {percent(test.plain_accuracy)}"
    if test.metric != "accuracy":
        text += f" in {METRICS[test.metric].noun}"
    if abs(test.gain) < _NOTHING / 10:
        text += ", as it does with the detector." if test.alarms else "."
    elif test.random_share is None:
        text += f", so the detector costs it {_points(test.gain)}."
    elif test.random_share < 0.005:
        text += f". The detector adds {_points(test.gain)}, and random alarms add nothing."
    else:
        share = "all" if test.random_share >= 1 else percent(test.random_share, 0)
        text += f". The detector adds {_points(test.gain)}, and random alarms give {share} of that."
    return text if test.timing_verdict == "better" else f"{text} {_trails(test)}".strip()


def drift_sentence(test: AlarmTest) -> str:
    """The second test on its own."""
    drift = test.drift_test
    if drift.accuracy is None:
        return (
            f"The stream is too short to tell drift from runs: its {counted(test.rows, 'row')} "
            "make too few blocks that are long enough to hold whole runs."
        )
    shuffled, ours = _apart(drift.accuracy, test.accuracy)
    text = (
        f"With blocks of about {counted(drift.block_rows, 'row')} in random order, the detector "
        f"scores {shuffled} with {number(drift.alarms)} alarms on average. On the stream it "
        f"scores {ours} with {test.alarms:,}."
    )
    if test.gain <= 0:
        return f"{text} It gains nothing on the stream, so there is no gain for drift to explain."
    worth = "gains more" if drift.passed else "is not shown to gain more"
    return f"{text} Each alarm {worth} on the stream than on the copies (p = {drift.p_value:.3g})."


def when_sentence(test: AlarmTest) -> str:
    """There must be an alarm."""
    places = [f"{row:,}" for row in test.alarm_rows[:_LISTED_ALARMS]]
    if test.alarm_times:
        places = [f"{row} ({time})" for row, time in zip(places, test.alarm_times, strict=False)]
    more = test.alarms - len(places)
    rest = f"; and {more:,} more" if more else ""
    rows = "rows" if test.alarms > 1 else "row"
    return f"It fired at {rows} {'; '.join(places)}{rest}."


def detection_sentence(scores: DriftScores) -> str:
    return (
        f"It finds {scores.detector.detected:,} of {counted(scores.drifts, 'known drift')} within "
        f"{counted(scores.tolerance, 'row')}. Its F1 is {number(scores.detector.f1, 2)}, and "
        f"that of random times {number(scores.chance.f1, 2)}."
    )


def sweep_caption(test: AlarmTest) -> str:
    def most(scores: list[float]) -> str:
        gain = _best_gain(scores)
        return f"up to {_points(gain, 1)}" if gain >= _NOTHING else "nothing"

    ordered = most([point.accuracy for point in test.sweep])
    shuffled = most([point.shuffled_accuracy for point in test.sweep])
    return (
        f"These alarms know nothing. They gain {ordered} on the stream, and {shuffled} on "
        "shuffled rows, where there is no order to follow."
    )


def _on_copies(test: AlarmTest) -> str:
    drift = test.drift_test
    shuffled = _apart(drift.accuracy or 0, test.accuracy)[0]
    alarms = counted(round(drift.alarms or 0), "alarm")
    return (
        f"with the drift shuffled away it scores {shuffled} from {alarms} (p = {drift.p_value:.3g})"
    )


def _cause_other_than_drift(test: AlarmTest) -> str:
    """Of the detector's gain, if most of it remains without drift and the figures show why."""
    drift = test.drift_test
    if drift.passed or test.gain < _NOTHING or (drift.remaining_share or 0) < _MOST_OF_IT:
        return ""
    if test.sweep and _best_gain([p.shuffled_accuracy for p in test.sweep]) > test.gain / 2:
        return "random restarts help this learner even on shuffled rows"
    return "it follows runs" if drift.runs else ""


def _best_gain(sweep: list[float]) -> float:
    """Over the first point, at which ρ is 0."""
    return max(sweep) - sweep[0]


def _remaining(test: AlarmTest) -> str:
    share, detector = test.drift_test.remaining_share or 0, name(test.detector)
    gain = f"{percent(share, 0)} of {detector}'s gain" if share < 1 else f"{detector}'s whole gain"
    return f"{gain} remains when the drift is shuffled away"


def _trails(test: AlarmTest) -> str:
    """The strongest of what needs no detector, if it is ahead."""
    rivals = {"No-Change": test.no_change, "the majority class": test.majority}
    if test.timing_verdict == "better":  # otherwise `gain_sentence` has just said so
        rivals[f"{name(test.learner)} alone"] = test.plain_accuracy
    rival = max(rivals, key=rivals.__getitem__)
    if rivals[rival] <= test.accuracy:
        return ""
    return f"It still trails {rival}, which scores {_apart(rivals[rival], test.accuracy)[0]}."


def _apart(first: float, second: float) -> tuple[str, str]:
    """Two percentages, with enough digits to show which is the higher."""
    digits = next((d for d in (1, 2, 3) if percent(first, d) != percent(second, d)), 1)
    return percent(first, digits), percent(second, digits)


def _points(gain: float, digits: int = 2) -> str:
    return f"{number(100 * abs(gain), digits)} points"
