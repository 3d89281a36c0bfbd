import itertools
import signal
import tracemalloc

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

import kappaplus as kp
from kappaplus.analysis.verdicts import judge
from kappaplus.common.notices import announce_compile
from kappaplus.evaluation import run as run_module
from kappaplus.evaluation.loop import prequential
from kappaplus.streams.memory import MemoryStream
from tests.evaluation.protocol import Cut, blind_predictions, figures, stream_of, untidy_stream

CASES = [(0, False), (25, False), (0, True)]


@pytest.mark.parametrize(("delay", "timed"), CASES)
def test_figures_equal_an_independent_calculation(delay, timed):
    stream, seen = untidy_stream(timed=timed), []
    observer = lambda block, predictions, scored: seen.extend(predictions[0, scored])  # noqa: E731
    evaluation = judge(prequential(stream, [kp.NaiveBayes()], delay=delay, observers=[observer]))

    rows, blind = blind_predictions(stream.rows, delay)
    labels = stream.rows.labels[rows]
    baselines = {key: np.mean(predictions == labels) for key, predictions in blind.items()}
    accuracy, kappa = np.mean(seen == labels), cohen_kappa_score(labels, seen)
    plus, m = ((accuracy - baselines[k]) / (1 - baselines[k]) for k in ("no_change", "majority"))

    score = evaluation.results[0]
    assert evaluation.scored == len(rows) == evaluation.rows - sum(evaluation.unscored.values())
    assert {key: evaluation.baselines[key] for key in baselines} == baselines
    assert (score.accuracy, score.kappa, score.kappa_plus, score.kappa_m) == pytest.approx(
        (accuracy, kappa, plus, m)
    )
    assert score.kappa_combined == pytest.approx((max(0, kappa) * max(0, plus)) ** 0.5)


@pytest.mark.parametrize(("delay", "timed"), CASES)
@pytest.mark.parametrize("declared", [True, False])
def test_baselines_wait_as_learners_do(delay, timed, declared):
    stream = untidy_stream(timed=timed, declared=declared)
    run = prequential(stream, [kp.NoChange(), kp.MajorityClass()], delay=delay)
    no_change, majority = judge(run).results
    assert no_change.kappa_plus == 0 == majority.kappa_m
    assert -0.01 < no_change.kappa_plus_interval[0] < 0 < no_change.kappa_plus_interval[1] < 0.01


@pytest.mark.parametrize(("delay", "timed"), CASES)
@pytest.mark.parametrize("curve", [{"window": 100}, {"fading": 0.6}])
def test_block_size_and_jobs_change_nothing(delay, timed, curve):
    stream = untidy_stream(timed=timed, declared=False)
    learners = [kp.NaiveBayes(), kp.SWT(kp.NaiveBayes())]
    whole, cut = (
        judge(prequential(source, learners, delay=delay, jobs=jobs, breakdown=True, **curve))
        for source, jobs in [(stream, 1), (Cut(stream, 31), 2)]
    )
    assert figures(whole) == figures(cut)


def test_pending_and_missing_labels_are_counted_and_not_scored():
    times, label_times = np.arange(6.0), np.array([2, 2, 3, np.nan, 5, 99])
    stream = stream_of([0, 0, 0, 1, -1, 0], times=times, label_times=label_times)
    evaluation = judge(prequential(stream, [kp.NoChange()]))
    assert evaluation.unscored == {"before_first_label": 2, "no_label": 1, "pending": 1}
    assert (evaluation.scored, evaluation.results[0].accuracy) == (2, 1)


def test_the_majority_never_sees_the_current_label():
    evaluation = judge(prequential(stream_of([1, 0] * 50), [kp.MajorityClass()]))
    assert evaluation.baselines["majority"] == 0  # it trails by one, or ties and names class 0
    assert evaluation.results[0].kappa_m == 0


def test_learners_are_cloned():
    stream, learner = untidy_stream(), kp.NaiveBayes()
    first, second = prequential(stream, [learner, learner]).accuracies()
    assert first == second == prequential(stream, [learner]).accuracies()[0]
    assert learner.state() == {}


def test_each_learner_is_charged_its_own_time(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(run_module.time, "perf_counter", lambda: now[0])

    class Slow(kp.NoChange):
        def run(self, batch, jobs=1):
            now[0] += batch.arrivals
            return super().run(batch, jobs)

    assert prequential(untidy_stream(500), [kp.NoChange(), Slow()]).seconds == [0, 500]


class Fragile(kp.NoChange):
    """Fails on learning the row whose feature is 10."""

    def run(self, batch, jobs=1):
        for row, label in zip(batch.rows, batch.labels, strict=True):
            if label >= 0 and batch.x[row, 0] == 10:
                raise kp.LearnerError("ValueError: no", row)
        return super().run(batch, jobs)


@pytest.mark.parametrize(("delay", "jobs"), [(0, 1), (5, 2)])
def test_a_failure_names_the_learner_and_the_row_and_leaves_no_file(tmp_path, delay, jobs):
    stream = Cut(stream_of([0, 1] * 20, np.arange(1.0, 41)[:, None]), 4)
    with pytest.raises(kp.LearnerError, match=r"Fragile\(\) failed at row 10: ValueError: no"):
        prequential(
            stream, [kp.NoChange(), Fragile()], delay=delay, jobs=jobs, predictions=tmp_path / "p"
        )
    assert not list(tmp_path.iterdir())


def test_ctrl_c_ends_the_run_after_a_whole_step():
    stream = untidy_stream()

    def interrupt(*_):
        signal.raise_signal(signal.SIGINT)

    run = prequential(Cut(stream, 100), [kp.NaiveBayes()], observers=[interrupt], partial=True)
    unbroken = prequential(MemoryStream(stream.schema, stream.rows[:100]), [kp.NaiveBayes()])
    assert (run.interrupted, run.rows, run.accuracies()) == (True, 100, unbroken.accuracies())
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    with pytest.raises(KeyboardInterrupt):
        prequential(stream, [kp.NaiveBayes()], observers=[interrupt])
    with pytest.raises(KeyboardInterrupt):
        prequential(stream, [kp.NaiveBayes()], observers=[interrupt, interrupt], partial=True)


def test_ctrl_c_is_not_held_back_by_a_step_that_compiles():
    def compiling(*_):
        announce_compile()
        signal.raise_signal(signal.SIGINT)
        pytest.fail("the step went on")

    with pytest.raises(KeyboardInterrupt):
        prequential(untidy_stream(), [kp.NaiveBayes()], observers=[compiling], partial=True)


def test_memory_does_not_grow_with_the_stream():
    stream = untidy_stream(5000)
    block = stream.rows

    def peak(blocks):
        stream.blocks = lambda: itertools.repeat(block, blocks)
        tracemalloc.start()
        judge(prequential(stream, [kp.NoChange()], delay=10), curves=False)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(100) < 1.1 * peak(10)


def test_a_forest_keeps_its_threads_beside_other_learners():
    given = set()

    class Forest(kp.AdaptiveRandomForest):
        def run(self, batch, jobs=1):
            given.add(jobs)
            return super().run(batch, jobs)

    prequential(untidy_stream(), [kp.NoChange(), Forest(n_models=10), kp.NaiveBayes()], jobs=2)
    assert given == {2}
