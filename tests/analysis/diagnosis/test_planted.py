"""Each finding on streams where it is planted, and on streams where it would be false."""

import json

import numpy as np
import pytest

from benchmarks.findings import draw, is_located, mistakes
from benchmarks.planted import FAMILIES
from kappaplus.analysis.diagnosis.diagnoser import diagnose


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_gets_its_own_findings_and_no_other(name):
    case = draw(name, 0)
    diagnosis = diagnose(case.stream)
    assert mistakes(name, case, diagnosis) == (set(), set())
    assert not case.changes or is_located(case, diagnosis)
    json.dumps(diagnosis.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("name", "drift"),
    [("markov_runs", "none"), ("moving_prior", "prior"), ("reversals", "concept")],
)
def test_the_answer_on_drift(name, drift):
    assert diagnose(draw(name, 1).stream).drift == drift


def test_drift_is_not_ruled_out_on_few_rows_or_without_inputs(diagnose_arrays, rng):
    assert diagnose_arrays(rng.integers(2, size=200), rng.normal(size=(200, 2))).drift is None
    assert diagnose_arrays(rng.integers(2, size=5_000)).drift is None


def test_a_moving_prior_gives_its_rows_and_shares(diagnose_arrays, rng):
    labels = rng.random(20_000) < np.repeat([0.02, 0.08], [12_000, 8_000])
    (finding,) = diagnose_arrays(np.where(rng.random(20_000) < 0.2, -1, labels)).findings
    assert finding.details["rows"] == pytest.approx([12_000], abs=300)
    shares = finding.details["lowest_share"], finding.details["highest_share"]
    assert shares == pytest.approx((0.02, 0.08), abs=0.01)


def test_runs_of_nearly_equal_length_never_get_a_multiple_of_their_cycle(diagnose_arrays, rng):
    for _ in range(8):
        labels = np.repeat(np.arange(1_500) % 2, rng.choice([6, 7], 1_500, p=[0.8, 0.2]))
        assert diagnose_arrays(labels).period == 12


def test_an_echo_that_fades_is_no_period(diagnose_arrays, sticky, rng):
    assert diagnose_arrays(sticky(rng, 20_000, 0.8)).period is None
    loose_runs = np.repeat(np.arange(1_000) % 2, rng.integers(10, 31, 1_000))
    assert diagnose_arrays(loose_runs).period is None


def test_entities_that_take_turns_give_no_period(diagnose_arrays, sticky, rng):
    who = np.tile(np.arange(50), 200)
    diagnosis = diagnose_arrays(sticky(rng, len(who), entities=who), identifiers={"who": who})
    assert [finding.kind for finding in diagnosis.findings] == ["entity_column"]


def test_a_price_in_a_log_is_no_entity(diagnose_arrays):
    rows = draw("tariff", 1).stream.rows
    diagnosis = diagnose_arrays(rows.labels, identifiers={"price": rows.identifiers[:, 0]})
    assert diagnosis.finding("entity_column") is None


def test_no_change_has_one_figure_when_labels_are_missing(diagnose_arrays, sticky, rng):
    diagnosis = diagnose_arrays(np.where(rng.random(5_000) < 0.4, -1, sticky(rng, 5_000)))
    assert diagnosis.finding("delay_decay").details["decay"][0]["no_change"] == diagnosis.no_change


def test_a_rule_hides_no_earlier_concept(diagnose_arrays, rng):
    x = rng.normal(size=(20_000, 3))
    diagnosis = diagnose_arrays(np.where(np.arange(20_000) < 2_000, x[:, 1], x[:, 0]) > 0, x)
    assert diagnosis.finding("label_rule").details["column"] == "x0"
    assert diagnosis.finding("concept_drift").details["rows"] == pytest.approx([2_000], abs=100)


@pytest.mark.parametrize(("rows", "missing"), [(1_150, 0.3), (10_000, 0.8)])
def test_missing_labels_in_runs_give_no_period(diagnose_arrays, sticky, rng, rows, missing):
    for _ in range(40):
        labels = np.where(rng.random(rows) < missing, -1, sticky(rng, rows, 0.1))
        assert diagnose_arrays(labels).period is None
