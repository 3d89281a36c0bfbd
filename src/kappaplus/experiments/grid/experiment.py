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
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.options import RunOptions
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.experiments.grid import keys
from kappaplus.experiments.grid.cell import Cell
from kappaplus.experiments.grid.data import Source
from kappaplus.experiments.grid.entrant import Entrant, spec_of
from kappaplus.experiments.grid.methods import (
    BASELINES,
    Method,
    crossed,
    method_called,
    with_baselines,
)
from kappaplus.experiments.grid.sweep import Sweep
from kappaplus.recipes.parameters import Recipe, checked, parameter
from kappaplus.recipes.registry import as_detector, as_learner
from kappaplus.recipes.spans import Span
from kappaplus.streams.options import ReadOptions
from kappaplus.version import __version__

MAX_CELLS = 1_000_000

T = TypeVar("T")
Entry = dict[str, Any]


class Place(NamedTuple):
    """Where a cell stands in the grid, by the names that tables show."""

    dataset: str
    delay: Span
    seed: int
    learner: str  # the method's name


@dataclass(frozen=True)
class Experiment:
    title: str
    datasets: dict[str, Source]
    learners: dict[str, Method]  # the blind baselines included
    seeds: list[int]
    delays: list[Span]
    protocol: dict[str, Any]  # see `Cell`
    release: str
    metrics: list[str]  # to tabulate; ranks rest on the first
    ranked: list[str]
    control: str | None
    rope: float

    def cells(self) -> dict[Place, Cell]:
        """Cells on the same rows follow each other, so that a worker reads those rows once."""
        return {
            Place(dataset, delay, seed, name): Cell(
                source, method, seed, delay, self.protocol, self.release
            )
            for (dataset, source), seed, delay, (name, method) in product(
                self.datasets.items(), self.seeds, self.delays, self.learners.items()
            )
        }

    def baselines(self) -> list[str]:
        return [name for name, method in self.learners.items() if method.blind]


def read_experiment(
    experiment: str | os.PathLike[str] | Mapping[str, Any], overrides: Mapping[str, Any] = {}
) -> Experiment:
    """From a TOML file, or from a dict with the same content. Of the ``overrides``, ``limit`` caps
    every dataset's, and ``positive`` takes the place of the file's."""
    if isinstance(experiment, Mapping):
        return _experiment(experiment, "experiment", Path(), overrides)
    path = Path(experiment).expanduser()
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return _experiment(content, path.stem, path.parent, overrides)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _experiment(
    content: Mapping[str, Any], title: str, folder: Path, overrides: Mapping[str, Any]
) -> Experiment:
    keys.check_keys(content, keys.EXPERIMENT_KEYS, "An experiment")
    sweep = Sweep(content.get("sweep", {}))
    seeds = keys.whole_numbers(content.get("seeds", [1]), "seeds")
    delays = keys.spans(content.get("delays", [0]), "delays")
    protocol, metrics = _protocol(content, delays)
    datasets = list(_entries(content, "datasets", sweep))
    learners = list(_entries(content, "learners", sweep, tuned="tune" in protocol))
    detectors = list(_entries(content, "detectors", sweep)) if "detectors" in content else []
    sweep.check_all_used()
    cells = len(datasets) * len(learners) * (1 + len(detectors)) * len(seeds) * len(delays)
    if cells > MAX_CELLS:
        raise InputError(f"The grid has {cells:,} cells, and the most allowed is {MAX_CELLS:,}.")

    release = str(content.get("release", __version__))
    methods = crossed(
        _methods(learners, folder, "tune" in protocol),
        _by_name(detectors, "spec", lambda entry: _entrant(entry, folder, as_detector)),
    )
    methods = with_baselines(methods, BASELINES[:4] if release == "0.1.0" else BASELINES)
    shared = {key: content[key] for key in ("limit", "positive") if key in content}
    shared |= {"positive": overrides["positive"]} if overrides.get("positive") is not None else {}
    sources = _by_name(
        datasets, "data", lambda entry: _dataset(shared | entry, overrides.get("limit"), folder)
    )
    ranked = _ranked(content.get("ranked", "all"), methods)
    rope = checked("rope", content.get("rope", 0.01), float, parameter(at_least=0))
    return Experiment(
        str(content.get("title", title)), sources, methods, seeds, delays, protocol, release,
        metrics, ranked, _control(content.get("control"), methods, ranked), rope,
    )  # fmt: skip


