from datetime import timedelta

import numpy as np
import pytest

from kappaplus.common.errors import InputError
from kappaplus.evaluation.schedule import Schedule
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.learners.batch import ARRIVAL
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import Block, Feature
from tests.evaluation.protocol import events, stream_of, untidy_stream

CASES = [(0, False), (1, False), (37, False), (0, True)]


def played(stream, delay, size):
    """Each event as (what, row of the stream, ticket), checking what the batch says of the row."""
    schedule, rows, log = Schedule(stream.schema, ScheduleOptions(delay)), stream.rows, []
    for block in rows.split(size):
        batch = schedule.advance(block).batch
        for index, label in zip(batch.rows, batch.labels, strict=True):
            row = schedule.stream_row(batch, index) - 1
            assert (batch.x[index] == rows.x[row]).all()
            assert rows.entities is None or batch.entities[index] == rows.entities[row]
            if label != ARRIVAL:
                assert batch.schema.classes[label] == stream.schema.classes[rows.labels[row]]
            log.append(("predict" if label == ARRIVAL else "reveal", row, batch.tickets[index]))
    return log


@pytest.mark.parametrize(("delay", "timed"), CASES)
def test_events_follow_the_protocol_whatever_the_block_size(delay, timed):
    stream = untidy_stream(400, timed=timed, declared=False)
    expected, log = list(events(stream.rows, delay)), played(stream, delay, 400)
    assert [event[:2] for event in log[: len(expected)]] == expected
    assert played(stream, delay, 1) == played(stream, delay, 23) == log


