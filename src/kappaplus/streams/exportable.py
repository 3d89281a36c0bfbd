"""What users can do with a stream, beside evaluating on it."""

from collections.abc import Hashable, Iterator
from os import PathLike
from pathlib import Path

from kappaplus.streams.stream import Stream


class ExportableStream(Stream):
    """Rows that can be iterated over, or written to a file for another program."""

    def __iter__(self) -> Iterator[tuple[dict[Hashable, object], Hashable]]:
        """The rows as ``(dict, label)``, without their missing values. No label is None."""
        for block in self.blocks():
            names = [*self.schema.classes, None]
            labels = [names[code] for code in block.labels.tolist()]
            yield from zip(self.schema.records(block.x), labels, strict=True)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the rows to a file, and return its path.

        Args:
            path: The file. Its name gives the format: ``.csv``, ``.arff`` or ``.parquet``.

        Example:
            >>> import kappaplus as kp
            >>> kp.SEA(rows=100).save("sea.arff").name
            'sea.arff'
        """
        from kappaplus.streams.export import save_stream

        return save_stream(self, path)
