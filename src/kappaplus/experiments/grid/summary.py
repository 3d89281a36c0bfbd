"""What a paper reports: means and spreads over seeds, and ranks over datasets."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from kappaplus.analysis.control import Contest, against_all
from kappaplus.analysis.explanations import PRICE_RULE
from kappaplus.analysis.ranks import Ranking, rank_learners, ranks_of
from kappaplus.evaluation.metrics import METRICS
from kappaplus.experiments.grid.cell import Record
from kappaplus.experiments.grid.detection import Detection, of_cell, pooled
from kappaplus.experiments.grid.experiment import Experiment, Place
from kappaplus.experiments.grid.runner import Outcome
from kappaplus.recipes.spans import Span
from kappaplus.version import __version__

_ALWAYS = ("accuracy", "kappa", "kappa_plus", "kappa_m")

Spread: TypeAlias = tuple[float, float | None]  # the mean, and the standard deviation if any


@dataclass(frozen=True)
class Average:
    """One learner on one dataset, over all seeds."""

    measures: dict[str, Spread | None]  # None if undefined for any seed
    verdict: str  # the seeds' common verdict, or "mixed"
    curve_rows: list[int]
    curve_kappa_plus: list[float | None]
    alarms: float | None  # these three for a method with a detector
    detection: Detection | None  # where the drifts are known
    alarm_verdict: str | None  # if asked for

    def mean(self, measure: str) -> float | None:
        spread = self.measures[measure]
        return spread[0] if spread else None


@dataclass(frozen=True)
class Layer:
    """The grid at one delay. Delays are ranked apart: they are not independent datasets."""

    delay: Span
    averages: dict[tuple[str, str], Average]  # by dataset and learner; absent if a seed failed
    ranking: Ranking | None
    ranks: dict[str, dict[str, float]]  # by dataset, then learner: what the ranking averages
    trade_offs: dict[str, tuple[float, float]]  # total seconds and median κ+, by learner
    contests: list[Contest]  # the control against each other ranked method

    def wins(self, learner: str) -> int:
        """On how many datasets a ranked learner beats the blind baselines with every seed."""
        return sum(self.averages[dataset, learner].verdict == "better" for dataset in self.ranks)


@dataclass(frozen=True)
class Summary:
    title: str
    datasets: list[str]
    learners: list[str]
    baselines: list[str]  # those of the learners that are blind
    detecting: list[str]  # those that have a detector
    ranked: list[str]  # those that were to be ranked
    measures: list[str]
    metrics: list[str]  # those with a table of their own
    rope: float
    seeds: list[int]
    layers: list[Layer]
    cells: list[dict[str, Any]]
    failed: list[dict[str, Any]]
    computed: int
    reused: int
    notes: list[str]  # what was inferred in reading the datasets
    caveats: list[str]  # what the scores should not be quoted without

    @property
    def metric(self) -> str:
        """What ranks and verdicts rest on."""
        return self.metrics[0]


def summarise(experiment: Experiment, outcome: Outcome) -> Summary:
    notes = (note for record in outcome.records.values() for note in record["notes"])
    return Summary(
        title=experiment.title,
        datasets=list(experiment.datasets),
        learners=list(experiment.learners),
        baselines=experiment.baselines(),
        detecting=[name for name, method in experiment.learners.items() if method.detector],
        ranked=experiment.ranked,
        measures=_measures(experiment),
        metrics=experiment.metrics,
        rope=experiment.rope,
        seeds=experiment.seeds,
        layers=[_layer(experiment, outcome, delay) for delay in experiment.delays],
        cells=[
            _named(experiment, place) | record["result"]
            for place, record in outcome.records.items()
        ],
        failed=[
            _named(experiment, place) | {"error": error} for place, error in outcome.errors.items()
        ],
        computed=outcome.computed,
        reused=outcome.reused,
        notes=list(dict.fromkeys(notes)),
        caveats=_caveats(experiment),
    )


def _measures(experiment: Experiment) -> list[str]:
    return list(dict.fromkeys([*_ALWAYS, *experiment.metrics, "seconds", "megabytes"]))


def _named(experiment: Experiment, place: Place) -> dict[str, Any]:
    """In a grid with detectors, a cell names its learner and its detector apart."""
    if not any(method.detector for method in experiment.learners.values()):
        return place._asdict()
    learner, detector = experiment.learners[place.learner].names or (place.learner, None)
    return place._asdict() | {"learner": learner, "detector": detector, "method": place.learner}


def _caveats(experiment: Experiment) -> list[str]:
    caveats = []
    sources = [source for source in experiment.datasets.values() if source.data == "electricity"]
    if sources and not any("nswprice" in map(str.casefold, s.options.drop) for s in sources):
        caveats.append(f'{PRICE_RULE} Add {{ data = "electricity", drop = ["nswprice"] }}.')
    if experiment.release != __version__:
        caveats.append(
            f"These are the cells of kappaplus {experiment.release}, whose verdicts may differ "
            "from today's. Remove the key release to compute them again."
        )
    return caveats


def _layer(experiment: Experiment, outcome: Outcome, delay: Span) -> Layer:
    averages, metric, measures = {}, experiment.metrics[0], _measures(experiment)
    for dataset, learner in product(experiment.datasets, experiment.learners):
        places = [Place(dataset, delay, seed, learner) for seed in experiment.seeds]
        # A mean over only the seeds that happened to finish would flatter the learner.
        if all(place in outcome.records for place in places):
            averages[dataset, learner] = _average([outcome.records[p] for p in places], measures)

    # Ranks need a full table: leave out datasets with no score, then learners that lack one.
    scored = {pair for pair, average in averages.items() if average.measures[metric]}
    datasets = [d for d in experiment.datasets if any((d, m) in scored for m in experiment.ranked)]
    complete = [m for m in experiment.learners if all((d, m) in scored for d in datasets)]
    learners = [m for m in experiment.ranked if m in complete]
    if not datasets or not learners:
        return Layer(delay, averages, None, {}, {}, [])
    scores = np.array([[averages[d, m].mean(metric) for m in learners] for d in datasets])
    scores *= METRICS[metric].sign
    ranks = {
        dataset: dict(zip(learners, row, strict=True))
        for dataset, row in zip(datasets, ranks_of(scores).tolist(), strict=True)
    }
    points = {m: _trade_off([averages[d, m] for d in datasets]) for m in complete}
    trade_offs = {learner: point for learner, point in points.items() if point}
    contests = []
    if experiment.control in learners and min(scores.shape) > 1:
        contests = against_all(str(experiment.control), learners, scores, experiment.rope)
    return Layer(delay, averages, rank_learners(learners, scores), ranks, trade_offs, contests)


def _average(records: Sequence[Record], measures: Sequence[str]) -> Average:
    results = [record["result"] for record in records]
    points = zip(*(record["curve"]["kappa_plus"] for record in records), strict=False)
    curve = [None if None in values else statistics.fmean(values) for values in points]
    alarms = _spread([result.get("alarms") for result in results])
    return Average(
        {name: _spread([measure_of(result, name) for result in results]) for name in measures},
        _common(results, "verdict"),
        records[0]["curve"]["rows"][: len(curve)],
        curve,
        alarms and alarms[0],
        pooled([of_cell(result["detection"]) for result in results if result.get("detection")]),
        _common(results, "alarm_verdict"),
    )


def measure_of(result: Mapping[str, Any], measure: str) -> float | None:
    """None if it is undefined, or if the release that stored the cell did not measure it."""
    if measure == "megabytes":
        return result.get("model_bytes") and result["model_bytes"] / 2**20
    return result.get(measure, result.get("metrics", {}).get(measure))


def _common(results: Sequence[Mapping[str, Any]], key: str) -> Any:
    verdicts = {result.get(key) for result in results}
    return verdicts.pop() if len(verdicts) == 1 else "mixed"


def _spread(values: list[Any]) -> Spread | None:
    if None in values:
        return None
    return statistics.fmean(values), statistics.stdev(values) if len(values) > 1 else None


def _trade_off(averages: Sequence[Average]) -> tuple[float, float] | None:
    # The median, since κ+ has no floor and one dataset could decide a mean.
    kappas = [kappa for average in averages if (kappa := average.mean("kappa_plus")) is not None]
    seconds = sum(average.mean("seconds") or 0 for average in averages)
    return (seconds, statistics.median(kappas)) if kappas else None
