"""Open any data as a stream, to iterate over its rows or to save them."""

from typing import Any

from kappaplus.commands.options import with_options
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import Stream


@with_options
def stream(data: Any, **options: Any) -> Stream:
    """Read data as the commands do. Iterate over the result for ``(dict, label)`` pairs, or call
    its ``save`` to write the rows as CSV, ARFF or Parquet.

    Args:
        data: A built-in name, a generator, a path, ``"-"``, a table, an ``(X, y)`` pair, or an
            iterator of ``(dict, label)``.

    Example:
        >>> import kappaplus as kp
        >>> [label for x, label in kp.stream("electricity", limit=5)]
        ['UP', 'UP', 'UP', 'UP', 'DOWN']
    """
    return open_stream(data, ReadOptions.among(options))
