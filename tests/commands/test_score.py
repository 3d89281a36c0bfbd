import numpy as np
import pandas as pd
import pytest

import kappaplus as kp


@pytest.fixture(scope="module")
def log():
    """Fifty interleaved customers with sticky labels, and a model that is right 85% of the time."""
    random, rows = np.random.default_rng(0), 20_000
    customers = pd.Series(random.integers(50, size=rows))
    flips = pd.Series(random.random(rows) < 0.04).groupby(customers).cumsum()
    labels = (flips + customers) % 2
    return pd.DataFrame(
        {
            "ts": pd.Timestamp("2026-01-01") + pd.to_timedelta(np.arange(rows), "min"),
            "customer": "c" + customers.astype(str),
            "model": np.where(labels ^ (random.random(rows) > 0.85), "yes", "no"),
            "label": np.where(labels, "yes", "no"),
        }
    )


def test_a_model_that_loses_to_each_customers_last_label_is_worse(log):
    result = kp.score(log, prediction="model", entity="customer")
    assert (result.results[0].verdict, result.skilled) == ("worse", False)
    assert result.results[0].kappa_plus < -2
    assert result.evaluation.entities == 50
    assert len(result.results[0].breakdown.worst_entities) == 10


def test_without_the_entity_the_column_is_pointed_out(log):
    result = kp.score(log, prediction="model")
    assert result.skilled
    assert result.diagnosis.finding("entity_column").details["column"] == "customer"
    assert "--entity customer" in " ".join(str(result).split())


def test_a_log_with_the_newest_row_first_is_put_in_order(log):
    forwards, backwards = (
        kp.score(frame, "model", time="ts", entity="customer") for frame in (log, log[::-1])
    )
    assert backwards.evaluation.scored == len(log) - 1
    assert backwards.results[0].accuracy == forwards.results[0].accuracy
    assert backwards.baselines == forwards.baselines


def test_pending_labels_are_not_errors(log):
    known = log.index < 15_000
    late = log.assign(label=log.label.where(known), at=(log.ts + pd.Timedelta("1h")).where(known))
    result = kp.score(late, "model", target="label", time="ts", label_time="at")
    assert result.evaluation.unscored == {"before_first_label": 60, "no_label": 0, "pending": 5000}
    assert result.results[0].accuracy == (log.model == log.label)[60:15_000].mean()


def test_missing_predictions_are_errors(log):
    answered = log.index % 4 > 0
    score = kp.score(log.assign(model=log.model.where(answered)), "model").results[0]
    assert score.accuracy == ((log.model == log.label) & answered)[1:].mean()
    assert score.abstained == 4999


def test_predictions_spelt_unlike_the_labels_are_refused(log):
    with pytest.raises(kp.InputError, match="model"):
        kp.score(log.assign(model=np.where(log.model == "yes", "churn", "stay")), "model")


def test_the_entity_hint_comes_before_the_verdict_that_it_overturns(log):
    result = kp.score(log, prediction="model")
    text = " ".join(str(result).split())
    assert text.index("--entity customer") < text.index("model beats")
    assert "customer looks like an entity" in result.page().answer


def test_labels_dated_before_their_rows_are_pointed_out(log):
    result = kp.score(
        log.assign(at=log.ts - pd.Timedelta("1h")), "model", time="ts", label_time="at"
    )
    assert "20,000 labels are dated before" in result.notes()[1]


@pytest.mark.parametrize(
    "options", [{"delay": 5}, {"time": "ts", "entity": "who"}, {"time": "ts", "label_time": "at"}]
)
def test_predictions_are_read_back_with_the_same_options(tmp_path, options):
    random, rows = np.random.default_rng(1), 300
    labels = np.repeat(random.choice(["NA", "=1+1", "1.0", "1", "a", "A"], rows // 3), 3)
    data = {
        "ts": np.arange(rows),
        "at": np.arange(rows) + random.integers(9, size=rows),
        "who": random.choice(np.array(["None", None, "NA"]), rows),
        "y": labels,
    }
    path = tmp_path / "predictions.csv"
    made = kp.evaluate(data, "NaiveBayes", keep="y", predictions=path, **options)
    read = kp.score(path, "NaiveBayes", **options)
    written = pd.read_csv(path, keep_default_na=False).label
    assert list(written.replace("'=1+1", "=1+1")) == list(labels)
    assert (read.evaluation.scored, read.baselines) == (made.evaluation.scored, made.baselines)
    assert read.results[0].kappa == pytest.approx(made.results[0].kappa)


@pytest.mark.parametrize("delay", [0, 700])
def test_cores_change_nothing_though_classes_appear_while_earlier_rows_are_added_up(delay):
    random, rows = np.random.default_rng(3), 9000
    label = random.integers(2 + np.arange(rows) // 1500)
    model = np.where(random.random(rows) < 0.7, label, 0)

    def scored(jobs):
        log = (({"model": int(m)}, int(y)) for m, y in zip(model, label, strict=True))
        return kp.score(log, "model", delay=delay, jobs=jobs).to_dict()

    assert scored(1) == scored(3)
