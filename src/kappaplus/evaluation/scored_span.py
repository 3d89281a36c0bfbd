"""Which rows ``--warm-up`` and ``--last`` leave to be scored."""

import numpy as np

from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.recipes.spans import Span
from kappaplus.streams.clock import Clock, Times
from kappaplus.streams.stream import Block


def rows_left_out(
    block: Block, start: int, first_time: Times, clock: Clock, options: ScheduleOptions
) -> dict[str, int]:
    """How many of the block's first rows each option leaves unscored, by its key in the results.

    Args:
        start: The number of rows before the block.
        first_time: That of the stream's first row.
    """

    def times(name: str, span: Span) -> Times:
        clock.check_duration(name, span, block.times is not None)
        assert block.times is not None
        return Times.of(block.times, block.time_remainders)

    left_out, warm_up, last, end = {}, options.warm_up, options.last, options.end
    if warm_up and warm_up.microseconds:
        early = times("--warm-up", warm_up).before(clock.later(first_time, warm_up.microseconds))
        left_out["warm_up"] = int(np.count_nonzero(early))
    elif warm_up and warm_up.rows:
        left_out["warm_up"] = warm_up.rows - start
    if last and last.microseconds:
        assert isinstance(end, tuple), "the options were not fitted to the stream"
        own = times("--last", last)
        recent = clock.later(Times.one(*end), -last.microseconds).before(own)
        left_out["before_last"] = int(np.count_nonzero(~recent))
    elif last and last.rows:
        assert isinstance(end, int), "the options were not fitted to the stream"
        left_out["before_last"] = end - last.rows - start
    return {key: max(0, rows) for key, rows in left_out.items()}
