import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import kappaplus as kp
from kappaplus.evaluation.loop import prequential
from kappaplus.learners.temporal import rule_signals
from kappaplus.learners.temporal.rule_search import find_signals
from tests.evaluation.protocol import stream_of

ROWS = 4000


def wandering(memory, columns=3):
    shocks = np.random.default_rng(0).normal(size=(ROWS, columns))
    return pd.DataFrame(lfilter([1], [1, -memory], shocks, axis=0))


def before(values, window):
    return values.shift().rolling(window, min_periods=1).mean()


RULES = {
    (rule_signals.DEVIATION, 5): lambda x: x > before(x, 5),
    (rule_signals.DEVIATION, 13): lambda x: np.digitize(x - before(x, 13), [-0.1, 0.1]),
    (rule_signals.DEVIATION, 61): lambda x: x < before(x, 61),
    (rule_signals.RATIO, 20): lambda x: x > 1.2 * before(x, 20),
    (rule_signals.PAST_MEAN, 30): lambda x: before(x, 30) > 1,
    (rule_signals.MEAN, 11): lambda x: x.rolling(12, min_periods=1).mean() > 1,
    (rule_signals.LAGGED, 6): lambda x: x.shift(6) > 1,
    (rule_signals.CHANGE, 9): lambda x: x > x.shift(9),
}


def late_accuracy(stream, delay=0):
    found = []
    observers = [lambda _, predictions, __: found.extend(predictions[0])]
    prequential(stream, [kp.TemporalEnsemble()], delay=delay, observers=observers)
    return np.mean(found[-1000:] == stream.rows.labels[-1000:])


@pytest.mark.parametrize(("form", "window"), RULES)
def test_each_form_is_found_exactly_and_then_followed(form, window):
    x = np.exp(0.2 * wandering(0.7))
    x.loc[5::50, 1] = np.nan if form in (rule_signals.DEVIATION, rule_signals.PAST_MEAN) else 1.0
    labels = np.asarray(RULES[form, window](x[1]), np.int64)
    (found,) = find_signals(dict(enumerate(x.T.to_numpy())), np.zeros(ROWS, np.int64), labels)
    assert found.signal == (1, window, form)
    assert late_accuracy(stream_of(labels, x.to_numpy().copy()), delay=10) > 0.99


def test_no_rule_is_found_in_noise_nor_where_the_column_itself_decides():
    x, entities = wandering(0.9), np.zeros(ROWS, np.int64)
    for labels in (np.random.default_rng(1).integers(2, size=ROWS), np.asarray(x[0] > 0, np.int64)):
        assert find_signals(dict(enumerate(x.T.to_numpy())), entities, labels) == []


@pytest.mark.parametrize("delay", [0, 100])
def test_a_rule_that_changes_is_replaced(delay):
    x = wandering(0.95)
    labels = np.where(np.arange(ROWS) < 2200, x[0] > before(x[0], 25), x[2] < before(x[2], 7))
    assert late_accuracy(stream_of(labels, x.to_numpy().copy()), delay) > 0.99


def test_a_window_counts_the_rows_of_its_own_entity():
    x, entities = wandering(0.0), np.random.default_rng(1).integers(20, size=ROWS)
    x[1] += entities
    labels = x[1] > x[1].groupby(entities).transform(before, 10)
    assert late_accuracy(stream_of(labels, x.to_numpy().copy(), entities=entities)) > 0.99


def test_every_column_of_a_wide_stream_gets_its_turn():
    x = wandering(0.9, columns=70)
    assert late_accuracy(stream_of(x[69] > before(x[69], 15), x.to_numpy().copy())) > 0.99