def _protocol(content: Mapping[str, Any], delays: list[Span]) -> tuple[dict[str, Any], list[str]]:
    """The settings that are not at their defaults, as JSON, and the metrics to tabulate."""
    running = RunOptions.among(content)
    for delay in delays:
        schedule = ScheduleOptions.among(content, delay=delay)
    given = vars(running) | vars(schedule)
    protocol = {key: given[key] for key in keys.PROTOCOL_KEYS if given[key] is not None}
    for key in ("tune", "trials", "tolerance"):
        protocol |= {key: keys.count(content[key], key)} if key in content else {}
        if key != "tune" and key in content and "detectors" not in content:
            raise InputError(f"{key} is for testing detectors, and the list detectors is missing.")
    if "tune" in protocol and "warm_up" in protocol:
        raise InputError("Give either tune or warm_up: the rows for tuning are not scored.")
    if protocol.get("tune", 1) <= max(delay.rows or 0 for delay in delays) * ("tune" in protocol):
        raise InputError("tune must be more rows than the longest delay.")
    extra = [str(name).casefold() for name in keys.listed(content.get("metrics", []))]
    for name in extra:
        if name not in METRICS:
            raise InputError(f"metrics has no {name!r}.{did_you_mean(name, METRICS)}")
        if name == "cost" and running.miss_cost is None:
            raise InputError("The metric cost needs miss_cost.")
        if METRICS[name].needs_probabilities:
            protocol["probabilities"] = True
    return protocol, list(dict.fromkeys([running.goal.metric or "accuracy", *extra]))


def _entries(
    content: Mapping[str, Any], key: str, sweep: Sweep, tuned: bool = False
) -> Iterator[Entry]:
    """Each entry of a list as a table. A bare entry is the value of its main key."""
    known = keys.DATASET_KEYS if key == "datasets" else keys.METHOD_KEYS
    entries, main = keys.listed(content.get(key, [])), known[0]
    if not entries:
        raise InputError(f"The list {key} is missing or empty.")
    for given in entries:
        entry = dict(given) if isinstance(given, Mapping) else {main: given}
        keys.check_keys(entry, known, f"An entry of {key}")
        if main == "spec" and _is_object(entry.get(main)):
            entry[main] = spec_of(entry[main], as_learner if key == "learners" else as_detector)
        if not isinstance(entry.get(main), str | Recipe | os.PathLike):
            raise InputError(f"An entry of {key} is text, or a table whose {main} is text.")
        variants = list(sweep.expand(entry | {main: str(entry[main])}))
        name = {"name": entry[main]} if tuned and len(variants) > 1 else {}
        yield from (name | variant for variant in variants)


def _is_object(value: Any) -> bool:
    """As opposed to what TOML can hold, or a path."""
    return not isinstance(value, str | numbers.Number | list | Mapping | os.PathLike | None)


def _built(
    entries: list[Entry], main: str, build: Callable[[Entry], tuple[str, T]]
) -> Iterator[tuple[str, T]]:
    """Each with its name. An entry that repeats another would count twice in the ranks."""
    seen = []
    for entry in entries:
        try:
            default_name, built = build(entry)
        except InputError as error:
            raise InputError(f"in {entry[main]}: {error}") from error
        if "name" in entry or built not in seen:
            seen.append(built)
            yield str(entry.get("name", default_name)), built


def _by_name(
    entries: list[Entry], main: str, build: Callable[[Entry], tuple[str, T]]
) -> dict[str, T]:
    named: dict[str, T] = {}
    for name, built in _built(entries, main, build):
        if named.setdefault(name, built) != built:
            raise InputError(f"Two different entries are called {name}. Give each its own name.")
    return named


def _methods(entries: list[Entry], folder: Path, tuned: bool) -> dict[str, Method]:
    """In a grid that tunes, the entries of one name are the candidates of one method."""

    def build(entry: Entry) -> tuple[str, Entrant]:
        return _entrant(entry, folder, as_learner)

    groups: dict[str, dict[Entrant, None]] = {}
    for name, one in (
        _built(entries, "spec", build) if tuned else _by_name(entries, "spec", build).items()
    ):
        groups.setdefault(name, {})[one] = None
    return {name: Method(tuple(candidates)) for name, candidates in groups.items()}


def _entrant(entry: Entry, folder: Path, resolve: Callable[[str], Any]) -> tuple[str, Entrant]:
    entrant = Entrant.find(entry["spec"], folder, resolve)
    names_files = entrant.spec != entrant.identity
    return " ".join(entry["spec"].split()) if names_files else entrant.spec, entrant


def _dataset(entry: Entry, most_rows: int | None, folder: Path) -> tuple[str, Source]:
    limits = filter(None, [keys.count(entry.get("limit"), "limit"), most_rows])
    options = ReadOptions.among(entry, limit=min(limits, default=None))
    dropped = f" without {', '.join(map(str, options.drop))}" if options.drop else ""
    return entry["data"] + dropped, Source.find(entry["data"], options, folder)


def _ranked(given: Any, methods: Mapping[str, Method]) -> list[str]:
    if given in ("all", "learners"):
        return [name for name, method in methods.items() if given == "all" or not method.blind]
    if not isinstance(given, list | tuple) or not given:
        raise InputError(f'ranked must be "all", "learners" or a list of names, not {given!r}.')
    return list(dict.fromkeys(method_called(name, methods, "ranked") for name in given))


def _control(given: Any, methods: Mapping[str, Method], ranked: list[str]) -> str | None:
    """By default the first listed. Choosing the winner afterwards would void the correction."""
    if given is None:
        return next(iter(ranked), None)
    if (name := method_called(given, methods, "control")) not in ranked:
        raise InputError(f"control names {given!r}, which is not among the ranked methods.")
    return name
