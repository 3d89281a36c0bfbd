"""BlindEnsemble against oracles that know each pattern, and the probabilities of all baselines."""

import pickle
from functools import partial

import numpy as np
import pytest

import kappaplus as kp
from benchmarks import blind
from benchmarks.blind import FAMILIES, Labels, batch_of, calibration_error, forecast, scores

SIMPLE = kp.NoChange, kp.MajorityClass, kp.LabelTransition, kp.SeasonalNaive


def stream(family, rows=20_000):
    return (FAMILIES.get(family) or family)(np.random.default_rng(7), rows)


def later_half(made):
    """Our log loss and the oracle's, once the pattern could have been learned."""
    half = len(made.labels) // 2
    shares = forecast(kp.BlindEnsemble(), made)
    return [scores(each[half:], made.labels[half:])[1] for each in (shares, made.truth)]


@pytest.mark.parametrize("family", FAMILIES)
def test_it_comes_close_to_an_oracle(family):
    ours, oracle = later_half(stream(family))
    hard = "order 10", "5 classes", "200 rows"  # many parameters, or an oracle that is told more
    assert ours < oracle + (0.04 if family.endswith(hard) else 0.025)


def test_independent_labels_cost_few_nats_in_all():
    made = stream("Independent")
    ours, oracle = (
        scores(each, made.labels)[1] for each in (forecast(kp.BlindEnsemble(), made), made.truth)
    )
    assert (ours - oracle) * len(made.labels) < 40


@pytest.mark.parametrize("family", ["Markov, order 5", "Season of 24", "Mixture"])
def test_it_is_calibrated(family):
    made = stream(family)
    assert calibration_error(forecast(kp.BlindEnsemble(), made), made.labels) < 0.02


def test_the_base_rates_of_a_hundred_thousand_entities():
    ours, oracle = later_half(stream(partial(blind.base_rates, entities=100_000), 300_000))
    assert ours < oracle + 0.003


def test_sleeping_contexts_wake_when_a_pattern_begins():
    first, second = (
        stream(partial(blind.independent, share=0.5), 150_000),
        stream("Markov, order 5"),
    )
    made = Labels(np.r_[first.labels, second.labels], np.r_[first.truth, second.truth])
    learner = kp.BlindEnsemble()
    shares = forecast(learner, made)
    ours, oracle = (scores(each[-5000:], made.labels[-5000:])[0] for each in (shares, made.truth))
    assert ours > oracle - 2
    asleep = kp.BlindEnsemble()
    forecast(asleep, first)
    assert asleep._model.rosters.awake.count < 8 <= learner._model.rosters.awake.count


def test_a_new_class_does_not_spoil_what_was_learned():
    made = stream("Markov, order 8")
    made.labels[15_000] = 2
    made = Labels(made.labels, np.c_[made.truth, np.zeros(len(made.labels))])
    shares = forecast(kp.BlindEnsemble(), made)
    ours, oracle = (
        scores(each[15_020:16_000], made.labels[15_020:16_000])[1] for each in (shares, made.truth)
    )
    assert ours < oracle + 0.03


def test_the_order_in_which_classes_are_declared_changes_nothing():
    made, order = stream("Markov, order 3, 5 classes", 3000), np.array([3, 0, 4, 1, 2])
    renamed = forecast(kp.BlindEnsemble(), made._replace(labels=order[made.labels]))
    assert renamed[1:, order] == pytest.approx(forecast(kp.BlindEnsemble(), made)[1:])


def test_a_pickle_goes_on_alike_while_contexts_sleep():
    learner, later = kp.BlindEnsemble(), batch_of(stream("Mixture", 5000))
    learner.run(batch_of(stream("Mixture", 80_000)))
    twin = pickle.loads(pickle.dumps(learner))
    assert (twin.run_with_probabilities(later)[1] == learner.run_with_probabilities(later)[1]).all()


@pytest.mark.parametrize("kind", SIMPLE)
@pytest.mark.parametrize("family", ["Independent", "Sticky, 40 classes", "Mixture"])
def test_a_simple_baseline_favours_its_own_prediction_and_is_never_certain(kind, family):
    batch = batch_of(stream(family, 3000))
    predictions, shares = kind().run_with_probabilities(batch)
    assert (predictions == kind().run(batch)).all()
    assert (shares.argmax(axis=1) == predictions).all()
    assert shares[200:].max() < 1


@pytest.mark.parametrize(
    ("kind", "family"),
    [
        (kp.NoChange, "Sticky"),
        (kp.NoChange, "Sticky, 10 rows late"),
        (kp.MajorityClass, "Independent"),
        (kp.LabelTransition, "Markov, order 3"),
        (kp.SeasonalNaive, "Season of 24"),
    ],
)
def test_a_simple_baseline_is_calibrated(kind, family):
    made = stream(family)
    assert calibration_error(forecast(kind(), made), made.labels) < 0.02
