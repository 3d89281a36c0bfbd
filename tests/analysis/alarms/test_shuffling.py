from dataclasses import replace

import numpy as np
import pytest

from benchmarks.alarm_size import ROWS, drifting, following, panel, seasonal, sticky
from kappaplus.analysis.alarms.shuffling import BlockShuffle
from kappaplus.analysis.alarms.time_scale import time_scale
from kappaplus.learners.period import Periods
from kappaplus.streams.stream import Block, Feature, Schema

SCHEMA = Schema([Feature("a"), Feature("b")], classes=[0, 1])


def made(make, *arguments):
    return make(np.random.default_rng(1), *arguments)


def copy_of(rows):
    """With the original row numbers in the weights."""
    scale = time_scale(SCHEMA, rows)
    numbered = replace(rows, weights=np.arange(len(rows)))
    shuffle = BlockShuffle(SCHEMA, numbered, scale.block_rows, scale.period)
    return shuffle.draw(np.random.default_rng(2))


def test_the_block_length_follows_the_dependence():
    independent, short, long, inputs = (
        time_scale(SCHEMA, rows)
        for rows in (made(drifting), made(sticky, 10), made(sticky, 40), made(following, 0.97))
    )
    assert (independent.block_rows, independent.runs) == (16, False)
    assert 40 <= short.block_rows <= long.block_rows / 2
    assert inputs.block_rows >= 130


def test_an_input_that_counts_the_rows_is_no_dependence():
    rows = made(drifting)
    rows.x[:, 0] = np.arange(ROWS)
    assert time_scale(SCHEMA, rows).block_rows == 16


def test_an_entitys_runs_count_for_a_learner_that_reads_its_labels():
    labels = np.array([made(sticky, 5).labels[i * 600 : (i + 1) * 600] for i in range(20)])
    entities = np.random.default_rng(1).permutation(np.repeat(np.arange(20), 600))
    rows = Block(np.zeros((12_000, 2)), np.zeros(12_000, np.int64), entities=entities)
    rows.labels[np.argsort(entities, kind="stable")] = labels.ravel()
    assert time_scale(SCHEMA, rows).block_rows < 150 < time_scale(SCHEMA, rows, True).block_rows


def test_a_copy_keeps_every_row_and_the_runs_and_loses_the_drift():
    rows = made(drifting, 20)
    copy = copy_of(rows)
    assert sorted(copy.weights) == list(range(ROWS))
    assert np.diff(copy.labels).astype(bool).sum() == pytest.approx(
        np.diff(rows.labels).astype(bool).sum(), rel=0.1
    )
    ties = [np.corrcoef(r.x[:2_000].sum(axis=1), r.labels[:2_000])[0, 1] for r in (rows, copy)]
    assert abs(ties[1]) < ties[0] / 2


@pytest.mark.parametrize("period", [24, 168])
def test_a_copy_keeps_the_phase_of_a_season(period):
    moved_by = copy_of(made(seasonal, period)).weights - np.arange(ROWS)
    assert moved_by.any()
    assert not (moved_by % period).any()


def test_a_copy_keeps_ties_in_time_and_each_labels_delay():
    rows = made(panel)
    rows = replace(rows, label_times=rows.times + np.arange(ROWS) % 3)
    copy = copy_of(rows)
    assert (np.diff(copy.times) >= 0).all()
    assert np.array_equal(np.diff(copy.times) == 0, np.diff(rows.times[copy.weights]) == 0)
    assert len(set(copy.times)) == len(set(rows.times))
    assert np.array_equal(copy.label_times - copy.times, copy.weights % 3)


def test_a_block_holds_a_season_even_if_its_period_is_not_found(monkeypatch):
    monkeypatch.setattr("kappaplus.analysis.alarms.time_scale.find_periods", lambda *_: Periods())
    assert time_scale(SCHEMA, made(seasonal, 200)).block_rows >= 200
