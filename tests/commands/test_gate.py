import numpy as np
import pandas as pd
import pytest

import kappaplus as kp
from benchmarks import metrics as simulation

ROWS = 30_000


def log_of(seed=0, changes=0.5, **accuracies):
    """Hourly rows, with a column that is right so often for each keyword."""
    random = np.random.default_rng(seed)
    labels = np.cumsum(random.random(ROWS) < changes) % 2
    columns = {name: labels ^ (random.random(ROWS) > rate) for name, rate in accuracies.items()}
    times = pd.date_range("2024-01-01", periods=ROWS, freq="h")
    return pd.DataFrame({"ts": times, **columns, "label": labels})


def falling(to, last=2000):
    return np.where(np.arange(ROWS) < ROWS - last, 0.9, to)


@pytest.mark.parametrize("last", [400, 2000, 15_000])
def test_a_model_that_died_fails_with_the_date(last):
    log = log_of(model=falling(0.5, last))
    result = kp.score(log, "model")
    assert (result.results[0].verdict, result.skilled) == ("better", False)
    found = result.diagnosis.finding("recent_decline").details
    assert abs(found["row"] - (ROWS - last)) < 100
    assert abs(pd.Timestamp(found["date"]) - log.ts[ROWS - last]) < pd.Timedelta("100h")
    assert found["date"] in result.gate.sentence
    assert "has gone" in result.page().answer


def test_probabilities_of_a_rare_event_that_lost_their_signal_fail():
    random = np.random.default_rng(1)
    risk = 1 / (1 + np.exp(5.6 - 2 * random.normal(size=ROWS)))
    label = (random.random(ROWS) < risk) * 1
    stale = np.r_[risk[:-4000], random.permutation(risk[-4000:])]
    result = kp.score({"risk": risk, "stale": stale, "label": label}, ["risk", "stale"])
    assert [score.decline is not None for score in result.results] == [False, True]


def test_a_model_that_faded_away_fails():
    assert not kp.score(log_of(model=np.linspace(0.95, 0.5, ROWS)), "model").skilled


def test_a_model_that_slipped_or_recovered_still_has_skill():
    outage = np.where(np.abs(np.arange(ROWS) - 20_000) < 1000, 0.5, 0.9)
    assert kp.score(log_of(slipped=falling(0.75), back=outage), ["slipped", "back"]).skilled


def test_a_past_outage_does_not_excuse_a_death():
    accuracy = falling(0.5, last=6000)
    accuracy[12_000:15_000] = 0.5
    decline = kp.score(log_of(model=accuracy), "model").results[0].decline
    assert abs(decline.row - 24_000) < 100


def test_a_decline_begins_after_the_last_recovery():
    accuracy = falling(0.5, last=6000)
    accuracy[24_500:25_000] = 0.9
    decline = kp.score(log_of(model=accuracy), "model").results[0].decline
    assert abs(decline.row - 25_000) < 100


def test_a_model_stuck_on_one_class_is_not_saved_by_that_class_s_season():
    random, rows = np.random.default_rng(0), np.arange(ROWS)
    label = random.random(ROWS) < 0.4 + 0.38 * np.sin(rows / 60)
    model = (label ^ (random.random(ROWS) < 0.1)) & (rows < ROWS - 700)
    assert kp.score({"model": model, "label": label}, "model").results[0].decline


def test_labels_that_grow_easier_are_no_decline_of_the_model():
    result = kp.score(log_of(changes=np.where(np.arange(ROWS) < 28_000, 0.5, 0.01), m=0.9), "m")
    assert result.results[0].decline is None


def test_steady_models_with_sticky_errors_seldom_fail():
    assert simulation.declines(0.4, simulation.SPELLS["sticky"], 8, 4000, 0, "accuracy") <= 0.02


def test_a_challenger_must_lead_the_incumbent_which_need_not_pass():
    log = log_of(weak=0.8, strong=0.85, twin=0.85, coin=0.5)
    assert kp.score(log, "weak").skilled
    assert (
        "weak loses to the incumbent strong"
        in kp.score(log, "weak", against="strong").gate.sentence
    )
    assert not kp.score(log, "twin", against="strong").skilled
    assert kp.score(log, "strong", against="weak").skilled
    assert kp.score(log, ["coin", "weak"], against="coin").to_dict()["gate"]["passed"]


@pytest.mark.parametrize(
    ("options", "passed"),
    [
        ({"min_margin": 0.3}, True),
        ({"min_margin": 0.35}, False),
        ({"min_margin": 0.03, "against": "weak"}, True),
        ({"min_margin": 0.06, "against": "weak"}, False),
        ({"min_margin": -0.02, "against": "twin"}, True),
    ],
)
def test_the_whole_interval_must_clear_the_least_margin(options, passed):
    assert kp.score(log_of(weak=0.8, strong=0.85, twin=0.85), "strong", **options).skilled == passed


def test_a_margin_in_points_and_a_lone_incumbent_are_refused():
    log = log_of(model=0.9)[:500]
    with pytest.raises(kp.InputError, match=r"for 2 points, give 0\.02"):
        kp.score(log, "model", min_margin=2)
    with pytest.raises(kp.InputError, match="besides the one in --against"):
        kp.score(log, "model", against="model")


def test_curves_carry_dates(tmp_path):
    log = log_of(model=0.9)
    result = kp.score(log, "model", curve=tmp_path / "c.csv", metric="macro_f1")
    last = pd.read_csv(tmp_path / "c.csv").query("learner == 'model'").iloc[-1]
    assert pd.Timestamp(last.date) == log.ts.iloc[-1]
    assert last.macro_f1 == pytest.approx(0.9, abs=0.04)
    assert result.plot("accuracy").axes[0].lines[0].get_xdata()[-1] == log.ts.iloc[-1]
