"""`better` means that the inputs helped."""

import numpy as np
import pandas as pd
import pytest

import kappaplus as kp
from benchmarks import oracles
from benchmarks.blind import drawn
from kappaplus.analysis.verdicts import judge
from kappaplus.evaluation.knowing import draw_knowing
from kappaplus.evaluation.metrics import Goal


@pytest.mark.parametrize(
    "family",
    [
        "Markov, order 8",
        "Season of 336",
        "Known rates, 200 entities",
    ],
)
def test_an_oracle_leads_every_baseline_and_is_not_better(family):
    stream = oracles.FAMILIES[family](np.random.default_rng(21), 20_000)
    helped = oracles.with_gain(np.random.default_rng(22), stream, 0.04)
    run = oracles.run_on(stream, [stream.truth], [stream.truth.argmax(axis=1), helped])
    *blind, model = judge(run, curves=False).results
    for oracle in blind:
        assert oracle.margin > 0
        assert oracle.verdict == "inconclusive"
    assert blind[0].margin_interval[0] + blind[0].learning_cost > 0  # so the allowance decided it
    assert blind[0].information.interval[0] < 0
    assert model.verdict == "better"


@pytest.mark.parametrize("seed", [19, 20, 21, 38])
def test_each_entitys_majority_so_far_leads_the_ensemble_and_is_not_better(seed):
    random = np.random.default_rng(seed)
    who = random.integers(200, size=20_000)
    labels = pd.Series((random.random(20_000) < random.choice([0.25, 0.75], 200)[who]) * 1)
    earlier = labels.groupby(who).cumsum() - labels
    log = {"who": who, "own": (2 * earlier > labels.groupby(who).cumcount()) * 1, "label": labels}
    score = kp.score(pd.DataFrame(log), "own", entity="who").results[0]
    assert score.margin > 0
    assert score.verdict == "inconclusive"


def test_the_best_filter_for_a_hidden_regime_leads_the_ensemble_and_is_not_better():
    stream = oracles.FAMILIES["Hidden regime"](np.random.default_rng(26), 100_000)
    score = judge(oracles.run_on(stream, [], [stream.truth.argmax(axis=1)])).results[0]
    assert score.margin > 0.004
    assert score.verdict == "inconclusive"


def test_knowing_a_prior_that_jumps_is_better_in_at_most_one_stream_of_twenty():
    family, verdicts = oracles.FAMILIES["Known prior, moving every 500 rows"], []
    for seed in range(21, 41):
        stream = family(np.random.default_rng(seed), 20_000)
        run = oracles.run_on(stream, [], [stream.truth.argmax(axis=1)])
        score = judge(run, curves=False).results[0]
        assert score.margin > 0
        verdicts.append(score.verdict)
    assert verdicts.count("better") <= 1


def test_knowing_the_final_shares_of_classes_that_come_and_go_is_seldom_better():
    family, found = oracles.FAMILIES["Known prior, moving every 5,000 rows"], []
    for seed in range(20):
        stream = family(np.random.default_rng(seed), 20_000)
        tuned = (stream.truth / stream.truth.mean(axis=0)).argmax(axis=1)
        run = oracles.run_on(stream, [], [tuned], Goal("balanced_accuracy"))
        found.append(judge(run, curves=False).results[0])
    assert sum(score.margin_interval[0] + score.learning_cost > 0 for score in found) >= 5
    assert sum(score.verdict == "better" for score in found) <= 1


@pytest.mark.parametrize(
    "family", ["Known rates, 2,000 entities", "Known rates, 4,000 entities, 23% positive"]
)
@pytest.mark.parametrize("seed", [31, 32])
def test_knowing_rates_that_a_few_rows_cannot_show_is_not_better_by_any_metric(family, seed):
    random = np.random.default_rng(seed)
    found = oracles.called_better(random, oracles.FAMILIES[family](random, 20_000))
    assert [metric for metric, better in found.items() if better and metric != "gain"] == []


@pytest.mark.parametrize("prior", [(1.0, 1.0), (0.3, 4.0), (40.0, 25.0), (2.0, 0.5, 0.4, 1.0)])
def test_the_knowing_variant_scores_what_the_true_probabilities_do(prior):
    random, rows = np.random.default_rng(25), 100_000
    truth = random.dirichlet(prior, rows)
    labels, knowing = drawn(random, truth).labels, np.empty_like(truth)
    likeliest = np.empty_like(labels)
    forecasts = np.tile(np.divide(prior, sum(prior)), (rows, 1))
    draw_knowing(forecasts, np.full(rows, 1 / (sum(prior) + 1)), labels, 0, knowing, likeliest)

    def scores(given):
        of_label = given[np.arange(rows), labels]
        return [np.mean(given.argmax(axis=1) == labels), of_label.mean(), np.mean(of_label > 0.2)]

    assert np.array_equal(likeliest, knowing.argmax(axis=1))
    assert scores(knowing) == pytest.approx(scores(truth), abs=0.007)


@pytest.mark.parametrize("family", ["Sticky", "Known shares, 2 classes"])
def test_labels_with_no_pattern_to_learn_cost_a_model_little(family):
    random = np.random.default_rng(23)
    stream = oracles.FAMILIES[family](random, 20_000)
    score = judge(oracles.run_on(stream, [], [oracles.with_gain(random, stream)])).results[0]
    assert score.verdict == "better"
    assert score.learning_cost < 0.002


@pytest.mark.parametrize("metric", ["balanced_accuracy", "macro_f1", "g_mean"])
def test_guessing_is_not_better_by_a_metric_that_rewards_it(metric):
    random = np.random.default_rng(24)
    log = {f"guess{i}": (random.random(20_000) < rate) * 1 for i, rate in enumerate((0.05, 0.5))}
    result = kp.score(log | {"label": (random.random(20_000) < 0.05) * 1}, [*log], metric=metric)
    assert "better" not in [score.verdict for score in result.results]


@pytest.mark.parametrize("runs", [(500, 130, 520), (900, 250), (40, 600, 200, 10, 300)])
def test_one_error_more_than_no_change_gives_a_narrow_interval(runs):
    labels = np.repeat(np.arange(len(runs)) % 2, runs)
    model = np.r_[0, labels[:-1]]
    model[100] ^= 1
    score = kp.score({"model": model, "label": labels}, "model").results[0]
    assert score.margin == pytest.approx(-1 / 1149)
    assert -0.01 < score.margin_interval[0] < score.margin < 0 < score.margin_interval[1] < 0.01


@pytest.mark.parametrize("rows", [12, 60, 3000])
def test_never_disagreeing_leaves_the_doubt_of_the_rule_of_three(rows):
    labels = np.arange(rows) // 1000 if rows > 100 else np.zeros(rows, int)
    low, high = kp.evaluate((np.zeros((rows, 1)), labels), "NoChange").results[0].margin_interval
    assert low <= -3 / rows
    assert high >= 3 / rows


def test_evaluate_warns_of_the_rule_in_a_copy_of_electricity_too(tmp_path):
    copy = kp.stream("electricity", limit=500).save(tmp_path / "elec.arff")
    assert "nswprice" in kp.evaluate(copy, "NaiveBayes").to_dict()["caveats"][0]


def test_evaluate_warns_of_electricitys_rule_unless_the_price_is_dropped():
    warned, dropped = (
        kp.evaluate("electricity", "NaiveBayes", limit=500, drop=drop) for drop in ((), "nswprice")
    )
    assert "a rule on its input nswprice" in " ".join(str(warned).split())
    assert warned.to_dict()["caveats"]
    assert not dropped.to_dict()["caveats"]
