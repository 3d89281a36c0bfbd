import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from kappaplus.common.errors import InputError


def chances(stream, model, label):
    return stream.rows.probabilities[:, model, stream.schema.classes.index(label)]


def test_a_column_of_fractions_is_the_events_probability(read, save):
    text = 'hard;risk;floats;label\n0;"0,2";0.0;0\n1;90%;1.0;1\n1;;1.0;0\n0;0,5;0.0;1\n'
    stream = read(save(text), predictions=("hard", "risk", "floats"))
    assert stream.schema.logged == ("hard", "risk", "floats")
    assert stream.schema.probabilistic == (1,)
    assert_allclose(
        stream.rows.probabilities[:, 0], [[0.8, 0.2], [0.1, 0.9], [np.nan] * 2, [0.5, 0.5]]
    )
    assert_array_equal(stream.rows.predictions.T, [[0, 1, 1, 0], [0, 1, -1, 0], [0, 1, 1, 0]])


@pytest.mark.parametrize(
    ("labels", "positive", "event"),
    [
        ([1, 0], None, 1),
        ([False, True], None, True),
        (["Yes", "No"], None, "Yes"),
        (["ok", "fraud"], "FRAUD", "fraud"),
        ([1, 0], "0", 0),
        ([-1, 1], None, 1),
        ([0, 0], None, 1),
        (["ok", "ok"], "fraud", "fraud"),
    ],
)
def test_the_event_is_named_or_follows_convention(read, labels, positive, event):
    stream = read({"p": [0.25, 0.75], "label": labels}, predictions=("p",), positive=positive)
    assert len(stream.schema.classes) == 2
    assert_array_equal(chances(stream, 0, event), [0.25, 0.75])


def test_a_late_class_and_late_fractions_are_found(read, save, pipe, short_runs):
    log = pd.DataFrame({"p": [0.0] * 90 + [0.75] * 10, "label": ["ok"] * 95 + ["bad"] * 5})
    stream = read(save(log.to_csv(index=False)), predictions=("p",), positive="ok")
    assert_array_equal(chances(stream, 0, "bad"), 1 - log["p"])
    text = "p,label\n" + "0,0\n1,1\n" * 100 + "0.5,1\n"
    with pytest.raises(InputError, match=r"line 202, column p: '0.5' .* --probabilities p"):
        read(pipe(text), predictions=("p",))
    assert chances(read(pipe(text), probabilities=("p",)), 0, "1")[-1] == 0.5


def test_prefixes_give_each_model_its_columns_by_class(read):
    log = {"p_b": [0.33, 0.0], "p_a": [0.33, None], "p_c": [0.33, 1.0], "label": ["a", "b"]}
    log |= {"p_new_a": [0.2, None], "p_new_b": [0.8, None], "guess": ["d", "b"]}
    stream = read(log, predictions=("guess",), probabilities=("p_", "p_new"))
    assert stream.schema.logged == ("guess", "p_", "p_new")
    assert stream.schema.classes == ["a", "b", "c", "d"]
    assert_allclose(stream.rows.probabilities[:, 0], [[1 / 3] * 3, [0, 0, 1]])
    assert_allclose(stream.rows.probabilities[:, 1], [[0.2, 0.8, 0], [np.nan] * 3])
    assert_array_equal(stream.rows.predictions, [[3, 1, 1], [1, 2, -1]])


@pytest.mark.parametrize(
    ("pattern", "classes"), [("p[{}]", "ab"), ("p_{}", "ab"), ("p{}", ["(0, 5]", "_x"])]
)
def test_a_class_may_be_joined_to_its_prefix_in_several_ways(read, pattern, classes):
    log = {
        pattern.format(classes[0]): [0.25],
        pattern.format(classes[1]): [0.75],
        "y": [classes[1]],
    }
    stream = read(log, probabilities=("p",))
    assert chances(stream, 0, classes[0]) == 0.25


def test_classes_that_are_fractions_stay_classes(read):
    stream = read({"p": [0.5, 1.0, 0.5], "label": [0.5, 0.5, 1.0]}, predictions=("p",))
    assert stream.rows.probabilities is None


@pytest.mark.parametrize(
    ("text", "prefix", "message"),
    [
        ("p,y\n0.5,0\n1.2,1\n", None, "line 3, column p: '1.2' is not a probability from 0 to 1"),
        ("p,y\n-2.5,0\n0.2,1\n", None, "line 2, column p: '-2.5' is not a probability"),
        (
            "p,y\n0.5,up\n0.2,down\n",
            None,
            r"line 2, column p: .*which class \(up, down\).*--positive",
        ),
        ("p,y\n0.5,0\n0.2,1\n0.1,2\n", None, r"column p: .*there are 3 classes.*--probabilities"),
        ("p_no,y\n0.5,yes\n0.2,no\n", None, "column p_no: .*suggests the class no"),
        ("pa,pb,y\n0.5,0.5,a\n0.2,0.7,b\n", "p", "line 3, columns pa, pb: .* sum to 0.9, not 1"),
        ("pa,pb,y\n0.5,0.5,a\n0.2,0.8,c\n", "p", "line 3, column y: 'c' has no probability in p"),
        ("p0,p1,y\n0.5,0.5,a\n0.2,0.8,b\n", "p", "line 2, column y: 'a' has no probability in p"),
        ("pa,pb,pred,y\n0.5,0.5,a,a\n", "p", "line 2, column pred: 'a' is not a number"),
        ("a,b,y\n0.5,0.5,a\n", "p", "no column whose name starts with p"),
    ],
)
def test_doubtful_probabilities_are_refused_with_their_place(read, save, text, prefix, message):
    first = (text.partition(",")[0],)
    options = {"probabilities": (prefix,)} if prefix else {"predictions": first}
    with pytest.raises(InputError, match=message):
        read(save(text), **options)


def test_whole_percentages_are_not_taken_for_classes(read):
    log = {"risk": np.arange(300) % 100, "label": np.arange(300) % 2}
    with pytest.raises(InputError, match=r"row 3, column risk: .* is not a probability"):
        read(log, predictions=("risk",))


def test_of_the_classes_one_and_two_neither_is_the_event_by_default(read):
    log = {"risk": [0.9, 0.2, 0.7], "label": [2, 1, 2]}
    with pytest.raises(InputError, match="in doubt"):
        read(log, predictions=("risk",))
    rows = read(log, predictions=("risk",), positive=2).rows
    assert rows.predictions[:, 0].tolist() == rows.labels.tolist()
