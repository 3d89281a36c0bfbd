"""Calls from several threads behave as if they took turns."""

import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kappaplus as kp
from kappaplus.extending import Classifier, Monitor, Row, interpreted

THREADS = 4


@pytest.fixture(autouse=True)
def _switch_threads_often():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


def together(work):
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, range(THREADS)))


def rows(seed, count=1500):
    """Keys, values and classes keep appearing, so that arrays grow and move."""
    for number, x in enumerate(np.random.default_rng(seed).random(count).tolist()):
        extra = {f"late{number // 200}": x, "kind": f"value{number // 30}"}
        yield {"x": x} | extra, int(x * (2 + number // 100))


def test_predictions_are_those_of_one_thread():
    model = kp.LeveragingBag(kp.HoeffdingTree(grace_period=20), n_models=3)
    for x, label in rows(9):
        model.learn_one(x, label)

    def answers(seed):
        return [(model.predict_one(x), model.predict_proba_one(x)) for x, _ in rows(seed)]

    assert together(answers) == [answers(seed) for seed in range(THREADS)]


class Counter(Classifier):
    """It loses the GIL between reading its count and writing it."""

    def learn(self, row: Row, label: int, weight: float) -> None:
        count = self.votes[0]
        self.dawdle(weight)
        self.votes[0] = count + 1
        self.votes[1] += 1

    @interpreted
    def dawdle(self, weight: float) -> None:
        for _ in range(int(20 / (weight - 7)) % 20):
            pass


class Counting(kp.Learner):
    def build(self, seed):
        return Counter()


def test_no_row_is_lost_and_every_saved_copy_is_whole(tmp_path):
    model = Counting()

    def work(seed):
        for number, (x, label) in enumerate(rows(seed)):
            model.learn_one(x, label, id=None if number % 3 else (seed, number))
            if number % 250 == 0:
                model.save(path := tmp_path / str(seed))
                for copy in kp.load(path, Counting), pickle.loads(pickle.dumps(model)):
                    assert len(set(copy.state()["0.model.votes"][:2])) == 1

    together(work)
    assert model.state()["0.model.votes"][:2].tolist() == [THREADS * 1500] * 2


def test_a_failure_inside_the_model_gives_up_the_turn():
    model = Counting()
    model.learn_one({}, "a")
    with pytest.raises(ZeroDivisionError):
        model.learn_one({}, "a", 7.0)
    assert together(lambda _: model.predict_proba_one({})) == [{"a": 1.0}] * THREADS


def test_a_growing_forest_serves_and_learns_in_every_thread():
    model = kp.LeveragingBag(kp.HoeffdingTree(grace_period=10, tie_threshold=1), n_models=6)

    def work(seed):
        hits = 0
        for x, label in rows(seed):
            hits += model.predict_one(x) == label
            model.learn_one(x, label)
        return hits

    assert sum(together(work)) > 0.2 * THREADS * 1500
    assert sorted(model.schema.classes) == list(range(16))


def test_a_model_of_another_library_takes_turns_too():
    class Tally:
        rows = 0

        def learn_one(self, x, y):
            rows = self.rows
            time.sleep(0)
            self.rows = rows + 1

        def predict_one(self, x):
            return self.rows == 200 * THREADS

    model = kp.Learner.coerce(Tally)
    together(lambda _: [model.learn_one({"x": 1.0}, row % 2 == 0) for row in range(200)])
    assert model.predict_one({"x": 1.0}) is True


class Slow(Monitor):
    rows: int

    def update(self, error: float) -> int:
        rows = self.rows
        self.dawdle()
        self.rows = rows + 1
        return 2 if self.rows % 10 == 0 else 0

    @interpreted
    def dawdle(self) -> None:
        for _ in range(20):
            pass


def test_each_signal_of_a_detector_reaches_one_caller():
    detector = type("Tenth", (kp.Detector,), {"build": lambda self, seed: Slow()})()
    assert sum(together(lambda _: sum(detector.update(0) for _ in range(2000)))) == 200 * THREADS
