import json
from datetime import timedelta

import numpy as np
import pytest

from kappaplus.common.errors import InputError
from kappaplus.recipes.spans import Span


@pytest.mark.parametrize(
    ("given", "written", "seconds"),
    [
        (48, 48, None),
        (" 48", 48, None),
        (np.int64(3), 3, None),
        ("0d", 0, None),
        ("90m", "90m", 5400),
        ("1.5 Days", "1.5Days", 129_600),
        ("1h 30min", "1h30min", 5400),
        ("2w", "2w", 1_209_600),
        (timedelta(hours=36), "36h", 129_600),
        (np.timedelta64(250, "ms"), "250ms", 0.25),
    ],
)
def test_spans(given, written, seconds):
    span = Span.coerce(given)
    assert json.loads(json.dumps(span)) == written
    assert span.rows == (written if seconds is None else None)
    assert span.microseconds == (seconds and seconds * 10**6)


@pytest.mark.parametrize(
    "given", [-1, 1.5, True, "", "1M", "3 months", "-2d", "d", "1e9d", "999999w", 10**99, None]
)
def test_what_is_no_span_is_refused(given):
    with pytest.raises(InputError, match="A span must be"):
        Span.coerce(given)
