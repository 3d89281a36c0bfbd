"""The way in: whatever the user calls data becomes a stream."""

from kappaplus.streams.options import ReadOptions
from kappaplus.streams.stream import Stream
from kappaplus.streams.tables import open_table

_DEFAULTS = ReadOptions()


def open_stream(data: object, options: ReadOptions = _DEFAULTS) -> Stream:
    """Open a dataset's name, a generator, paths, ``-``, a table, ``(X, y)`` or an iterable.

    A stream is returned as it is. Anything else has its first rows read, to infer a schema.
    """
    if (stream := open_table(data, options)) is not None:
        return stream

    from kappaplus.streams.generators.catalog import GENERATORS
    from kappaplus.streams.generators.specs import open_generator

    return open_generator(data, options, GENERATORS)
