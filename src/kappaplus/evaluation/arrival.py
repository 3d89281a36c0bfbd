"""When the label of each row is due, and which labels never come."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.recipes.spans import Span
from kappaplus.streams.clock import Times
from kappaplus.streams.positive import find_class
from kappaplus.streams.stream import Block, Schema

_SHARE_DRAWS, _DELAY_DRAWS = 101, 102  # keep each kind of draw apart from all others of a seed


class Timing(NamedTuple):
    """Both are times, or else both are numbers of rows."""

    arrives: Times
    due: Times


class LabelArrival:
    """Each method takes a block and the number of rows before it, on which alone chance depends."""

    def __init__(self, schema: Schema, options: ScheduleOptions) -> None:
        self._schema, self._options = schema, options

    def is_prompt(self, block: Block) -> bool:
        """Whether each label is due right after its row."""
        return block.label_times is None and not (self._options.delay or self._options.after)

    def withheld(self, block: Block, start: int) -> NDArray[np.bool_] | None:
        """The rows whose labels ``--label-share`` keeps from the learners."""
        share = self._options.label_share
        return None if share is None else self._draws(_SHARE_DRAWS, start, len(block)) >= share

    def timing(self, block: Block, start: int) -> Timing:
        options = self._options
        if block.label_times is not None:
            if block.times is None:
                raise InputError("--label-time needs --time, to tell which rows a label precedes.")
            if options.delay:
                raise InputError("Give either --delay or --label-time: each says when labels come.")
            arrives = Times.of(block.times, block.time_remainders)
            due = Times.of(block.label_times, block.label_time_remainders)
            return Timing(arrives, due.where(~due.before(arrives), arrives))
        span = options.after or options.delay
        if span.rows is not None:
            rows = np.arange(start, start + len(block), dtype=float)
            return Timing(Times.of(rows), Times.of(rows + 1 + self._waits(block, start)))
        name = "--after" if options.after else "--delay"
        self._schema.clock.check_duration(name, span, block.times is not None)
        assert block.times is not None
        arrives = Times.of(block.times, block.time_remainders)
        return Timing(arrives, self._schema.clock.later(arrives, self._waits(block, start)))

    def _waits(self, block: Block, start: int) -> Ints | int:
        """How long each label takes, in rows or in microseconds."""
        options = self._options
        delay = _length(options.delay)
        if options.after:  # that nothing happened is known only once the wait is over
            after = _length(options.after)
            assumed = block.labels == find_class(self._schema.classes, options.assume)
            return np.where(assumed, after, delay or after)
        if options.delay_spread is None:
            return delay
        draws = self._draws(_DELAY_DRAWS, start, len(block))
        if options.delay_spread == "uniform":
            return (draws * (2 * delay + 1)).astype(np.int64)
        # The geometric distribution is the exponential's counterpart in whole numbers.
        return (-np.log1p(-draws) / np.log1p(1 / delay)).astype(np.int64)

    def _draws(self, kind: int, start: int, count: int) -> Floats:
        """Numbers from 0 to 1, one for each row, whatever block it falls in."""
        bits = np.random.PCG64([kind, self._options.seed])
        bits.advance(start)
        return np.random.Generator(bits).random(count)


def _length(span: Span) -> int:
    return span.microseconds or span.rows or 0
