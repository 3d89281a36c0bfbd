from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kappaplus.common.errors import InputError


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S.%f UTC",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H.%M.%S",
        "%m/%d/%y %I:%M %p",
        "%d.%m.%Y %H:%M",
        "%d-%b-%Y %H:%M",
        "%A, %B %d, %Y at %I:%M%p",
        "%a, %d %b %Y %H:%M:%S +0000",
    ],
)
def test_date_spellings(read, save, short_runs, spelling):
    # Only the last rows, far past the sample, show whether the day or the month comes first.
    moments = pd.date_range("2024-02-01 00:30", "2024-02-14", freq="h", tz="UTC")
    stream = read(save("t;y\n" + "".join(f"{m:{spelling}};a\n" for m in moments)), time="t")
    assert_array_equal(stream.rows.times, [moment.timestamp() for moment in moments])


def test_zones_are_honoured(read, save):
    text = "t,y\n2024-01-01 10:00+02:00,a\n2024-01-01 09:00,b\n1 Jan 2024 2:30 -0500,c\n"
    stream = read(save(text), time="t")
    midnight = datetime(2024, 1, 1, tzinfo=UTC).timestamp()
    assert_array_equal((stream.rows.times - midnight) / 3600, [7.5, 8, 9])
    assert stream.schema.classes == ["c", "a", "b"]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/02/2024", "01/03/2024"], "line 2, column t: '01/02/2024' could be day first"),
        (["13/02/2024", "02/14/2024"], "line 3, column t: '02/14/2024' is not a date like"),
        (["2024-01-01", ""], "line 3, column t: an empty cell"),
        (["1", "2024-01-01"], "line 3, column t: '2024-01-01' is not a number"),
        (["23:00", "01:00"], "line 2, column t: '23:00' gives no date"),
    ],
)
def test_doubtful_times_are_refused(read, save, times, message):
    with pytest.raises(InputError, match=message):
        read(save("t,y\n" + "".join(f"{time},a\n" for time in times)), time="t")


NEWEST_FIRST = "t,x,y\n3,30,c\n2,21,b\n2,22,a\n1,10,a\n"


def test_a_table_is_sorted_before_the_limit_applies(read, save):
    stream = read(save(NEWEST_FIRST), time="t", limit=3)
    assert_array_equal(stream.rows.times, [1, 2, 2])
    assert sorted(stream.rows.x[:, 0]) == [10, 21, 22]
    assert stream.schema.classes == ["a", "b"]
    assert stream.notes()[1] == "Rows were put in order of t."


def test_a_pipe_out_of_order_is_refused(read, pipe):
    with pytest.raises(InputError, match="line 3, column t: '2' is earlier than the row before"):
        read(pipe(NEWEST_FIRST), time="t")


def test_label_times_and_entities(read, save):
    text = "t,y,who,seen\n1,a,NA,9\n2,b,ann,\n3,a,Ann ,4\n4,,,\n5,a,Ann,6\n"
    stream = read(save(text), time="t", label_time="seen", entity="who")
    assert_array_equal(stream.rows.label_times, [9, np.nan, 4, np.nan, 6])
    assert_array_equal(stream.rows.labels, [0, 1, 0, -1, 0])
    assert_array_equal(stream.rows.entities, [0, 1, 2, 3, 2])
    assert stream.schema.entities == ["NA", "ann", "Ann", None]
    assert stream.schema.features == []


def test_predictions_share_the_classes_but_never_lead_them(read, save):
    text = "row,label,a,b\n0,,down,down\n1,up,DOWN ,\n2,down,other,Up\n"
    stream = read(save(text), predictions=("a", "b"))
    assert stream.schema.classes == ["up", "down", "other"]
    assert_array_equal(stream.rows.predictions, [[-1, -1], [1, -1], [2, 0]])
    assert stream.rows.x.shape == (3, 0)
    assert read(save(text), predictions=("a",)).schema.target == "label"


def test_numerals_match_across_types(read):
    log = {"y": [1, 0, 1], "a": [1.0, 1.0, 0.0], "b": ["1", "0.0", "1"], "c": [True, False, None]}
    stream = read(pd.DataFrame(log), predictions=("a", "b", "c"))
    assert list(map(repr, stream.schema.classes)) == ["1", "0"]
    assert_array_equal(stream.rows.predictions, [[0, 0, 0], [0, 1, 1], [1, 0, -1]])


def test_late_classes_in_a_log_do_not_depend_on_where_chunks_end(read, save, short_runs):
    rng = np.random.default_rng(0)
    log = pd.DataFrame({name: rng.integers(0, 2 + np.arange(400) // 10) for name in ("y", "p")})
    chunked, whole = (read(d, predictions=("p",)) for d in (save(log.to_csv(index=False)), log))
    assert_array_equal(chunked.rows.labels, whole.rows.labels)
    assert_array_equal(np.array(whole.schema.classes)[chunked.rows.predictions[:, 0]], log["p"])


def test_predictions_that_are_not_labels_are_refused(read):
    with pytest.raises(InputError, match=r"predictions in p .* are not labels like those in y"):
        read({"y": [1, 0, 1], "p": ["yes", "no", "no"]}, predictions=("p",))


def test_many_entities_keep_their_codes_from_run_to_run(read):
    who = np.random.default_rng(0).integers(0, 150_000, 600_000)
    stream = read({"who": who, "y": who % 2}, entity="who")
    codes, names = pd.factorize(who)
    assert_array_equal(stream.rows.entities, codes)
    assert stream.schema.entities == names.tolist()


def test_columns_that_might_name_entities_are_coded(read):
    rows = np.arange(30_000)
    log = pd.DataFrame(
        {
            "customer": [f"c{row % 15_000}" for row in rows],
            "shop": rows % 7 + 100,
            "amount": rows / 7,
            "label": rows % 2,
            "p": 1,
        }
    )
    for options in ({"predictions": ("p",)}, {"drop": ("p",)}):
        stream = read(log, identifiers=True, **options)
        assert stream.schema.identifiers == ["customer", "shop"]
        assert_array_equal(stream.rows.identifiers, np.c_[rows % 15_000, rows % 7])
    assert read(log, identifiers=True, entity="shop", target="label").rows.identifiers is None


def test_an_accent_typed_either_way_names_one_entity(read):
    stream = read({"who": ["Zo\u00eb", "Zoe\u0308"], "y": [0, 1]}, entity="who")
    assert stream.rows.entities.tolist() == [0, 0]
