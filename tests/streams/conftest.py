import io
import sys

import pytest

from kappaplus.streams import table
from kappaplus.streams.formats import json_lines, text
from kappaplus.streams.memory import collect
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream


@pytest.fixture
def read():
    """All the rows of some data, in memory."""
    return lambda data, **options: collect(open_stream(data, ReadOptions(**options)))


@pytest.fixture
def save(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def pipe(monkeypatch):
    def pipe(content):
        data = content.encode() if isinstance(content, str) else content
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return "-"

    return pipe


@pytest.fixture
def short_runs(monkeypatch):
    """Chunks of a few lines after a sample of 20 rows, so that small files cross many seams."""
    monkeypatch.setattr(text, "CHUNK_BYTES", 64)
    for module in (table, text, json_lines):
        monkeypatch.setattr(module, "SAMPLE_ROWS", 20)
