"""The order of a table's rows: finding its time, sorting by it, and rows that share one."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kappaplus.common.errors import InputError
from kappaplus.streams.order import sorting

DAYS = pd.date_range("2024-01-01", periods=400)


def series(rows=300, **columns):
    random = np.random.default_rng(0)
    own = {"x": random.normal(size=rows).round(3), "label": random.choice(["a", "b"], rows)}
    return pd.DataFrame(columns | own)


def panel(days=30, stores=12, day=DAYS):
    names = np.tile([f"s{store}" for store in range(stores)], days)
    return series(days * stores, day=np.repeat(day[:days], stores), store=names)


def shuffled(frame, seed=1):
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def assert_same(first, second):
    assert [*map(str, first.schema.classes)] == [*map(str, second.schema.classes)]
    assert first.schema.clock.simultaneous == second.schema.clock.simultaneous
    for name in ("x", "labels", "entities", "times", "predictions"):
        assert_array_equal(getattr(first.rows, name), getattr(second.rows, name))


def assert_order_kept(stream, frame):
    place = [feature.name for feature in stream.schema.features].index("x")
    assert_array_equal(stream.rows.x[:, place], frame["x"])


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("timestamp", DAYS[:300]),
        ("Date", DAYS[:300].strftime("%d/%m/%Y")),
        ("InvoiceDate", DAYS[:300].strftime("%b %d, %Y")),
        ("created_at", 1_700_000_000_000 + 1000 * np.arange(300)),
        ("order_date", DAYS[:300].strftime("%Y%m%d").astype(int)),
        ("created", 1_700_000_000 + 90 * np.arange(300)),
        ("t", 1_700_000_000 + 90_000 * np.arange(300)),
        ("timestamp", DAYS[:300].strftime("%Y%m%dT%H%M%S")),
        ("timestamp", DAYS[:300].strftime("%Y-%m-%d-%H-%M-%S")),
        ("timestamp", DAYS[:300].strftime("%d/%b/%Y:%H:%M:%S +0100")),
        ("timestamp", DAYS[:300].strftime("%a %b %e %H:%M:%S %Y")),
        ("ts", 7 * np.arange(300)),
        ("timestamp", np.arange(300) / 4),
        ("time", np.arange(300)),
        ("time", 45_000 + np.arange(300) / 48),
    ],
)
def test_a_plain_time_gives_one_stream_in_any_row_order(read, save, name, times):
    frame = series(**{name: times})
    ordered = read(frame)
    assert_order_kept(ordered, frame)
    for other in (shuffled(frame), frame[::-1]):
        stream = read(save(other.to_csv(index=False)))
        assert_order_kept(stream, frame)
        assert_array_equal(stream.rows.x, ordered.rows.x)
        assert f"put in order of {name}" in stream.notes()[1]
        assert_order_kept(read(other, drop=name), other)


def test_a_time_in_an_unknown_format_is_noted_and_followed_once_that_is_stated(read, save):
    frame = series(timestamp=DAYS[:300].strftime("day %j of %Y, %Hh"))
    path = save(shuffled(frame).to_csv(index=False))
    assert "state its form with --date-format" in read(path).notes()[1]
    assert_order_kept(read(path, date_format="day %j of %Y, %Hh"), frame)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("timestamp", "%Y-%m-%d %H:%M:%S PST"),
        ("date", "%Y年%m月%d日 %H:%M"),
        ("time", "%a %b %d %H:%M:%S UTC %Y"),
        ("time", "%I:%M %p %B %d, %Y"),
    ],
)
def test_rows_out_of_order_of_times_that_cannot_be_read_are_refused(read, name, form):
    frame = series(**{name: DAYS[:300].strftime(form)})
    assert_order_kept(read(frame), frame)
    for other in (shuffled(frame), frame[::-1]):
        with pytest.raises(InputError, match=f"--date-format.*--drop {name}"):
            read(other)
        assert_order_kept(read(other, date_format=form), frame)


def test_an_index_of_dates_and_a_list_of_dicts_are_followed_too(read):
    frame = series(timestamp=DAYS[:300])
    assert_order_kept(read(shuffled(frame).set_index("timestamp")), frame)
    assert_order_kept(read(shuffled(frame).to_dict("records"), limit=50), frame[:50])


@pytest.mark.parametrize(
    "column",
    [
        {"birth_date": DAYS[:300][::-1]},
        {"signup_date": DAYS[:300][::-1]},
        {"release_date": DAYS[:300][::-1]},
        {"date": np.arange(300) % 31 + 1},
        {"day": np.arange(300) % 7},
        {"time": np.random.default_rng(0).exponential(100, 300)},
        {"time": np.random.default_rng(0).integers(10**9 // 10, size=300)},
        {"Ts": np.random.default_rng(0).integers(40, size=300)},
        {"version": [f"1.{row % 9 + 1}.{row % 11 + 10}" for row in range(300)]},
        {"time": [f"{row % 24}:00" for row in range(300)]},
    ],
)
def test_other_dates_and_numbers_leave_the_order_alone(read, column):
    frame = series(**column)
    stream = read(frame)
    assert_order_kept(stream, frame)
    assert stream.rows.times is None


def test_a_doubtful_order_is_asked_about(read):
    frame = series(
        created_at=DAYS[:300], updated_at=DAYS[:300] + pd.to_timedelta(np.arange(300) % 9, "D")
    )
    assert_order_kept(read(frame), frame)
    mixed = shuffled(frame)
    with pytest.raises(InputError, match=r"several columns .* \(created_at, updated_at\).*--time"):
        read(mixed)
    with pytest.raises(InputError, match=r"not in order of updated_at.*--time.*--drop"):
        read(mixed.drop(columns="created_at"))
    assert_order_kept(read(mixed, time="created_at"), frame)
    assert_order_kept(read(mixed, drop=("created_at", "updated_at")), mixed)
    assert_order_kept(read(mixed.rename(columns={"created_at": "ts"}), drop="ts"), mixed)


@pytest.mark.parametrize("form", ["%d%m%Y", "%m%d%y"])
def test_dates_written_as_numbers_that_do_not_rise_are_not_sorted_as_numbers(read, form):
    frame = series(400, date=DAYS.strftime(form))
    assert_order_kept(read(frame), frame)
    with pytest.raises(InputError, match="may be dates with the year last"):
        read(shuffled(frame))
    assert_order_kept(read(shuffled(frame), date_format=form), frame)


def test_dates_with_hours_are_not_taken_for_seconds(read):
    assert read(series(400, ts=DAYS.strftime("%Y%m%d%H"))).schema.clock.per_second is None


def test_a_date_beside_its_timestamp_or_its_time_of_day_is_no_doubt(read):
    hours = pd.date_range("2024-01-01", periods=300, freq="h")
    for columns in ({"ts": hours}, {"Time": hours.strftime("%-I:%M %p")}):
        frame = series(date=hours.date, **columns)
        stream = read(shuffled(frame))
        assert_order_kept(stream, frame)
        assert_array_equal(stream.rows.times, [hour.timestamp() for hour in hours])


@pytest.mark.parametrize(
    "options",
    [{"entity": "store"}, {"entity": "store", "time": "day"}, {"time": "day"}, {}],
)
def test_a_panel_is_one_stream_in_any_order_and_format(read, save, tmp_path, request, options):
    if "entity" in options:  # otherwise it takes a whole sample to tell a panel
        request.getfixturevalue("short_runs")
    frame = panel()
    expected = read(frame, **options)
    assert expected.schema.clock.simultaneous
    assert_order_kept(expected, frame)  # s2 comes before s10
    shuffled(frame).to_parquet(tmp_path / "p.parquet")
    by_day = shuffled(frame, 2).sort_values("day", kind="stable").to_csv(index=False)
    for other in (tmp_path / "p.parquet", frame.sort_values(["store", "day"])):
        assert_same(read(other, **options), expected)
    assert_same(read(save(by_day), **options), expected)


def test_entities_show_whether_a_date_is_their_time_or_their_attribute(read):
    frame = panel().rename(columns={"day": "week_ending"})
    assert_order_kept(read(shuffled(frame), entity="store"), frame)
    frame = panel().drop(columns="day").assign(created_at=np.tile(DAYS[:12], 30))
    assert_order_kept(read(frame, entity="store"), frame)


@pytest.mark.parametrize(
    ("name", "days"),
    [
        ("date_id", np.arange(30)),
        ("week_no", np.arange(30)),
        ("jour", DAYS.strftime("%Y%m%d").astype(int)),
        ("week", pd.date_range("2020-11-02", periods=30, freq="7D").strftime("%G-W%V")),
        ("quarter", [f"Q{step % 4 + 1} {2000 + step // 4}" for step in range(30)]),
    ],
)
def test_other_ways_to_count_a_panels_time_are_found(read, name, days):
    frame = panel(day=np.array(days)).rename(columns={"day": name})
    for other in (frame, shuffled(frame)):
        stream = read(other, entity="store")
        assert stream.schema.clock.simultaneous
        assert_order_kept(stream, frame)


def test_a_rising_number_is_the_time_only_if_each_entity_has_it_once(read):
    frame = panel(day=np.arange(30)).rename(columns={"day": "wave"})
    assert read(frame, entity="store").schema.clock.simultaneous
    for wave in (frame["wave"] // 2, np.arange(360), frame["wave"] * 7 % 30):
        assert read(frame.assign(wave=wave), entity="store").rows.times is None


def test_days_that_are_counted_are_the_time_of_entities(read):
    frame = panel(day=np.arange(30))
    for other in (frame, shuffled(frame), frame.sort_values(["store", "day"])):
        stream = read(other, entity="store")
        assert stream.schema.clock.simultaneous
        assert_order_kept(stream, frame)
    weekly = panel(day=np.arange(30) % 7)
    assert read(weekly, entity="store").rows.times is None
    assert (
        read(
            panel(day=np.arange(30) // 12).rename(columns={"day": "year"}), entity="store"
        ).rows.times
        is None
    )


def test_ties_with_nothing_to_go_by_are_shuffled_alike_and_make_no_runs(read, save, pipe):
    random = np.random.default_rng(3)
    log = pd.DataFrame({"ts": np.repeat(DAYS[:20], 200)})
    log["p"], log["label"] = random.integers(2, size=(2, 4000))
    options = {"time": "ts", "predictions": ("p",)}
    expected = read(log, **options)
    assert_same(read(save(shuffled(log).to_csv(index=False)), **options), expected)
    assert_same(
        read(pipe(shuffled(log).sort_values("ts").to_csv(index=False)), **options), expected
    )
    assert np.mean(np.diff(expected.rows.labels) != 0) == pytest.approx(0.5, abs=0.03)
    assert_same(read(shuffled(log, 5), predictions=("p",)), expected)


def test_no_label_decides_the_order_of_rows_whose_inputs_differ(read):
    frame = series(ts=np.repeat(DAYS[:10], 30))
    frame["x"] = np.arange(300) * 7 % 300 / 2
    flipped = frame.assign(label=frame["label"][::-1].to_numpy())
    assert_array_equal(read(frame, time="ts").rows.x, read(flipped, time="ts").rows.x)


def test_a_series_of_several_rows_a_date_is_taken_as_it_comes(read, save, pipe):
    frame = series(2400, date=np.repeat(DAYS[:200], 12), period=np.tile(np.arange(12), 200))
    for data in (frame, frame.drop(columns="period"), shuffled(frame)):
        stream = read(data)
        assert_order_kept(stream, frame)
        assert not stream.schema.clock.simultaneous
    frame.loc[frame["date"].isin(DAYS[[50, 120]]), "date"] -= pd.Timedelta(days=31)
    text = frame.to_csv(index=False)
    for data in (save(text), pipe(text)):
        stream = read(data)
        assert_order_kept(stream, frame)
        assert "date steps back at 2 of its 200 values" in stream.notes()[1]


def test_months_that_were_joined_in_the_wrong_order_are_sorted(read):
    frame = series(2400, date=np.repeat(DAYS[:200], 12), period=np.tile(np.arange(12), 200))
    assert_order_kept(read(pd.concat([frame[1200:], frame[:1200]])), frame)


@pytest.mark.parametrize("gap", ["", "unknown"])
def test_a_row_with_no_time_matters_only_if_the_order_does(read, save, gap):
    frame = series(date=DAYS[:300].strftime("%Y-%m-%d"))
    frame.loc[[0, 100], "date"] = gap
    assert_order_kept(read(save(frame.to_csv(index=False))), frame)
    with pytest.raises(InputError, match=r"line \d+, column date: .* --drop date"):
        read(save(shuffled(frame).to_csv(index=False)))


def test_dates_that_could_be_read_two_ways_still_tell_ties(read):
    frame = panel(10, day=DAYS.strftime("%d/%m/%Y"))
    stream = read(frame, entity="store")
    assert stream.schema.clock.simultaneous
    assert stream.schema.clock.date(stream.rows.times[0]) is None
    assert_order_kept(read(frame[::12]), frame[::12])
    with pytest.raises(InputError, match="could be day first or month first"):
        read(shuffled(frame), entity="store")


def test_a_pipe_out_of_order_is_refused_unless_it_is_read_to_its_end_first(read, pipe):
    frame = series(timestamp=DAYS[:300])
    text = shuffled(frame).to_csv(index=False)
    with pytest.raises(InputError, match=r"earlier than the row before.*--drop timestamp"):
        read(pipe(text))
    assert_order_kept(read(pipe(text), drop="timestamp"), shuffled(frame))
    assert_order_kept(read(pipe(text), last=10), frame)


@pytest.mark.parametrize("width", [1, 300])
def test_sorting_on_disk_agrees_with_pandas(read, monkeypatch, width):
    monkeypatch.setattr(sorting, "PIECE_BYTES", 4_000 * width)
    monkeypatch.setattr("kappaplus.streams.formats.frames.run_size", lambda _: 150)
    random = np.random.default_rng(width)
    frame = pd.DataFrame(random.normal(size=(3000, width))).add_prefix("x")
    frame["t"], frame["row"] = random.integers(40, size=3000) ** 2, np.arange(3000)
    frame["label"] = pd.Series([(1,), (2,)] * 1500)  # Python values, which stay in memory
    expected = frame.sort_values(["t", "row"])
    stream = read(frame, time="t")
    assert_array_equal(stream.rows.x[:, :width], expected.iloc[:, :width])
    assert [stream.schema.classes[code] for code in stream.rows.labels] == list(expected["label"])


def test_a_fault_in_a_sorted_file_is_reported_at_its_own_line(read, save):
    lines = shuffled(series(ts=DAYS[:300])).assign(w=1).to_csv(index=False).split("\n")
    lines[41] = lines[41][:-1] + "-1"
    with pytest.raises(InputError, match="line 42, column w: '-1' is not a weight"):
        read(save("\n".join(lines)), weight="w")
