"""Reads an experiment file, and checks all of it before anything runs."""

import numbers
import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.experiments.grid.cell import Cell
from kappaplus.experiments.grid.data import Source
from kappaplus.experiments.grid.entrant import Entrant, spec_of
from kappaplus.experiments.grid.sweep import Sweep
from kappaplus.recipes.parameters import Recipe
from kappaplus.streams.options import ReadOptions

BASELINES = ("NoChange()", "MajorityClass()", "LabelTransition()", "SeasonalNaive()")
MAX_CELLS = 1_000_000

_KEYS = ("title", "datasets", "learners", "seeds", "delays", "limit", "sweep")
_COLUMN_KEYS = ("target", "entity", "time", "label_time")
_COLUMN_LIST_KEYS = ("drop", "nominal", "keep")
_DATASET_KEYS = ("data", "name", "limit", *_COLUMN_KEYS, *_COLUMN_LIST_KEYS)
_LEARNER_KEYS = ("spec", "name")

T = TypeVar("T")


class Place(NamedTuple):
    """Where a cell stands in the grid, by the names that tables show."""

    dataset: str
    delay: int
    seed: int
    learner: str


@dataclass(frozen=True)
class Experiment:
    title: str
    datasets: dict[str, Source]
    learners: dict[str, Entrant]  # the blind baselines included
    seeds: list[int]
    delays: list[int]

    def cells(self) -> dict[Place, Cell]:
        """Cells on the same rows follow each other, so that a worker reads those rows once."""
        return {
            Place(dataset, delay, seed, name): Cell(source, entrant, seed, delay)
            for (dataset, source), seed, delay, (name, entrant) in product(
                self.datasets.items(), self.seeds, self.delays, self.learners.items()
            )
        }

    def baselines(self) -> list[str]:
        return [name for name, entrant in self.learners.items() if entrant.spec in BASELINES]


def read_experiment(
    experiment: str | os.PathLike[str] | Mapping[str, Any], most_rows: int | None = None
) -> Experiment:
    """From a TOML file, or from a dict with the same content. ``most_rows`` caps every limit."""
    if isinstance(experiment, Mapping):
        return _experiment(experiment, "experiment", Path(), most_rows)
    path = Path(experiment).expanduser()
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return _experiment(content, path.stem, path.parent, most_rows)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _experiment(
    content: Mapping[str, Any], title: str, folder: Path, most_rows: int | None
) -> Experiment:
    _check_keys(content, _KEYS, "An experiment")
    sweep = Sweep(content.get("sweep", {}))
    seeds = _whole_numbers(content.get("seeds", [1]), "seeds")
    delays = _whole_numbers(content.get("delays", [0]), "delays")
    limit = _limit(content.get("limit"))
    dataset_entries = list(_entries(content, "datasets", _DATASET_KEYS, sweep))
    learner_entries = list(_entries(content, "learners", _LEARNER_KEYS, sweep))
    sweep.check_all_used()
    cells = len(dataset_entries) * len(learner_entries) * len(seeds) * len(delays)
    if cells > MAX_CELLS:
        raise InputError(f"The grid has {cells:,} cells, and the most allowed is {MAX_CELLS:,}.")

    learners = _by_name(learner_entries, "spec", lambda entry: _learner(entry, folder))
    listed = {entrant.spec for entrant in learners.values()}
    for spec in BASELINES:
        if spec not in listed:
            if spec in learners:
                raise InputError(f"{spec} is a blind baseline's name. Choose another.")
            learners[spec] = Entrant(spec, spec)
    datasets = _by_name(
        dataset_entries, "data", lambda entry: _dataset({"limit": limit} | entry, most_rows, folder)
    )
    return Experiment(str(content.get("title", title)), datasets, learners, seeds, delays)


def _check_keys(table: Mapping[str, Any], known: tuple[str, ...], subject: str) -> None:
    for key in table:
        if key not in known:
            advice = did_you_mean(str(key), known) or f" The keys are: {', '.join(known)}."
            raise InputError(f"{subject} has no key {key!r}.{advice}")


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | range) else [value]


def _is_whole(value: Any, least: int) -> bool:
    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    return whole and least <= value < 2**63


def _whole_numbers(values: Any, key: str) -> list[int]:
    # A bare number is refused: `seeds = 5` might mean one seed or five.
    is_list = isinstance(values, list | tuple | range)
    if not is_list or not values or not all(_is_whole(value, 0) for value in values):
        raise InputError(f"{key} must be a list of whole numbers from 0 up, not {values!r}.")
    return list(dict.fromkeys(map(int, values)))


def _limit(value: Any) -> int | None:
    if value is not None and not _is_whole(value, 1):
        raise InputError(f"limit must be a whole number of rows, not {value!r}.")
    return value and int(value)


def _entries(
    content: Mapping[str, Any], key: str, known: tuple[str, ...], sweep: Sweep
) -> Iterator[dict[str, Any]]:
    """Each entry of a list as a table. A bare entry is the value of the first known key."""
    entries, main = _listed(content.get(key, [])), known[0]
    if not entries:
        raise InputError(f"The list {key} is missing or empty.")
    for given in entries:
        entry = given if isinstance(given, Mapping) else {main: given}
        _check_keys(entry, known, f"An entry of {key}")
        if main == "spec" and _is_object(entry.get(main)):
            entry = {**entry, main: spec_of(entry[main])}
        if not isinstance(entry.get(main), str | Recipe | os.PathLike):
            raise InputError(f"An entry of {key} is text, or a table whose {main} is text.")
        yield from sweep.expand({**entry, main: str(entry[main])})


def _is_object(value: Any) -> bool:
    """As opposed to what TOML can hold, or a path."""
    return not isinstance(value, str | numbers.Number | list | Mapping | os.PathLike | None)


def _by_name(
    entries: list[dict[str, Any]], main: str, build: Callable[[dict[str, Any]], tuple[str, T]]
) -> dict[str, T]:
    """An entry that repeats another is dropped, since it would count twice in the ranks."""
    named: dict[str, T] = {}
    for entry in entries:
        try:
            default_name, built = build(entry)
        except InputError as error:
            raise InputError(f"in {entry[main]}: {error}") from error
        name = str(entry.get("name", default_name))
        if "name" not in entry and built in named.values():
            continue
        if named.setdefault(name, built) != built:
            raise InputError(f"Two different entries are called {name}. Give each its own name.")
    return named


def _learner(entry: dict[str, Any], folder: Path) -> tuple[str, Entrant]:
    entrant = Entrant.find(entry["spec"], folder)
    names_files = entrant.spec != entrant.identity
    return " ".join(entry["spec"].split()) if names_files else entrant.spec, entrant


def _dataset(entry: dict[str, Any], most_rows: int | None, folder: Path) -> tuple[str, Source]:
    columns: dict[str, Any] = {key: str(entry[key]) for key in _COLUMN_KEYS if key in entry}
    columns |= {key: tuple(map(str, _listed(entry.get(key, [])))) for key in _COLUMN_LIST_KEYS}
    limits = filter(None, [_limit(entry["limit"]), most_rows])
    options = ReadOptions(**columns, limit=min(limits, default=None))
    dropped = f" without {', '.join(options.drop)}" if options.drop else ""
    return entry["data"] + dropped, Source.find(entry["data"], options, folder)
