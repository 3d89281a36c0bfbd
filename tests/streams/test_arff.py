import numpy as np
import pytest
from numpy.testing import assert_array_equal

from kappaplus.common.errors import InputError

HEADER = """@relation test
@attribute a numeric
@attribute b {W, X, NA}
@attribute c numeric
@attribute d {'?', 'it\\'s, so'}
@attribute class {"class B",
                  "class A"}
@data
"""


def test_omitted_is_zero_or_the_first_value_and_only_a_question_mark_is_missing(read, save):
    stream = read(save(HEADER + '{0 1.5}\n{1 X, 4 "class A"}\n{0 ?, 1 ?, 4 ?}\n{}\n'))
    expected = [[1.5, 0, 0, 0], [0, 1, 0, 0], [np.nan, np.nan, 0, 0], [0, 0, 0, 0]]
    assert_array_equal(stream.rows.x, expected)
    assert_array_equal(stream.rows.labels, [0, 1, -1, 0])
    assert stream.schema.classes == ["class B", "class A"]
    assert stream.schema.classes_declared


def test_quotes_comments_and_weights(read, save):
    rows = "1, NA, 2, '?', 'class A', {2.5} % why\n% nothing\n3,W,4,'it\\'s, so',class B\n"
    stream = read(save(HEADER + rows + "5\tX\t6\t?\t'class A'\n{0 7},{0}\n"))
    expected = [[1, 2, 2, 0], [3, 0, 4, 1], [5, 1, 6, np.nan], [7, 0, 0, 0]]
    assert_array_equal(stream.rows.x, expected)
    assert_array_equal(stream.rows.weights, [2.5, 1, 1, 0])
    assert stream.schema.features[3].values == ["?", "it's, so"]


def test_declared_numerals_match_however_they_are_written(read, save):
    stream = read(save("@relation r\n@attribute a {2,1}\n@attribute y {b,B}\n@data\n1.0,B\n2,b\n"))
    assert_array_equal(stream.rows.x, [[1], [0]])
    assert_array_equal(stream.rows.labels, [1, 0])


def test_dates_follow_their_declared_format(read, save):
    header = "@relation r\n@attribute t date 'dd/MM/yyyy'\n@attribute y {a,b}\n@data\n"
    stream = read(save(header + "01/02/1970,a\n02/02/1970,b\n"), time="t")
    assert_array_equal(stream.rows.times / 86_400, [31, 32])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1,Z,2,?,?\n", "line 9, column b: 'Z' is not a declared value"),
        (HEADER + "\nx,W,2,?,?\n", "line 10, column a: 'x' is not a number"),
        (HEADER + "1,W,2\n", "line 9: 3 values where 5 attributes"),
        (HEADER + "{5 1}\n", "'5' is not an index from 0 to 4"),
        (HEADER + "{0 1\n", "a sparse row should look like"),
        (HEADER + "1,W,2,?,'class A\n", "never closed"),
        (HEADER + "1,W,2,?,?,{-1}\n", "'-1' is not a weight"),
        (HEADER, "no rows"),
        (HEADER.replace("@data", ""), "no @data line"),
        (HEADER.replace("a numeric", "a relational"), "line 2: attribute a has the type"),
    ],
)
def test_refusals(read, save, text, message):
    with pytest.raises(InputError, match=message):
        read(save(text))
