"""CapyMOA's classifiers and detectors, against its own loop. They need Java."""

import shutil

import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import GaussianNB

import kappaplus as kp
from kappaplus.recipes.registry import as_detector, as_learner

pytestmark = [
    pytest.mark.skipif(not shutil.which("java"), reason="needs Java"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]


@pytest.fixture(scope="module")
def capymoa():
    for module in ("base", "classifier", "stream", "drift.detectors"):
        library = __import__(f"capymoa.{module}")
    return library


@pytest.fixture(scope="module")
def data():
    """The first label is 1, so that our codes are not CapyMOA's."""
    draw = np.random.default_rng(0)
    y = np.r_[1, 0, draw.random(398) < 0.3].astype(int)
    return y[:, None] + draw.normal(0, 1, (400, 3)), y


@pytest.fixture
def stream(capymoa, data):
    return capymoa.stream.NumpyStream(*data, target_type="categorical")


def own_loop(model, stream):
    predictions = []
    for instance in stream:
        predictions.append(model.predict(instance))
        model.train(instance)
    return predictions[2:]


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("HoeffdingTree", {"grace_period": 50}),
        ("HoeffdingAdaptiveTree", {}),
        ("EFDT", {}),
        ("NaiveBayes", {}),
        ("KNN", {}),
        ("OnlineBagging", {"ensemble_size": 3}),
        ("OzaBoost", {"boosting_iterations": 3}),
        ("AdaptiveRandomForestClassifier", {"ensemble_size": 3}),
        ("DynamicWeightedMajority", {}),
        ("PassiveAggressiveClassifier", {}),
    ],
)
def test_classifiers_predict_as_in_its_loop(name, parameters, capymoa, data, stream, predicted):
    model = getattr(capymoa.classifier, name)(schema=stream.get_schema(), **parameters)
    expected = own_loop(model, stream)
    assert predicted(data, model)[1:] == expected


def test_class_weights_stay_with_their_class(capymoa, data, stream, predicted):
    weighted = SGDClassifier(class_weight={0: 1, 1: 20}, random_state=0)
    model = capymoa.base.SKClassifier(weighted, stream.get_schema())
    expected = own_loop(model, stream)
    assert predicted(data, model)[1:] == expected


def test_nothing_leaks_between_runs(capymoa, data, stream, predicted):
    schema = stream.get_schema()
    for model in capymoa.base.SKClassifier(GaussianNB(), schema), capymoa.classifier.KNN(schema):
        first = predicted(data, model)
        predicted(data, capymoa.classifier.CSMOTE(schema))
        assert predicted(data, model) == first


@pytest.mark.parametrize(
    "name", ["ADWIN", "CUSUM", "DDM", "EWMAChart", "HDDMAverage", "HDDMWeighted", "SEED", "STEPD"]
)
def test_detectors_fire_as_in_its_loop(name, capymoa):
    errors = (np.random.default_rng(0).random(1600) < np.repeat([0.1, 0.6], 800)).astype(float)
    theirs = getattr(capymoa.drift.detectors, name)()
    ours = as_detector(theirs)
    for error in errors.tolist():
        theirs.add_element(error)
    assert [row for row, e in enumerate(errors, 1) if ours.update(e)] == theirs.detection_index
    assert theirs.detection_index


def test_names_wrappers_and_the_contract(capymoa, stream, electricity, tmp_path):
    model = capymoa.classifier.HoeffdingTree(stream.get_schema(), grace_period=50)
    assert repr(as_learner(model)) == "capymoa.HoeffdingTree(grace_period=50)"
    restarted = kp.DriftReset(capymoa.classifier.NaiveBayes, capymoa.drift.detectors.DDM())
    assert kp.evaluate(electricity, kp.SWT(restarted)).results[0].accuracy > 0.85
    assert kp.check_learner(model, rows=200, skip="resuming")
    with pytest.raises(kp.InputError, match="cannot be saved"):
        kp.evaluate(electricity, model, checkpoint=tmp_path / "run")
