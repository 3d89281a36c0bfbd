"""Time and stored logs, through the public functions."""

import numpy as np
import pandas as pd
import pytest

import kappaplus as kp
from tests.evaluation.protocol import figures

pytestmark = pytest.mark.filterwarnings("error")


def shops(days=120, stores=20, seed=0):
    """Each day all stores share one fair coin, with 10% noise. The input is noise."""
    random, rows = np.random.default_rng(seed), days * stores
    label = np.repeat(random.random(days) < 0.5, stores) ^ (random.random(rows) < 0.1)
    day = np.repeat(pd.date_range("2024-01-01", periods=days), stores)
    store = random.permuted(np.tile([f"s{i}" for i in range(stores)], (days, 1)), axis=1).ravel()
    return pd.DataFrame(
        {"day": day, "store": store, "x": random.normal(size=rows), "label": 1 * label}
    )


def peeking():
    return kp.SWT(kp.NaiveBayes())


@pytest.mark.parametrize("options", [{"entity": "store"}, {"time": "day"}, {}])
def test_a_coin_that_stores_share_cannot_be_learned_in_any_row_order(options):
    frame = shops()
    result = kp.evaluate(frame, peeking(), **options)
    assert result.results[0].verdict != "better"
    assert max(result.results[0].accuracy, *result.baselines.values()) < 0.62
    mixed = kp.evaluate(frame.sample(frac=1, random_state=0), peeking(), **options)
    assert figures(mixed.evaluation) == figures(result.evaluation)
    assert kp.evaluate(frame, peeking(), drop="day").baselines["no_change"] > 0.75


@pytest.mark.parametrize("options", [{"entity": "store"}, {}])
def test_predictions_follow_the_input_and_are_read_back(tmp_path, options):
    frame, path = shops(), tmp_path / "p.csv"
    made = kp.evaluate(frame, "NaiveBayes", predictions=path, **options)
    written = pd.read_csv(path)
    assert list(written["row"]) == list(range(1, len(frame) + 1))
    assert list(written["label"]) == list(frame["label"])
    assert list(written["turn"]) != sorted(written["turn"]) == list(written["row"])
    scored = kp.score(path, "NaiveBayes", **options)
    assert scored.baselines == made.baselines
    assert scored.results[0].accuracy_interval == made.results[0].accuracy_interval

    again = {"predictions": tmp_path / "q.csv", "checkpoint": tmp_path / "run", **options}
    kp.evaluate(frame, "NaiveBayes", limit=1007, **again)
    assert len(pd.read_csv(tmp_path / "q.csv")) == 1007
    kp.evaluate(frame, "NaiveBayes", **again)
    assert (tmp_path / "q.csv").read_bytes() == path.read_bytes()


def test_an_unsorted_log_scores_as_the_sorted_one():
    random = np.random.default_rng(1)
    label = np.cumsum(random.random(3000) < 0.02) % 2
    log = pd.DataFrame({"timestamp": pd.date_range("2024-01-01", periods=3000, freq="min")})
    log["pred"], log["label"] = label ^ (random.random(3000) < 0.1), label
    mixed = kp.score(log.sample(frac=1, random_state=0), "pred")
    assert mixed.results[0].verdict == "worse"
    assert figures(mixed.evaluation) == figures(kp.score(log, "pred").evaluation)


def test_daily_files_with_a_label_table_and_a_delay_score_as_the_joined_table(tmp_path):
    log = shops().rename(columns={"day": "ts"}).assign(pred=lambda f: 1 * (f.pop("x") > 0))
    log["request"] = [f"r{row}" for row in range(len(log))]
    (tmp_path / "logs").mkdir()
    for day, part in log.drop(columns="label").groupby("ts"):
        part.to_parquet(tmp_path / "logs" / f"{day:%Y-%m-%d}.parquet", index=False)
    log[["request", "label"]][::-1].to_csv(tmp_path / "labels.csv", index=False)
    stored = kp.score(
        tmp_path / "logs", "pred", labels=tmp_path / "labels.csv", key="request", delay="2d"
    )
    joined = kp.score(
        log.assign(known=log["ts"] + pd.Timedelta(days=2)), "pred", time="ts", label_time="known"
    )
    assert stored.evaluation.unscored["before_first_label"] == 40
    assert stored.baselines == joined.baselines
    assert stored.to_dict()["results"] == joined.to_dict()["results"]


def test_spans_score_the_rows_that_they_name():
    log = shops().assign(pred=lambda frame: 1 * (frame["x"] > 0))
    hits = log["pred"] == log["label"]
    assert kp.score(log, "pred", last="7d").results[0].accuracy == hits[-140:].mean()
    assert kp.score(log, "pred", warm_up=2000).results[0].accuracy == hits[2000:].mean()
    rows = iter(log.to_dict("records"))
    assert kp.score(rows, "pred", last=100).results[0].accuracy == hits[-100:].mean()


def test_a_weight_counts_in_learning_only():
    frame = pd.DataFrame({"x": 0.0, "w": [1, 1, 9] * 100, "label": ["a", "a", "b"] * 100})
    weighted = kp.evaluate(frame, "NaiveBayes", weight="w").results[0]
    assert weighted.accuracy == pytest.approx(1 / 3, abs=0.01)
    assert kp.evaluate(frame, "NaiveBayes", drop="w").results[0].accuracy > 0.66