@pytest.mark.parametrize(("delay", "timed"), CASES)
def test_waiting_rows_hold_distinct_small_tickets(delay, timed):
    stream = untidy_stream(400, timed=timed)
    log, holders, most = played(stream, delay, 50), {}, 0
    ever_revealed = {row for what, row, _ in log if what == "reveal"}
    for what, row, ticket in log[: len(log) // 2]:
        if what == "reveal":
            assert holders.pop(ticket) == row
            continue
        most = max(most, len(holders))
        assert ticket not in holders
        assert ticket <= most
        if row in ever_revealed:
            holders[ticket] = row


def test_labels_are_learned_in_the_order_in_which_they_arrive():
    times, label_times = np.array([1.0, 2, 3, 10]), np.array([5.0, 6, 4, 11])
    log = played(stream_of([0, 1, 0, 1], times=times, label_times=label_times), 0, 4)
    assert [row + 1 for what, row, _ in log if what == "reveal"] == [3, 1, 2]


def test_class_numbers_tell_nothing_of_labels_on_their_way():
    times, label_times = np.arange(4.0), np.array([3.0, 1, 2, 3])
    stream = stream_of([0, 1, 2, 1], declared=False, times=times, label_times=label_times)
    schedule = Schedule(stream.schema)
    batch = schedule.advance(stream.rows).batch
    assert batch.schema.classes == ["c1", "c2", "c0"]
    assert schedule.to_stream_codes(np.array([0, 2, -1])).tolist() == [1, 0, -1]


def test_a_feature_that_appears_late_is_missing_in_the_rows_that_wait():
    stream = stream_of([0, 1])
    schedule = Schedule(stream.schema, ScheduleOptions(delay=1))
    schedule.advance(stream.rows)
    stream.schema.features.append(Feature("late"))
    batch = schedule.advance(Block(np.ones((1, 2)), np.array([0]))).batch
    np.testing.assert_array_equal(batch.x, [[1, 1], [0, np.nan]])


def test_label_times_need_times_and_exclude_a_delay():
    untimed = stream_of([0, 1], label_times=np.zeros(2))
    with pytest.raises(InputError, match="needs --time"):
        Schedule(untimed.schema).advance(untimed.rows)
    timed = untidy_stream(10, timed=True)
    with pytest.raises(InputError, match="either --delay or --label-time"):
        Schedule(timed.schema, ScheduleOptions(3)).advance(timed.rows)


def reveals(stream, size=None, **options):
    """For each row whose label is revealed, how many rows had arrived by then."""
    schedule, arrived, found = (
        Schedule(stream.schema, ScheduleOptions(**options).fitted(stream)),
        0,
        {},
    )
    for block in stream.blocks(size):
        batch = schedule.advance(block).batch
        for index, label in zip(batch.rows, batch.labels, strict=True):
            arrived += label == ARRIVAL
            if label != ARRIVAL:
                found[schedule.stream_row(batch, index) - 1] = int(arrived)
    return found


def timed(times, **options):
    log = {"t": times, "y": np.arange(len(times)) % 2} | options.pop("more", {})
    return open_stream(log, ReadOptions(time="t", target="y", **options))


@pytest.mark.parametrize("size", [1, 2, None])
def test_rows_of_one_time_never_see_each_others_labels(size):
    stream = timed([1, 1, 1, 2, 3, 3, 4])
    assert reveals(stream, size) == {0: 3, 1: 3, 2: 3, 3: 4, 4: 6, 5: 6}
    assert reveals(stream, size, delay=1) == {0: 3, 1: 3, 2: 4, 3: 5, 4: 6}


@pytest.mark.parametrize("as_dates", [False, True])
def test_nanoseconds_are_exact_over_years(as_dates):
    start, year = 1_600_000_000_000_000_001, 365 * 86_400 * 10**9
    times = start + np.array([0, 10, 20, 30, year, year + 10, year + 20])
    label_times = times + np.array([21, 10, year - 10, year - 29, 11, 1, 0])
    if as_dates:
        times, label_times = times.astype("M8[ns]"), label_times.astype("M8[ns]")
    stream = timed(times[::-1], more={"known": label_times[::-1]}, label_time="known")
    assert list(reveals(stream).items()) == [(1, 2), (0, 3), (3, 5), (2, 5), (4, 6), (5, 6)]
    assert reveals(timed(times), delay="365d") == {0: 4, 1: 5, 2: 6}


@pytest.mark.parametrize("unit", ["dates", "s", "ms", "us", "ns"])
def test_a_duration_is_the_label_time_that_much_later(unit):
    steps = np.random.default_rng(0).integers(3, size=300).cumsum()
    times = np.datetime64("2004-01-10T13:36:50") + steps * np.timedelta64(100, "ms")  # past 2^30 s
    both = times, times + np.timedelta64(700, "ms")
    if unit != "dates":
        both = [t.astype("M8[ms]").astype(int) * 10**6 for t in both]
        size = {"s": 1e9, "ms": 10**6, "us": 10**3, "ns": 1}[unit]
        both = [t // 10**6 / 1000 if unit == "s" else t // size for t in both]
    expected = reveals(timed(both[0], more={"known": both[1]}, label_time="known"))
    assert reveals(timed(both[0]), 7, delay="700ms") == expected


def test_a_duration_needs_times_of_a_known_unit():
    with pytest.raises(InputError, match="--delay 2d is a duration, but the rows have no times"):
        reveals(stream_of([0, 1]), delay="2d")
    with pytest.raises(InputError, match=r"--last 2d is a duration, .* no known unit"):
        reveals(timed([1, 2]), last="2d")
    assert reveals(timed([20240131, 20240201, 20240202], delay="2d"), delay="2d") == {0: 2}


@pytest.mark.parametrize(("spread", "deviation"), [("uniform", 11.83), ("exponential", 20.49)])
def test_random_delays_have_their_mean_and_ignore_block_size(spread, deviation):
    stream, options = stream_of(np.zeros(5000)), {"delay": 20, "delay_spread": spread}
    found = reveals(stream, **options)
    delays = np.array([found[row] - row - 1 for row in range(4500)])
    assert delays.min() == 0
    assert (delays.mean(), delays.std()) == pytest.approx((20, deviation), rel=0.06)
    assert reveals(stream, 77, **options) == found != reveals(stream, seed=2, **options)


def test_a_share_of_labels_is_revealed_and_every_row_is_scored():
    stream = stream_of(np.zeros(5000))
    found = reveals(stream, label_share=0.1)
    assert len(found) == pytest.approx(500, abs=65)
    assert reveals(stream, 77, label_share=0.1) == found != reveals(stream, label_share=0.1, seed=2)
    assert set(found) < set(reveals(stream, label_share=0.5))
    step = Schedule(stream.schema, ScheduleOptions(label_share=0.1)).advance(stream.rows)
    assert step.scored.sum() == 5000 - min(found) - 1


def test_an_assumed_label_waits_in_full_and_others_for_the_delay():
    stream = stream_of([0, 1, 0, 1, -1, -1, -1])
    assert reveals(stream, assume="c0", after=3) == {0: 4, 1: 5, 2: 6}
    assert reveals(stream, assume="c0", after=3, delay=1) == {0: 4, 1: 3, 2: 6, 3: 5}


@pytest.mark.parametrize(
    ("options", "first", "unscored"),
    [
        ({"warm_up": 10}, 10, {"warm_up": 6}),
        ({"warm_up": "2d"}, 8, {"warm_up": 4}),
        ({"last": 5}, 35, {"before_last": 31}),
        ({"last": timedelta(days=3)}, 28, {"before_last": 24}),
        ({"last": 99, "warm_up": "36h"}, 8, {"warm_up": 4, "before_last": 0}),
    ],
)
@pytest.mark.parametrize("size", [3, None])
def test_spans_choose_the_scored_rows(options, first, unscored, size):
    stream = timed(np.datetime64("2024-01-01", "s") + np.arange(40) // 4 * 86_400)
    schedule = Schedule(stream.schema, ScheduleOptions(**options).fitted(stream))
    scored = np.concatenate([schedule.advance(block).scored for block in stream.blocks(size)])
    assert scored.tolist() == [False] * first + [True] * (40 - first)
    assert schedule.unscored == {"before_first_label": 4, "no_label": 0, "pending": 0, **unscored}


def test_a_schedule_resumes_among_rows_of_one_time():
    stream = timed(np.datetime64("2024-01-01", "s") + np.arange(40) // 4 * 86_400)
    options = ScheduleOptions(warm_up="5d", label_share=0.7)
    (block,) = stream.blocks()
    whole, resumed = Schedule(stream.schema, options), Schedule(stream.schema, options)
    whole.advance(block[:14])
    resumed.restore({name: array.copy() for name, array in whole.state().items()})
    expected, step = whole.advance(block[14:]), resumed.advance(block[14:])
    assert step.batch.labels.tolist() == expected.batch.labels.tolist()
    assert step.scored.tolist() == expected.scored.tolist()


def test_a_delay_in_rows_is_put_in_terms_of_one_entity():
    schema = untidy_stream().schema
    assert "about 6.9 of each entity's own" in Schedule(schema, ScheduleOptions(48)).notes()[0]
    assert Schedule(schema, ScheduleOptions("2d")).notes() == []
