"""Everything that can be named in a spec or as data."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any

from kappaplus.commands.result import Result
from kappaplus.detectors.catalog import DETECTOR_MODULES
from kappaplus.evaluation.results import FORMAT_VERSION
from kappaplus.learners.catalog import BATCH_WRAPPERS, LEARNER_KINDS
from kappaplus.recipes import registry
from kappaplus.recipes.parameters import REQUIRED, declared_parameters
from kappaplus.report.page import Page, Part, Section
from kappaplus.report.table import Column, Table
from kappaplus.streams.datasets import DATASETS
from kappaplus.streams.generators.catalog import GENERATORS

_OTHER_KINDS = ("Detectors", "Datasets", "Generators")


@dataclass(frozen=True)
class Entry:
    """``parameters`` gives each default as one would type it, or None if there is none."""

    name: str
    kind: str
    description: str
    parameters: dict[str, str | None] = field(default_factory=dict)


@dataclass(repr=False)
class Listing(Result):
    entries: Sequence[Entry]

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {"format_version": FORMAT_VERSION}
        for entry in self.entries:
            group = entry.kind.lower() if entry.kind in _OTHER_KINDS else "learners"
            data.setdefault(group, []).append(asdict(entry))
        return data

    def table(self) -> Table:
        columns = [Column(key, key.capitalize()) for key in ("name", "kind", "description")]
        return Table("list", columns, [(e.name, e.kind, e.description) for e in self.entries])

    def summary(self) -> Sequence[Part]:
        return [
            Table(
                kind,
                [Column("name", kind), Column("description", "")],
                [(entry.name, entry.description) for entry in entries],
            )
            for kind, entries in groupby(self.entries, lambda entry: entry.kind)
        ]

    def page(self) -> Page:
        answer = "Everything that can be named in a spec or as data."
        return Page("kappaplus list", answer, [Section("Names", self.summary())])


def list() -> Listing:
    """List the learners, detectors, datasets and generators, with their parameters.

    Example:
        >>> import kappaplus as kp
        >>> [entry["name"] for entry in kp.list().to_dict()["datasets"]]
        ['electricity', 'covertype', 'weather']
    """
    return Listing(tuple(_entries()))


def _entries() -> Iterator[Entry]:
    for kind, names in (
        LEARNER_KINDS | {"Batch models": BATCH_WRAPPERS, "Detectors": DETECTOR_MODULES}
    ).items():
        yield from (_described(registry.NAMES[name], kind) for name in names)
    for data in DATASETS.values():
        description = f"{data.description}; {data.rows:,} rows ({data.credit})."
        yield Entry(data.name, "Datasets", description)
    yield from (_described(generator, "Generators") for generator in GENERATORS.values())


def _described(recipe: type, kind: str) -> Entry:
    first_paragraph = (inspect.getdoc(recipe) or "").split("\n\n")[0]
    defaults = {
        name: None if spec.default is REQUIRED else repr(spec.default)
        for name, (_, spec) in declared_parameters(recipe).items()
    }
    description = " ".join(first_paragraph.replace("`", "").split())
    return Entry(recipe.__name__, kind, description, defaults)
