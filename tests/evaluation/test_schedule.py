import numpy as np
import pytest

from kappaplus.common.errors import InputError
from kappaplus.evaluation.schedule import Schedule
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.learners.batch import ARRIVAL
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
